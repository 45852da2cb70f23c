"""include(), include_guard() and add_subdirectory()."""

from collections.abc import Callable
from functools import partial

from opscan.cmake import paths
from opscan.cmake.builtin_commands.call import Call, Handlers
from opscan.cmake.lexer import CMAKE_FILE
from opscan.cmake.machine import Frame, Machine
from opscan.cmake.sources import statements_of
from opscan.cmake.syntax import Command
from opscan.cmake.trace import Subdirectory
from opscan.cmake.values import ANYTHING, NEVER_SET, Opaque, either, patterns_of
from opscan.facts import Problem
from opscan.tree.paths import is_within, join


def run_file(machine: Machine, file: str, directory: str, command: Command) -> None:
    """Runs a file in the current scope. A return() ends only this file."""
    machine.trace.files[file] = None
    statements = statements_of(machine.settings.tree, file)
    if isinstance(statements, Problem):
        machine.trace.errors[statements] = None
        machine.scope.doubt("*", Opaque(*statements))
        return
    outer = machine.frame
    frame = Frame(file, file, directory, {}, outer.guards, (*outer.active, file))
    with machine.catching(command, "return", "break", "continue"):
        machine.run(statements, frame)


def _include(call: Call) -> None:
    machine = call.machine
    if not call.operands:
        return
    names = call.values[0]
    found: dict[str, None] = {}
    missing = []
    for pattern in patterns_of(names):
        if file := _find_include(call, pattern):
            found[file] = None
        else:
            missing.append(pattern)

    possible: list[Callable[[], None]] = []
    for file in found:
        if file in machine.frame.active and _guard_name(file) not in machine.scope.names():
            missing.append(file)
        elif file not in machine.frame.active:
            possible.append(partial(run_file, machine, file, machine.frame.directory, call.command))
    if missing:
        possible.append(partial(_miss_include, call, missing))
    if possible:
        machine.fork(possible, call.command)
    if call.text(-2) == "RESULT_VARIABLE":
        call.assign(-1, None)


def _is_module(name: str) -> bool:
    return not (
        "/" in name or name.endswith((".cmake", ".txt")) or ANYTHING in name or NEVER_SET in name
    )


def _find_include(call: Call, pattern: str) -> str | None:
    directory = call.machine.frame.directory
    spellings = [pattern]
    if _is_module(pattern):
        places = patterns_of(call.read("CMAKE_MODULE_PATH"))
        modules = [f"{place}/{pattern}.cmake" for place in places if place.strip(NEVER_SET)]
        spellings = modules + spellings
    for spelling in spellings:
        if spelling.startswith(f"{ANYTHING}/"):
            # Such a start most likely names a directory above, as a variable from outside does.
            spelling = NEVER_SET + spelling.removeprefix(ANYTHING)
        for file in paths.globs_from_root(spelling, directory):
            if call.machine.settings.tree.is_file(file):
                return file
    return None


def _miss_include(call: Call, patterns: list[str]) -> None:
    """The file is the SDK's, CMake's own, or generated.

    It knows none of the variables that the tree has set.
    """
    cause = call.machine.unknown(call.line, "this include() may set it, and was not found")
    call.machine.scope.doubt("*", cause)
    is_optional = any(operand.text == "OPTIONAL" for operand in call.operands)
    if not is_optional and not all(map(_is_module, patterns)):
        call.machine.trace.unread_files[cause] = None


def _guard_name(file: str) -> str:
    return f"include_guard of {file}"


def _include_guard(call: Call) -> None:
    machine = call.machine
    name = _guard_name(machine.frame.list_file)
    seen = machine.scope.get(name)
    if isinstance(seen, Opaque):
        machine.fork([partial(machine.leave, "return"), lambda: None], call.command)
    elif seen:
        machine.leave("return")
        return
    mark = call.value("seen")
    if call.text(0) == "GLOBAL":
        machine.scope.set_cached(name, mark)
    elif call.operands:
        # A guard for the directory outlives a function, and ends with the directory.
        machine.scope.set_cached(name, either([mark, ()], call.computed()))
    else:
        machine.scope.set(name, mark)


def _add_subdirectory(call: Call) -> None:
    machine = call.machine
    if not call.operands:
        return
    named = call.values[0]
    directory = machine.frame.directory
    globs = [
        glob
        for pattern in patterns_of(named)
        if pattern
        for glob in _directory_globs(pattern, directory)
    ]
    machine.mention(
        call.command, [call.value(paths.absolute(join(glob, CMAKE_FILE))) for glob in globs]
    )
    if not machine.settings.descends:
        machine.trace.subdirectories.append(Subdirectory(globs, machine.scope.copy()))
        return
    tree = machine.settings.tree
    children = dict.fromkeys(
        child for glob in globs for child in paths.existing_directories(tree, glob)
    )
    for child in children:
        file = join(child, CMAKE_FILE)
        is_skipped = not machine.settings.skipping.isdisjoint(
            child.removeprefix(f"{directory}/").split("/")
        )
        if is_skipped or is_within(directory, child) or file in machine.frame.active:
            continue
        if tree.has_entry(file):
            enter = partial(_enter, call, file, child)
            machine.fork(
                [enter, lambda: None] if isinstance(named, Opaque) else [enter], call.command
            )


def _directory_globs(pattern: str, directory: str) -> list[str]:
    """A name that is wholly unknown is taken for that of any directory right below this one."""
    if pattern.startswith(ANYTHING) or pattern == NEVER_SET:
        pattern = "*" + pattern.removeprefix(ANYTHING).removeprefix(NEVER_SET)
    return paths.globs_from_root(pattern, directory)


def _enter(call: Call, file: str, directory: str) -> None:
    machine = call.machine
    outer = machine.scope
    machine.scope = outer.child()
    run_file(machine, file, directory, call.command)
    machine.scope = outer.after_child(machine.scope)


COMMANDS: Handlers = {
    "include": _include,
    "include_guard": _include_guard,
    "add_subdirectory": _add_subdirectory,
}
