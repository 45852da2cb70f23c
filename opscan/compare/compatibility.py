"""What changed between two signatures, and whether a caller of the old one can break.

One function a rule.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

from opscan.compare import change
from opscan.compare.change import Difference
from opscan.compare.combinations import compare_combinations
from opscan.signature import Attribute, Parameter, Place, Signature, Undecided

_HARMLESS = None
_MAY_BE_LEFT_OUT = ("optional", "virtual")

Named = TypeVar("Named", Parameter, Attribute)


class _Detail(NamedTuple):
    """One part of a change to the parameters or the attributes."""

    loss: str | None  # what a caller of the old signature could rely on, and now cannot
    place: Place | None
    message: str


def compare_signatures(old: Signature, new: Signature) -> list[Difference]:
    details = [*_parameter_details("input", old.inputs, new.inputs)]
    details += _parameter_details("output", old.outputs, new.outputs)
    inputs = _on_both_sides(old.inputs, new.inputs)
    return [
        *compare_combinations(old, new, inputs + _on_both_sides(old.outputs, new.outputs)),
        *_summed_up(change.PARAMETERS_CHANGED, details),
        *_summed_up(change.API_CHANGED, list(_mark_details(inputs))),
        *_flags(old, new),
    ]


def compare_attributes(old: Sequence[Attribute], new: Sequence[Attribute]) -> list[Difference]:
    optional = {attribute.name for attribute in new if not attribute.required}
    details = list(_list_details("attribute", old, new, optional))
    for before, after in _on_both_sides(old, new):
        details += _attribute_details(before, after)
    return _summed_up(change.ATTRIBUTES_CHANGED, details)


def _summed_up(kind: str, details: Sequence[_Detail]) -> list[Difference]:
    if not details:
        return []
    details = sorted(details, key=lambda detail: not detail.loss)
    message = "; ".join(detail.message for detail in details)
    losses = frozenset(detail.loss for detail in details if detail.loss)
    return [Difference(kind, losses, details[0].place, message)]


def _on_both_sides(old: Sequence[Named], new: Sequence[Named]) -> list[tuple[Named, Named]]:
    by_name = {item.name: item for item in new}
    return [(item, by_name[item.name]) for item in old if item.name in by_name]


def _list_details(
    noun: str, old: Sequence[Named], new: Sequence[Named], optional: set[str]
) -> Iterator[_Detail]:
    """Callers pass by position or by name.

    So the only harmless change is a new optional item at the end.
    """
    old_names = [item.name for item in old]
    new_names = [item.name for item in new]
    renamed = {
        before: after
        for before, after in zip(old_names, new_names, strict=False)
        if before not in new_names and after not in old_names
    }
    for name in old_names:
        if name in renamed:
            place = new[new_names.index(renamed[name])].place
            yield _Detail(f"{noun} {name}", place, f"{noun} {name} is renamed to {renamed[name]}")
        elif name not in new_names:
            yield _Detail(f"{noun} {name}", None, f"{noun} {name} is removed")

    kept = [name for name in new_names if name in old_names]
    if kept != [name for name in old_names if name in new_names]:
        message = f"the {noun}s are reordered to {', '.join(new_names)}"
        yield _Detail(f"the order of the {noun}s", new[0].place, message)

    for position, item in enumerate(new):
        if item.name in old_names or item.name in renamed.values():
            continue
        later = [name for name in new_names[position + 1 :] if name in old_names]
        if later:
            message = f"{noun} {item.name} is inserted before {later[0]}"
            yield _Detail(f"the position of {noun} {later[0]}", item.place, message)
        elif item.name in optional:
            yield _Detail(_HARMLESS, item.place, f"optional {noun} {item.name} is appended")
        else:
            message = f"{noun} {item.name} is appended, and is not optional"
            yield _Detail(f"a call without {noun} {position}", item.place, message)


def _parameter_details(
    noun: str, old: Sequence[Parameter], new: Sequence[Parameter]
) -> Iterator[_Detail]:
    optional = {parameter.name for parameter in new if parameter.presence in _MAY_BE_LEFT_OUT}
    yield from _list_details(noun, old, new, optional)
    for before, after in _on_both_sides(old, new):
        if before.presence != after.presence:
            is_relaxed = (before.presence, after.presence) == ("required", "optional")
            message = f"{noun} {after.name} is {after.presence}, and was {before.presence}"
            loss = _HARMLESS if is_relaxed else f"the presence of {noun} {after.name}"
            yield _Detail(loss, after.place, message)


def _mark_details(inputs: Sequence[tuple[Parameter, Parameter]]) -> Iterator[_Detail]:
    """The generated aclnn function takes a tensor, a scalar or an array, as the marks say."""
    for before, after in inputs:
        if before.marks != after.marks:
            was, now = (" and ".join(side.marks) or "a plain tensor" for side in (before, after))
            message = f"input {after.name} is {now}, and was {was}"
            yield _Detail(f"the marks of {after.name}", after.place, message)


def _attribute_details(old: Attribute, new: Attribute) -> Iterator[_Detail]:
    subject = f"attribute {new.name}"
    default = f"the default of {subject}"
    if old.type != new.type:
        yield _Detail(
            f"the type of {subject}", new.place, f"{subject} is {new.type}, and was {old.type}"
        )
    if new.required and not old.required:
        yield _Detail(default, new.place, f"{subject} is required, and was optional")
    elif old.required and not new.required:
        yield _Detail(_HARMLESS, new.place, f"{subject} is optional, and was required")
    elif (
        old.type == new.type
        and _are_known(old.default, new.default)
        and not _is_same(old.default, new.default)
    ):
        message = f"{default} is {_shown(new.default)}, and was {_shown(old.default)}"
        yield _Detail(default, new.place, message)


def _are_known(*values: object) -> bool:
    return not any(isinstance(value, Undecided) for value in values)


def _is_same(old: object, new: object) -> bool:
    return old == new or repr(old) == repr(new)  # NaN is not equal to itself


def _shown(value: object) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_shown, value))}]"
    if isinstance(value, str):
        return f'"{value}"'
    return str(value).lower()


def _flags(old: Signature, new: Signature) -> Iterator[Difference]:
    details = []
    for key in old.flags | new.flags:
        before, after = old.flags.get(key), new.flags.get(key)
        if before == after or not _are_known(before, after):
            continue
        if before is None:
            details.append(f"{key} is set to {after}")
        elif after is None:
            details.append(f"{key} is not set, and was {before}")
        else:
            details.append(f"{key} is {after}, and was {before}")
    if details:
        yield Difference(change.FLAGS_CHANGED, frozenset(), new.place, "; ".join(details))
