"""set(), unset(), option(), project(), and the commands that decide how the cache behaves."""

import re

from opscan.cmake import paths
from opscan.cmake.builtin_commands.call import Call, Handlers
from opscan.cmake.expansion import with_doubt
from opscan.cmake.machine import reported
from opscan.cmake.values import Opaque, Value, either, joined

_FIRST_WITH_NEW_CACHE_POLICY = (3, 21)


def _set(call: Call) -> None:
    if not call.operands:
        return
    count = len(call.operands)
    is_forced = count > 4 and call.text(-1) == "FORCE"
    cache_position = count - 4 if is_forced else count - 3
    is_exported = count > 1 and call.text(-1) == "PARENT_SCOPE"
    is_cached = not is_exported and cache_position > 0 and call.text(cache_position) == "CACHE"
    end = cache_position if is_cached else count - is_exported
    given = call.values[1:end]
    value = joined(given)

    record_assignment(call, 0, given)
    name = call.text(0)
    if name is None:
        call.assign_to_unknown_name(0, value, is_everywhere=is_exported or is_cached)
    elif is_exported:
        call.machine.scope.set_above(name, value)
    elif is_cached:
        is_internal = call.text(cache_position + 1) == "INTERNAL"
        _set_cached(call, name, value or call.value(""), is_forced or is_internal)
    else:
        call.machine.scope.set(name, value)


def record_assignment(call: Call, position: int, values: list[Value]) -> None:
    """Records what the variable that an argument names gets.

    A name that is not known is recorded as its globs.
    """
    name = call.values[position]
    names = name.globs if isinstance(name, Opaque) else [call.text(position) or ""]
    call.machine.trace.assignments += [(text, reported(values)) for text in names]


def _set_cached(call: Call, name: str, value: Value, is_forced: bool) -> None:
    machine = call.machine
    scope = machine.scope
    cause = machine.unknown(call.line, f"{name} depends on what the cache holds")
    old = scope.cached(name)
    if is_forced:
        scope.set_cached(name, value)
    elif old is None or old == ():
        is_final = machine.settings.is_sealed and not scope.doubt_about(name)
        scope.set_cached(
            name, value if is_final else scope.doubt_about(name) or with_doubt(value, cause)
        )
    elif not isinstance(old, Opaque) or old.assumed:
        return  # the entry is there, so nothing happens
    else:
        scope.set_cached(name, either([old, value], cause))

    normal = scope.normal(name)
    if not normal:
        return
    if is_forced and not machine.has_new_cache_policy:
        scope.set(name, ())
    else:
        # The normal variable goes under the old policy CMP0126,
        # and without FORCE only in the first configure.
        scope.set(name, either([normal, scope.cached(name) or ()], cause))


def _unset(call: Call) -> None:
    name = call.text(0)
    place = call.text(1)
    scope = call.machine.scope
    if name is None and call.operands:
        call.assign_to_unknown_name(0, (), is_everywhere=len(call.operands) > 1)
    elif name is None:
        return
    elif place == "CACHE":
        scope.set_cached(name, ())
    elif place == "PARENT_SCOPE":
        scope.set_above(name, ())
    elif len(call.operands) > 1:
        scope.invalidate(name, call.computed(name), is_everywhere=True)
    else:
        scope.set(name, ())


def _option(call: Call) -> None:
    name = call.text(0)
    if name is None:
        call.assign(0, None)
        return
    normal = call.machine.scope.normal(name)
    if isinstance(normal, Opaque):
        call.machine.scope.invalidate(name, call.computed(name), is_everywhere=True)
    elif not normal:  # a normal variable takes the place of the option
        default = call.text(2) if len(call.operands) > 2 else "OFF"
        value = call.value(default) if default in ("ON", "OFF") else call.computed(name)
        _set_cached(call, name, value, is_forced=False)


def _project(call: Call) -> None:
    scope = call.machine.scope
    here = call.value(paths.absolute(call.machine.frame.directory))
    name = call.text(0)
    scope.invalidate("PROJECT_*", call.computed())
    scope.set("PROJECT_SOURCE_DIR", here)
    scope.set("PROJECT_BINARY_DIR", call.read("CMAKE_CURRENT_BINARY_DIR"))
    if name is not None:
        scope.set("PROJECT_NAME", call.values[0])
        scope.set(f"{name}_SOURCE_DIR", here)
        scope.doubt(f"{name}_*", call.computed())


def _note_policies(call: Call) -> None:
    """Both cmake_minimum_required(VERSION) and cmake_policy() can turn CMP0126 on."""
    texts = call.texts()
    if texts is None or texts[1:] == ["CMP0126", "NEW"]:
        call.machine.has_new_cache_policy = True
    elif texts[:1] == ["VERSION"] and texts[1:]:
        newest = texts[1].rpartition("...")[2]
        version = tuple(int(number) for number in re.findall(r"[0-9]{1,9}", newest))
        call.machine.has_new_cache_policy |= version >= _FIRST_WITH_NEW_CACHE_POLICY
    elif texts[:1] == ["GET"]:
        call.assign(-1, None)


def _set_property(call: Call) -> None:
    texts = [operand.text for operand in call.operands]
    if texts[:1] == ["CACHE"] and "VALUE" in texts:
        for name in texts[1 : texts.index("VALUE")]:
            call.machine.scope.invalidate(name or "*", call.computed(), is_everywhere=True)


COMMANDS: Handlers = {
    "set": _set,
    "unset": _unset,
    "option": _option,
    "project": _project,
    "cmake_minimum_required": _note_policies,
    "cmake_policy": _note_policies,
    "set_property": _set_property,
}
