"""`Follow`: a parameter takes its types or formats from an input.

It works only in the definition.
"""

from typing import NamedTuple

from opscan.cpp.opdef.signature.objects import AxisName, Description, Follow, ParamDef

_AXES_OF_KIND: dict[str, tuple[AxisName, ...]] = {
    "ALL": ("types", "formats"),
    "DTYPE": ("types",),
    "FORMAT": ("formats",),
    "SHAPE": (),
}


class ListFollower(NamedTuple):
    """A parameter that follows a list. It gets its values after the rows have been expanded."""

    name: str
    is_input: bool
    axis: AxisName
    target: str


class _Ignored(Exception):
    """The SDK ignores a `Follow`, for this reason."""


def apply_follows(description: Description) -> list[ListFollower]:
    """Gives each follower what its target has at that moment. The inputs come first."""
    # The SDK remembers a follower by its name alone, so an input and an output may share an entry.
    resolved: dict[str, Follow] = {}
    followers = []
    for parameters in (description.inputs, description.outputs):
        is_input = parameters is description.inputs
        for parameter in parameters.values():
            follow = parameter.follow
            if follow is None or not follow.target:
                continue
            try:
                target = _end_of_chain(description, parameter.name, follow, resolved)
            except _Ignored as reason:
                call = f'Follow("{follow.target}") of {parameter.name}'
                parameter.note_ignored(follow.place, f"the SDK ignores this {call}: {reason}")
                continue
            follow = resolved[parameter.name] = follow._replace(target=target)
            for axis in _copy_axes(description.inputs[follow.target], parameter, follow):
                followers.append(ListFollower(parameter.name, is_input, axis, follow.target))
    return [follower._replace(target=resolved[follower.name].target) for follower in followers]


def _end_of_chain(
    description: Description, name: str, follow: Follow, resolved: dict[str, Follow]
) -> str:
    """The input that a parameter follows in the end."""
    target = follow.target
    if target == name:
        if name in description.inputs and name in description.outputs:
            return target
        raise _Ignored("a parameter cannot follow itself")
    visited = set()
    while target in resolved:
        if target in visited:
            raise _Ignored(f"{target} follows its own name, so the chain has no end")
        if resolved[target].kind != follow.kind:
            raise _Ignored(
                f"its kind is {follow.kind}, and {target} follows with {resolved[target].kind}"
            )
        visited.add(target)
        target = resolved[target].target
    if target not in description.inputs:
        raise _Ignored(
            f"{target} is no input; the inputs are {', '.join(description.inputs) or 'none'}"
        )
    return target


def _copy_axes(target: ParamDef, follower: ParamDef, follow: Follow) -> list[AxisName]:
    """Copies the target's columns. Returns the axes on which it has a list instead."""
    lists = []
    follower.invalidate(*target.problems)
    for name in _AXES_OF_KIND[follow.kind]:
        source = target.axis(name)
        own = follower.axis(name)._replace(mode=source.mode, place=source.place)
        if source.mode == "column":
            follower.set_axis(name, own._replace(column=source.column))
        elif source.mode == "list":
            # With one value, the follower's list does not multiply the rows.
            follower.set_axis(name, own._replace(listed=source.listed[:1]))
            lists.append(name)
    return lists
