"""The commands that the reader does not follow, and what they may do to variables."""

import re

from opscan.cmake.builtin_commands.call import Call, Handlers
from opscan.cmake.values import patterns_of

_SETTING_NOTHING = re.compile(r"message|install|add_\w+|target_\w+|set_\w*propert\w+|(include|link)_directories")
_VARIABLE_NAME = re.compile(r"[A-Za-z_][\w.-]*")


def step_over(call: Call) -> None:
    """An unknown command may set any variable that its arguments name."""
    if _SETTING_NOTHING.fullmatch(call.name):
        return
    for value in call.values:
        for name in filter(_VARIABLE_NAME.fullmatch, patterns_of(value)):
            call.machine.scope.set(name, call.computed(name))


def give_up(call: Call, reason: str) -> None:
    """For a command that may run any other."""
    cause = call.machine.unknown(call.line, reason)
    call.machine.trace.unfollowed[cause] = None
    call.machine.scope.invalidate("*", cause, is_everywhere=True)


def _cmake_language(call: Call) -> None:
    if call.text(0) in ("CALL", "EVAL", "DEFER", None):
        give_up(call, "opscan does not follow cmake_language()")
    else:
        step_over(call)


def _fetch(call: Call) -> None:
    """Each of these sets variables that begin with the name of its package."""
    for name in {call.text(0) or "", (call.text(0) or "").lower(), (call.text(0) or "").upper()}:
        call.machine.scope.doubt(f"{name}_*" if name else "*", call.computed())


COMMANDS: Handlers = {
    "cmake_language": _cmake_language,
    "find_package": _fetch,
    "pkg_check_modules": _fetch,
    "fetchcontent_populate": _fetch,
    "fetchcontent_makeavailable": _fetch,
}
