"""The commands that set variables and properties."""

import re
from collections.abc import Sequence

from opscan.cmake.evaluator import paths
from opscan.cmake.evaluator.commands import outside
from opscan.cmake.evaluator.conditions import is_false
from opscan.cmake.evaluator.machine import Action, Machine
from opscan.cmake.evaluator.program import Step
from opscan.cmake.evaluator.unknowns import Value
from opscan.cmake.evaluator.values import elements, joined
from opscan.cmake.evaluator.variables import CACHE, PARENT

_CACHE_KEEPS_VARIABLE = (3, 21)  # CMP0126


def _set(machine: Machine, step: Step) -> None:
    arguments = machine.arguments(step)
    if not arguments:
        return
    name, *values = arguments
    is_forced = values[-1:] == ["FORCE"]
    cache_at = len(values) - 3 - is_forced
    if cache_at >= 0 and values[cache_at] == "CACHE":
        is_forced = is_forced or values[cache_at + 1] == "INTERNAL"
        _set_cached(machine, name, joined(values[:cache_at]), is_forced)
        machine.record("set", [name, *values[:cache_at], "CACHE"])
        return
    level = -1
    if values[-1:] == ["PARENT_SCOPE"]:
        level = PARENT
        values.pop()
    elif name.startswith("ENV{"):
        level = CACHE
    _assign(machine, name, joined(values) if values else None, level)
    if level == PARENT or machine.caller is None:
        machine.record("set", arguments)


def _assign(machine: Machine, name: str, value: Value, level: int) -> None:
    # The top directory has three scopes: the cache, the first state and its own.
    is_above_top = level == PARENT and len(machine.variables.scopes) <= 3
    if not is_above_top:
        machine.set(name, value, level)


def _set_cached(machine: Machine, name: str, value: str, is_forced: bool) -> None:
    variables = machine.variables
    cached = variables.cache.get(name)
    if not is_forced and cached is not None and not machine.unknowns.may_be_undefined(cached):
        return
    if is_forced:
        machine.set(name, value, CACHE)
    elif cached is None or cached == variables.never_set(name):
        machine.set(name, variables.default_or_given(name, value), CACHE)
    elif choices := machine.unknowns[cached].choices:
        filled = [value if choice is None else choice for choice in choices]
        machine.set(name, machine.unknowns.either(filled, cached), CACHE)
    if machine.policy_version < _CACHE_KEEPS_VARIABLE and name in variables.current:
        variables.set(name, None)


def _unset(machine: Machine, step: Step) -> None:
    if arguments := machine.arguments(step):
        name = arguments[0]
        level = {"CACHE": CACHE, "PARENT_SCOPE": PARENT}.get(arguments[-1], -1)
        _assign(machine, name, None, CACHE if name.startswith("ENV{") else level)


def _option(machine: Machine, step: Step) -> None:
    arguments = machine.arguments(step)
    if not arguments:
        return
    name = arguments[0]
    written = arguments[2] if len(arguments) > 2 else "OFF"
    default = machine.unknowns.apply(lambda text: "OFF" if is_false(text) else "ON", written) or ""
    variable = machine.variables.current.get(name)
    if variable is None:
        _set_cached(machine, name, default, is_forced=False)
    elif machine.unknowns.may_be_undefined(variable):
        machine.set(name, machine.unknowns.either([variable, default], variable))


def _cmake_minimum_required(machine: Machine, step: Step) -> None:
    """The last version of a range selects the policies."""
    versions = re.findall(
        r"(\d{1,9})\.(\d{1,9})[\d.]*?(?:\.\.\.|$|\s)", " ".join(machine.arguments(step))
    )
    if versions:
        machine.policy_version = tuple(map(int, versions[-1]))


def _project(machine: Machine, step: Step) -> None:
    arguments = machine.arguments(step)
    if not arguments:
        return
    machine.record("project", arguments)
    name = arguments[0]
    variables = machine.variables
    for kind in ("SOURCE_DIR", "BINARY_DIR"):
        place = variables.get(f"CMAKE_CURRENT_{kind}")
        variables.set(f"PROJECT_{kind}", place)
        machine.set(f"{name}_{kind}", place, CACHE)
    variables.set("PROJECT_NAME", name)
    is_top = machine.visit.directory == machine.settings.top
    variables.set("PROJECT_IS_TOP_LEVEL", "ON" if is_top else "OFF")
    if "VERSION" in arguments[:-1]:
        version = arguments[arguments.index("VERSION") + 1]
        variables.set("PROJECT_VERSION", version)
        for part, number in zip(("MAJOR", "MINOR", "PATCH"), version.split("."), strict=False):
            variables.set(f"PROJECT_VERSION_{part}", number)
    if is_top:
        variables.set("CMAKE_PROJECT_NAME", name, CACHE)


def _property_key(machine: Machine, kind: str, holder: str, name: str) -> str:
    if kind == "DIRECTORY":
        holder = paths.from_root(holder, machine.visit.directory) or holder
    return f"{kind} {holder} PROPERTY {name}"


def _set_property(machine: Machine, step: Step) -> None:
    arguments = machine.arguments(step)
    machine.record("set_property", arguments)
    outside.note_changed_sources(machine, arguments)
    if "PROPERTY" not in arguments[1:-1]:
        return
    position = arguments.index("PROPERTY", 1)
    kind, *before = arguments[:position]
    name, *values = arguments[position + 1 :]
    holders = [holder for holder in before if not holder.startswith("APPEND")]
    for holder in holders or [""]:
        key = _property_key(machine, kind, holder, name)
        old = machine.variables.cache.get(key) or ""
        new = joined([*elements(old), *values] if "APPEND" in before else values)
        machine.variables.set(key, old + new if "APPEND_STRING" in before else new, CACHE)


def _get_property(machine: Machine, step: Step) -> None:
    match machine.arguments(step):
        case [variable, "GLOBAL" | "DIRECTORY" as kind, "PROPERTY", name, *rest]:
            value = _property(machine, kind, "", name, rest)
        case [variable, kind, holder, "PROPERTY", name, *rest]:
            value = _property(machine, kind, holder, name, rest)
        case [variable, *_]:
            value = machine.unknown("opscan does not follow this get_property()")
        case _:
            return
    machine.set(variable, value)


def _get_target_property(machine: Machine, step: Step) -> None:
    match machine.arguments(step):
        case [variable, target, name]:
            machine.set(variable, _property(machine, "TARGET", target, name, ()))


def _property(machine: Machine, kind: str, holder: str, name: str, rest: Sequence[str]) -> Value:
    value = machine.variables.cache.get(_property_key(machine, kind, holder, name))
    if value is None and kind != "GLOBAL":
        # Other commands set such properties. What they name is recorded there, and not again.
        return f"{paths.OUTSIDE}/{machine.unknown(f'opscan does not follow the property {name}')}"
    if rest:
        return machine.unknowns.apply(lambda text: "1" if text else "0", value or "")
    return value


ACTIONS: dict[str, Action] = {
    "set": _set,
    "unset": _unset,
    "option": _option,
    "cmake_minimum_required": _cmake_minimum_required,
    "project": _project,
    "set_property": _set_property,
    "get_property": _get_property,
    "get_target_property": _get_target_property,
}
