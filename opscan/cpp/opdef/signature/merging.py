"""Merges the parameters of a SoC's config into those of the definition."""

from dataclasses import replace

from opscan.cpp.opdef.signature import enums
from opscan.cpp.opdef.signature.objects import Axis, Config, Description, ParamDef, copies
from opscan.errors import nearest

FORMAT_ND = enums.UNSCOPED["FORMAT_ND"]


def merge(
    description: Description, config: Config
) -> tuple[dict[str, ParamDef], dict[str, ParamDef]]:
    """New inputs and outputs for one SoC.

    A config can add a parameter, but not remove or move one.
    """
    inputs = _merge_side(description.inputs, config.inputs)
    outputs = _merge_side(description.outputs, config.outputs)
    # Some definitions leave all their parameters to their configs, on purpose.
    if description.inputs or description.outputs:
        _note_added(inputs, description.inputs, "input")
        _note_added(outputs, description.outputs, "output")
    return inputs, outputs


def _merge_side(
    defined: dict[str, ParamDef], configured: dict[str, ParamDef]
) -> dict[str, ParamDef]:
    merged = copies(defined)
    for name, override in configured.items():
        if name in defined:
            merged[name] = _overridden(defined[name], override)
        else:
            merged[name] = override.copy()
        merged[name].is_from_config = True
        _note_unused_follow(merged[name], defined.get(name))
    for parameter in merged.values():
        if not parameter.formats.column and not parameter.formats.listed:
            parameter.formats = parameter.formats._replace(mode="list", listed=(FORMAT_ND,))
    return merged


def _overridden(defined: ParamDef, override: ParamDef) -> ParamDef:
    """Only values are inherited. All else is the config's, also where the config says nothing.

    So a config that names an optional input without `ParamType` makes it required.
    """
    return replace(
        override,
        types=_overridden_axis(defined.types, override.types),
        formats=_overridden_axis(defined.formats, override.formats),
        value_depend=override.value_depend or defined.value_depend,
        unknown_shape_formats=override.unknown_shape_formats or defined.unknown_shape_formats,
        faults=defined.faults + override.faults,
        problems=defined.problems + override.problems,
    )


def _overridden_axis(defined: Axis, override: Axis) -> Axis:
    """The mode is not inherited. Without one, the inherited values give no rows."""
    return override._replace(
        column=override.column or defined.column,
        listed=override.listed or defined.listed,
        for_binary=override.for_binary or defined.for_binary,
    )


def _note_added(merged: dict[str, ParamDef], defined: dict[str, ParamDef], direction: str) -> None:
    for number, parameter in enumerate(merged.values(), 1):
        if parameter.name in defined:
            continue
        message = (
            f"the config names the {direction} {parameter.name}, which the definition lacks, "
            f"so the SDK adds it as {direction} {number}"
        )
        if suggestions := nearest(parameter.name, defined):
            message += f"; the definition has {', '.join(suggestions)}"
        parameter.note_ignored(parameter.place, message)


def _note_unused_follow(merged: ParamDef, defined: ParamDef | None) -> None:
    """For a parameter that a config names. To repeat the definition's `Follow` is no mistake."""
    follow = merged.follow
    if follow is None or follow.kind == "SHAPE":
        return
    if defined and defined.follow and defined.follow.target == follow.target:
        return
    message = (
        f'the SDK ignores this Follow("{follow.target}") of {merged.name}: '
        "Follow works in the definition, and not in a config"
    )
    merged.note_ignored(follow.place, message)
