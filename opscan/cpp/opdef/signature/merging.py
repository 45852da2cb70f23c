"""Merges the parameters of a SoC's config into those of the definition."""

from dataclasses import replace

from opscan.cpp.opdef.signature import enums
from opscan.cpp.opdef.signature.objects import Axis, ParamDef, copies
from opscan.errors import nearest

FORMAT_ND = enums.UNSCOPED["FORMAT_ND"]


def merge(defined: dict[str, ParamDef], configured: dict[str, ParamDef], direction: str) -> dict[str, ParamDef]:
    """New inputs or outputs for one SoC. A config can add a parameter, but not remove or move one."""
    merged = copies(defined)
    for name, override in configured.items():
        if name in defined:
            merged[name] = _overridden(defined[name], override)
        else:
            merged[name] = _appended(override, defined, direction)
    for name, override in configured.items():
        _note_unused_follow(merged[name], override, defined.get(name))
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
        depends_on_value=override.depends_on_value or defined.depends_on_value,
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


def _appended(override: ParamDef, defined: dict[str, ParamDef], direction: str) -> ParamDef:
    parameter = override.copy()
    message = (
        f"the config names the {direction} {parameter.name}, which the definition lacks, "
        f"so the SDK adds it as {direction} {len(defined) + 1} or later"
    )
    if suggestions := nearest(parameter.name, defined):
        message += f"; the definition has {', '.join(suggestions)}"
    parameter.note_ignored(parameter.place, message)
    return parameter


def _note_unused_follow(merged: ParamDef, override: ParamDef, defined: ParamDef | None) -> None:
    """A config that repeats the definition's `Follow` loses nothing by it."""
    follow = override.follow
    if follow is None or follow.kind == "SHAPE":
        return
    if defined and defined.follow and defined.follow.target == follow.target:
        return
    message = (
        f'the SDK ignores this Follow("{follow.target}") of {merged.name}: '
        "Follow works in the definition, and not in a config"
    )
    merged.note_ignored(follow.place, message)
