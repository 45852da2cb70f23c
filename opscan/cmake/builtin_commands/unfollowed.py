"""The commands that the reader does not follow, and what they may do to variables."""

from opscan.cmake.builtin_commands.call import Call, Handlers
from opscan.cmake.outline import SETTING_NOTHING, VARIABLE_NAME, Outline
from opscan.cmake.values import ANYTHING, distinct, patterns_of


def step_over(call: Call) -> None:
    """An unknown command may set any variable that its arguments name.

    It may put its other arguments into that variable.
    """
    if SETTING_NOTHING.fullmatch(call.name):
        return
    texts = (pattern for value in call.values for pattern in patterns_of(value))
    names = distinct(filter(VARIABLE_NAME.fullmatch, texts))
    for name in names:
        call.machine.scope.set(name, call.computed(name)._replace(patterns=(ANYTHING, *names)))


def step_over_outlined(call: Call, outline: Outline) -> None:
    """For a function or macro that is not run."""
    step_over(call)
    scope = call.machine.scope
    for name in sorted(outline.sets | outline.caches):
        if "*" in name:
            scope.doubt(name, call.computed())
        else:
            scope.set(name, call.computed(name))
    for name in sorted(outline.exports):
        scope.set_above(name, call.computed(name))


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
