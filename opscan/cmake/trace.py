"""What a run records on its way."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from opscan.cmake import paths
from opscan.cmake.scope import Scope
from opscan.cmake.syntax import Command
from opscan.cmake.values import Elements, Opaque, Value, Word, patterns_of
from opscan.facts import Problem

_GENERATOR_SYNTAX = re.compile(
    rf"""
      \$< \w* :? | ,
    | > (?<! {paths.ROOT} ) (?<! {paths.BUILD_DIRECTORY} ) :?   # These two names end in `>` too.
    """,
    re.VERBOSE,
)
_PATH_OPTION = re.compile(r"\A(?:SHELL:)?(?:-I|-include|-isystem)?")


class Invocation(NamedTuple):
    """One call of a command that the caller of the reader has asked for."""

    name: str
    arguments: tuple[Word | Opaque, ...]  # a variable that no file sets counts as empty
    file: str
    line: int
    guards: tuple[Command, ...]  # the if() and other blocks that it stands in
    directory: str  # where its relative paths start, from the root
    is_certain: bool  # whether every configure makes this call
    raw_arguments: tuple[Word | Opaque, ...]  # here a variable that no file sets is opaque

    def path_of(self, text: str) -> str | None:
        """The path from the root that an argument or a pattern names. None if it lies outside."""
        return paths.from_root(text, self.directory)


class Mention(NamedTuple):
    """A value that may be a path, and the command that got it."""

    value: Value
    directory: str
    file: str
    line: int
    command: str


class Subdirectory(NamedTuple):
    """An add_subdirectory() that was not entered, and the variables that it would pass on."""

    globs: list[str]  # from the root
    scope: Scope


class Trace:
    def __init__(self) -> None:
        self.invocations: list[Invocation] = []
        self.assignments: list[tuple[str, Elements]] = []
        self.mentions: list[Mention] = []
        self.subdirectories: list[Subdirectory] = []
        self.files: dict[str, None] = {}
        self.errors: dict[Problem, None] = {}
        self.unread_files: dict[Opaque, None] = {}
        self.unfollowed: dict[Opaque, None] = {}

    def mark(self) -> tuple[int, int]:
        return len(self.invocations), len(self.assignments)

    def rewind(self, mark: tuple[int, int]) -> None:
        """Drops the calls and assignments since the mark, so that a loop's body can run again."""
        del self.invocations[mark[0] :]
        del self.assignments[mark[1] :]


def named_paths(mentions: Iterable[Mention]) -> list[paths.NamedPath]:
    """The paths among the values.

    A bare word, with no `/` and no `.`, is taken for something else.
    """
    found: dict[paths.NamedPath, None] = {}
    for value, directory, file, line, command in mentions:
        for pattern in patterns_of(value):
            for text in _possible_paths(pattern):
                for glob in paths.globs_from_root(text, directory):
                    found[paths.NamedPath(glob, file, line, command)] = None
    return list(found)


def _possible_paths(value: str) -> list[str]:
    """A path may also stand in a generator expression, or among a compiler's options."""
    pieces = [value]
    if "$<" in value:
        pieces = _GENERATOR_SYNTAX.split(value)
    texts = []
    for piece in pieces:
        if piece.startswith(("-", "SHELL:")):
            texts += [_PATH_OPTION.sub("", word) for word in piece.split()]
        else:
            texts.append(piece)
    return [text for text in texts if "/" in text or "." in text]
