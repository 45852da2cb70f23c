"""file(), aux_source_directory(), get_filename_component() and cmake_path()."""

import posixpath
from collections.abc import Callable, Sequence
from functools import partial

from opscan.cmake.evaluator import paths
from opscan.cmake.evaluator.commands import outside
from opscan.cmake.evaluator.machine import Action, Machine
from opscan.cmake.evaluator.program import Step
from opscan.cmake.evaluator.unknowns import Value, mark_in, without_marks
from opscan.cmake.evaluator.values import elements, joined
from opscan.tree import Unreadable

_SETTING_NOTHING = (
    *("WRITE", "APPEND", "TOUCH", "MAKE_DIRECTORY", "REMOVE", "REMOVE_RECURSE", "RENAME"),
    *("COPY", "COPY_FILE", "INSTALL", "GENERATE", "CONFIGURE", "CREATE_LINK", "CHMOD"),
)
_SOURCE_SUFFIXES = ("c", "cc", "cpp", "cxx", "c++", "C", "cu")  # for aux_source_directory()


def _file(machine: Machine, step: Step) -> None:
    arguments = machine.arguments(step)
    apply = machine.unknowns.apply
    match arguments:
        case ["GLOB" | "GLOB_RECURSE" as operation, name, *rest]:
            machine.set(name, _glob(machine, rest, is_recursive=operation == "GLOB_RECURSE"))
        case ["READ" | "STRINGS" as operation, path, name]:
            machine.record("file", arguments[:2])
            machine.set(name, apply(partial(_content, machine, operation), path))
        case ["REAL_PATH", path, name]:
            machine.set(name, apply(partial(_absolute, machine), path))
        case ["RELATIVE_PATH", name, start, path]:
            machine.set(name, apply(_relative, path, start))
        case ["TO_CMAKE_PATH" | "TO_NATIVE_PATH", path, name]:
            machine.set(name, path)
        case [operation, *rest]:
            machine.record("file", arguments)
            if operation not in _SETTING_NOTHING:
                outside.step_over(machine, "file", rest)


def _content(machine: Machine, operation: str, name: str) -> str:
    path = paths.from_root(name, machine.visit.directory)
    if path is None:
        return machine.unknown("this reads a file outside the repository")
    try:
        text = without_marks(machine.programs.tree.text(path))
    except Unreadable as error:
        return machine.unknown(f"{path} {error}")
    if operation == "READ":
        return text
    return ";".join(line.replace(";", "\\;") for line in text.splitlines())


def _glob(machine: Machine, arguments: Sequence[str], is_recursive: bool) -> str:
    settings = {"LIST_DIRECTORIES": str(not is_recursive)}
    patterns = []
    remaining = iter(arguments)
    for argument in remaining:
        if argument in ("RELATIVE", "LIST_DIRECTORIES"):
            settings[argument] = next(remaining, "")
        elif argument not in ("CONFIGURE_DEPENDS", "FOLLOW_SYMLINKS"):
            patterns += elements(argument)
    with_directories = settings["LIST_DIRECTORIES"].upper() in ("TRUE", "ON", "1", "YES")
    machine.record("glob", ["GLOB_RECURSE" if is_recursive else "GLOB", *patterns])
    globber = paths.Globber(machine.programs.entries, machine.settings.is_hidden)

    def found_by(pattern: str, start: str) -> str:
        if mark_in(pattern + start):
            return pattern  # It still tells something about the files.
        path = paths.from_root(pattern, machine.visit.directory)
        if path is None:
            return f"{paths.OUTSIDE}/{machine.unknown('this looks outside the repository')}"
        files = globber.find(path, is_recursive, with_directories)
        machine.spend(len(files) // 20)
        found = [without_marks(paths.absolute(file)) for file in sorted(files)]
        return ";".join(_relative(file, start) if start else file for file in found)

    results = []
    for pattern in filter(None, patterns):
        texts = (pattern, settings.get("RELATIVE", ""))
        if mark := mark_in("".join(texts)):
            lists = [found_by(*reading) for reading in machine.unknowns.readings(texts)]
            results += elements(machine.unknowns.either(lists, mark) or "")
        else:
            results += elements(found_by(*texts))
    return ";".join(sorted(set(results)))


def _aux_source_directory(machine: Machine, step: Step) -> None:
    match machine.arguments(step):
        case [directory, name]:
            patterns = [f"{directory}/*.{suffix}" for suffix in _SOURCE_SUFFIXES]
            found = _glob(machine, ["LIST_DIRECTORIES", "FALSE", *patterns], is_recursive=False)
            old = machine.variables.own(name)
            machine.set(name, joined([text for text in (old, found) if text]))


def _absolute(machine: Machine, path: str, base: str = "") -> str:
    return posixpath.normpath(posixpath.join(paths.absolute(machine.visit.directory), base, path))


def _relative(path: str, start: str) -> str:
    if path.startswith(start + "/"):
        return path[len(start) + 1 :]
    relative = posixpath.relpath(posixpath.join("/", path), posixpath.join("/", start))
    return "" if relative == "." else relative


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def _directory(path: str) -> str:
    return posixpath.dirname(path.replace("\\", "/").rstrip("/") or path)


_COMPONENTS: dict[str, Callable[[str], str]] = {
    "DIRECTORY": _directory,
    "PATH": _directory,
    "NAME": _name,
    "NAME_WE": lambda path: _name(path).partition(".")[0],
    "NAME_WLE": lambda path: posixpath.splitext(_name(path))[0],
    "EXT": lambda path: "".join(_name(path).partition(".")[1:]),
    "LAST_EXT": lambda path: posixpath.splitext(path)[1],
}
_PATH_PARTS: dict[str, Callable[[str], str]] = {
    "PARENT_PATH": posixpath.dirname,
    "FILENAME": _name,
    "STEM": _COMPONENTS["NAME_WE"],
}


def _get_filename_component(machine: Machine, step: Step) -> None:
    arguments = machine.arguments(step)
    apply = machine.unknowns.apply
    match arguments:
        case [name, path, mode] if mode in _COMPONENTS:
            machine.set(name, apply(_COMPONENTS[mode], path))
        case [name, path, "ABSOLUTE" | "REALPATH"]:
            machine.set(name, apply(partial(_absolute, machine), path))
        case [name, path, "ABSOLUTE" | "REALPATH", "BASE_DIR", base]:
            machine.set(name, apply(partial(_absolute, machine), path, base))
        case _:
            outside.step_over(machine, step.name, arguments[:1])


def _cmake_path(machine: Machine, step: Step) -> None:
    arguments = machine.arguments(step)
    apply = machine.unknowns.apply
    value: Value
    match arguments:
        case ["GET", variable, part, name] if part in _PATH_PARTS:
            value = apply(_PATH_PARTS[part], machine.get(variable) or "")
        case ["SET", name, path]:
            value = path
        case ["SET", name, "NORMALIZE", path]:
            value = apply(posixpath.normpath, path)
        case ["APPEND", variable, *parts, "OUTPUT_VARIABLE", name]:
            value = posixpath.join(machine.get(variable) or "", *parts)
        case ["APPEND", name, *parts]:
            value = posixpath.join(machine.get(name) or "", *parts)
        case _:
            outside.step_over(machine, step.name, arguments[1:])
            return
    machine.set(name, value)


ACTIONS: dict[str, Action] = {
    "file": _file,
    "aux_source_directory": _aux_source_directory,
    "get_filename_component": _get_filename_component,
    "cmake_path": _cmake_path,
}
