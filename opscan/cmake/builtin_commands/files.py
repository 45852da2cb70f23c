"""file(), aux_source_directory(), get_filename_component() and cmake_path().

A glob is never looked up on disk.
Its result is an opaque list with the glob as its pattern, which also
covers a file that a change adds or deletes.
"""

import posixpath
from collections.abc import Callable

from opscan.cmake import paths
from opscan.cmake.builtin_commands import unfollowed
from opscan.cmake.builtin_commands.call import Call, Handlers
from opscan.cmake.expansion import concatenated
from opscan.cmake.values import ANYTHING, NEVER_SET, Opaque, Value, distinct, patterns_of, text_of

_GLOB_FLAGS = ("CONFIGURE_DEPENDS", "FOLLOW_SYMLINKS")
_GLOB_SETTINGS = ("RELATIVE", "LIST_DIRECTORIES")  # each takes one value
_SETTING_NOTHING = (
    "WRITE",
    "APPEND",
    "TOUCH",
    "MAKE_DIRECTORY",
    "REMOVE",
    "REMOVE_RECURSE",
    "COPY",
    "INSTALL",
)
_SOURCE_SUFFIXES = (
    "c",
    "cc",
    "cpp",
    "cxx",
    "c++",
    "C",
    "cu",
)  # that aux_source_directory() collects


def _file(call: Call) -> None:
    operation = call.text(0)
    if operation in ("GLOB", "GLOB_RECURSE"):
        _glob(call, is_recursive=operation == "GLOB_RECURSE")
    elif operation == "REAL_PATH" and len(call.operands) == 3:
        call.assign(
            2, _each_path(call, call.values[1], lambda path: _normal(_absolute(call, path)))
        )
    elif operation not in _SETTING_NOTHING:
        unfollowed.step_over(call)


def _glob(call: Call, is_recursive: bool) -> None:
    globs: list[str] = []
    settings: dict[str, str | None] = {}
    remaining = iter(call.operands[2:])
    for operand in remaining:
        if operand.text in _GLOB_SETTINGS:
            given = next(remaining, None)
            settings[operand.text] = given and given.text
        elif operand.text not in _GLOB_FLAGS:
            globs += [_absolute(call, pattern) for pattern in patterns_of(operand.value) if pattern]
    if is_recursive:
        globs = [
            posixpath.join(posixpath.dirname(glob), ANYTHING, posixpath.basename(glob))
            for glob in globs
        ]
    found = _found_files(call, globs)
    if "RELATIVE" in settings:
        found = found._replace(
            patterns=distinct(_relative(glob, settings["RELATIVE"]) for glob in globs)
        )
    call.assign(1, found)


def _aux_source_directory(call: Call) -> None:
    name = call.text(1)
    if name is None:
        call.assign(1, None)
        return
    directories = [_absolute(call, pattern) for pattern in patterns_of(call.values[0])]
    found = _found_files(
        call,
        [f"{directory}/*.{suffix}" for directory in directories for suffix in _SOURCE_SUFFIXES],
    )
    call.assign(
        1, found._replace(patterns=distinct([*patterns_of(call.read(name)), *found.patterns]))
    )


def _found_files(call: Call, globs: list[str]) -> Opaque:
    found = call.computed(call.text(1) or "a list")._replace(patterns=distinct(globs))
    call.machine.mention(call.command, [found])
    return found


def _get_filename_component(call: Call) -> None:
    mode = call.text(2)
    base = call.text(4) if call.text(3) == "BASE_DIR" and len(call.operands) == 5 else None
    if len(call.operands) != 3 and base is None:
        name = call.text(0) or "*"
        call.machine.scope.invalidate(
            name, call.computed(name), is_everywhere=call.text(-1) == "CACHE"
        )
        return

    def from_base(path: str) -> str | None:
        return _normal(_absolute(call, posixpath.join(base or "", path)))

    change = from_base if mode in ("ABSOLUTE", "REALPATH") else _COMPONENTS.get(mode)
    call.assign(0, None if change is None else _each_path(call, call.values[1], change))


def _cmake_path(call: Call) -> None:
    texts = [operand.text for operand in call.operands]
    match texts:
        case ["GET", str(name), "PARENT_PATH", _]:
            call.assign(3, _each_path(call, call.read(name), _directory))
        case ["GET", str(name), "FILENAME", _]:
            call.assign(3, _each_path(call, call.read(name), _name))
        case ["SET", _, _]:
            call.assign(1, call.values[2])
        case ["SET", _, "NORMALIZE", _]:
            call.assign(1, _each_path(call, call.values[3], _normal))
        case ["APPEND", str(name), str(part)] | [
            "APPEND",
            str(name),
            str(part),
            "OUTPUT_VARIABLE",
            _,
        ]:
            start = call.read(name)
            is_plain = not part.startswith("/") and all(map(_is_plain, patterns_of(start)))
            result = (
                concatenated([start, f"/{part}"], call.machine.frame.file, call.line)
                if is_plain
                else None
            )
            call.assign(1 if len(texts) == 3 else 4, result)
        case _:
            unfollowed.step_over(call)


def _each_path(call: Call, value: Value, change: Callable[[str], str | None]) -> Value | None:
    """Applies a change to one path, or to each pattern of an opaque one.

    None if it cannot be told.
    """
    if not isinstance(value, Opaque):
        text = text_of(value) or ""
        result = change(text) if _is_plain(text) else None
        return None if result is None else call.value(result)
    patterns = []
    for pattern in value.patterns:
        result = change(pattern) if _is_plain(pattern) and NEVER_SET not in pattern else None
        patterns.append(ANYTHING if result is None or ANYTHING in pattern else result)
    return value._replace(patterns=distinct(patterns), assumed=None)


def _is_plain(path: str) -> bool:
    """CMake's commands differ in how they treat the other spellings."""
    return (
        bool(path)
        and not path.endswith("/")
        and not any(mark in path for mark in ("//", "\\", ";", "~", ":"))
    )


def _absolute(call: Call, path: str) -> str:
    if path.startswith(("/", NEVER_SET, ANYTHING)):
        return path
    return f"{paths.absolute(call.machine.frame.directory)}/{path}"


def _normal(path: str) -> str | None:
    """None for a path outside the repository, since nothing is known of that place."""
    inside = paths.from_root(path, ".") if path.startswith(paths.ROOT) else None
    return None if inside is None else paths.absolute(inside)


def _relative(glob: str, start: str | None) -> str:
    glob = _normal(glob) or ANYTHING
    start = _normal(start or "")
    return ANYTHING if start is None or glob == ANYTHING else posixpath.relpath(glob, start)


def _directory(path: str) -> str | None:
    return None if path == paths.ROOT else posixpath.dirname(path)


def _name(path: str) -> str | None:
    return None if path == paths.ROOT else posixpath.basename(path)


def _name_without_suffix(path: str) -> str | None:
    name = _name(path)
    return None if name is None or paths.has_wildcard(name) else name.partition(".")[0]


_COMPONENTS: dict[str | None, Callable[[str], str | None]] = {
    "DIRECTORY": _directory,
    "PATH": _directory,
    "NAME": _name,
    "NAME_WE": _name_without_suffix,
}

COMMANDS: Handlers = {
    "file": _file,
    "aux_source_directory": _aux_source_directory,
    "get_filename_component": _get_filename_component,
    "cmake_path": _cmake_path,
}
