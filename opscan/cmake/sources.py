"""The CMake files of a tree, each read and parsed once."""

from functools import lru_cache

from opscan.cmake.blocks import Statement, nested
from opscan.cmake.lexer import is_cmake_file
from opscan.cmake.syntax import CMakeSyntaxError, parse
from opscan.facts import Problem
from opscan.tree import Tree, Unreadable
from opscan.tree.paths import join

_BUILD_PRODUCTS = ("build", "build_out")


def statements_of(tree: Tree, file: str) -> list[Statement] | Problem:
    """The content of a file, or why CMake could not run it."""
    try:
        return _parsed(tree.text(file))
    except CMakeSyntaxError as error:
        return Problem(file, error.line, str(error))
    except Unreadable as error:
        return Problem(file, 1, str(error))


@lru_cache(maxsize=2048)
def _parsed(text: str) -> list[Statement]:
    """Many files of a repository have the same text."""
    return nested(parse(text))


def cmake_files_below(tree: Tree, directory: str) -> list[str]:
    """The files of a directory come before those of its subdirectories.

    Links to directories are not followed.
    """
    try:
        listing = tree.entries(directory)
    except Unreadable:
        return []  # CMake cannot run anything in it either
    files = [join(directory, name) for name in sorted(listing.files) if is_cmake_file(name)]
    for name in sorted(listing.directories):
        if name not in listing.links and name not in _BUILD_PRODUCTS and not name.startswith("."):
            files += cmake_files_below(tree, join(directory, name))
    return files
