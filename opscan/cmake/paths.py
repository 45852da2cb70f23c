"""Paths in CMake values.

A run spells the repository's root as ROOT, so no answer depends on where it lies.
"""

import posixpath
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from opscan import limits
from opscan.cmake.lexer import CMAKE_FILE
from opscan.cmake.values import ANYTHING, NEVER_SET
from opscan.tree import Tree, Unreadable
from opscan.tree.paths import join, parent

ROOT = "/<root>"
BUILD_DIRECTORY = "/<build>"
CURRENT_DIRECTORY = "${CMAKE_CURRENT_SOURCE_DIR}"

_MOST_DIRECTORIES = 20_000


class NamedPath(NamedTuple):
    """A file or directory that a command may name. It need not exist."""

    pattern: str  # from the root; `*` stays within a name, and `**` is any text
    file: str
    line: int
    command: str

    def matches(self, path: str) -> bool:
        return matches(path, self.pattern)


def has_wildcard(pattern: str) -> bool:
    return "*" in pattern or "?" in pattern or "[" in pattern


def matches(path: str, pattern: str) -> bool:
    if path == pattern:
        return True
    if ANYTHING in pattern:
        return fnmatchcase(path, pattern.replace(f"{ANYTHING}/", "*"))
    return path.count("/") == pattern.count("/") and fnmatchcase(path, pattern)


def absolute(path: str) -> str:
    """How a run spells a path from the root."""
    return ROOT if path == "." else f"{ROOT}/{path}"


def from_root(text: str, directory: str) -> str | None:
    """The path that a command in this directory means by a text.

    None if it lies outside the repository.
    """
    if text.startswith(CURRENT_DIRECTORY):
        text = "." + text.removeprefix(CURRENT_DIRECTORY)
    if text == ROOT or text.startswith(ROOT + "/"):
        path = posixpath.normpath("." + text.removeprefix(ROOT))
    else:
        path = posixpath.normpath(posixpath.join(directory, text))
    if path.startswith(("/", "../")) or path == "..":
        return None
    return path


def as_reported(text: str, directory: str) -> str:
    """A value for people to read.

    A path in the repository starts at the directory of its command.
    """
    if text != ROOT and not text.startswith(ROOT + "/"):
        return text
    here = absolute(directory)
    if text == here or text.startswith(here + "/"):
        return CURRENT_DIRECTORY + text.removeprefix(here)
    return f"{CURRENT_DIRECTORY}/{posixpath.relpath(text, here)}"


def globs_from_root(pattern: str, directory: str) -> list[str]:
    """The globs that cover a pattern of paths.

    A variable from outside at its start names some directory above.
    """
    if pattern.startswith(ANYTHING):
        unknown_start = posixpath.normpath(
            pattern.replace(NEVER_SET, ANYTHING).replace("/../", f"/{ANYTHING}/")
        )
        return [unknown_start]
    if not pattern.startswith(NEVER_SET + "/"):
        path = from_root(pattern.replace(NEVER_SET, ANYTHING), directory)
        return [] if path is None else [path]
    rest = pattern[2:].replace(NEVER_SET, ANYTHING)
    paths = (from_root(rest, start) for start in directory_and_above(directory))
    globs = [path for path in paths if path is not None]
    is_one_file = not has_wildcard(rest) and ".." not in rest and posixpath.splitext(rest)[1]
    if is_one_file and not rest.endswith(CMAKE_FILE):
        # One file's name matches few others, so it may as well lie anywhere.
        globs.append(f"{ANYTHING}/{rest}")
    return globs


def directory_and_above(directory: str) -> Iterator[str]:
    """The nearest first, and the root last."""
    while directory != ".":
        yield directory
        directory = parent(directory)
    yield "."


def existing_directories(tree: Tree, pattern: str) -> list[str]:
    """The directories that match a glob from the root. Here `**` stays within one name too."""
    if not has_wildcard(pattern):
        return [pattern]
    found = ["."]
    for name in pattern.split("/"):
        found = [
            child for directory in found for child in _matching_children(tree, directory, name)
        ]
        if len(found) > _MOST_DIRECTORIES:  # as links that lead in a circle can give
            raise limits.LimitExceeded("the directories that match a glob", _MOST_DIRECTORIES)
    return found


def _matching_children(tree: Tree, directory: str, name: str) -> list[str]:
    if not has_wildcard(name) or tree.is_directory(join(directory, name)):
        return [join(directory, name)]
    try:
        children = tree.entries(directory).directories
    except Unreadable:
        return []  # CMake's own glob finds nothing there either
    return [join(directory, child) for child in sorted(children) if fnmatchcase(child, name)]
