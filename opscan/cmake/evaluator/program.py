"""The commands of a file, nested into blocks, with their arguments made ready for expansion."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from opscan.cmake.evaluator.unknowns import without_marks
from opscan.cmake.evaluator.values import elements, literal
from opscan.cmake.syntax import (
    FURTHER_BRANCHES,
    Argument,
    CMakeSyntaxError,
    Command,
    Placed,
    in_blocks,
    parse,
)
from opscan.facts import Problem
from opscan.tree import Tree, Unreadable

_SYNTAX = re.compile(r"(\\.|\$(?:ENV|CACHE)?\{|\})", re.DOTALL)
_ESCAPES = {"\\n": "\n", "\\t": "\t", "\\r": "\r", "\\;": "\\;", "\\\n": ""}


class Reference(NamedTuple):
    """`${name}`. The name may hold further references."""

    kind: str  # "", "ENV" or "CACHE"
    name: "str | Parts"


Parts = tuple[str | Reference, ...]


class Template(NamedTuple):
    """One argument. Without references it has `constants`, and else `parts`."""

    is_quoted: bool
    constants: Sequence[str] | None
    parts: Parts = ()


class Step:
    """A command. One that opens a block also has the block's body."""

    __slots__ = ("body", "command", "constants", "file", "line", "name", "next_branch", "templates")

    def __init__(self, command: Command, file: str) -> None:
        self.command = command
        self.name = command.name
        self.line = command.line
        self.file = file
        self.body: list[Step] = []
        self.next_branch: Step | None = None  # the elseif() or else() that follows
        self.templates: list[Template] | None = None  # most commands never run
        self.constants: list[str] | None = None  # the arguments, if none has a reference

    def prepare(self) -> list[Template]:
        self.templates = [_template(argument, self.file) for argument in self.command.arguments]
        if all(template.constants is not None for template in self.templates):
            self.constants = [text for each in self.templates for text in each.constants or ()]
        return self.templates


class Programs:
    """Reads each file and directory of a tree once, for any number of runs."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.kind = cache(tree.kind)
        self.entries = cache(tree.entries)
        self._by_file: dict[str, list[Step] | Problem] = {}
        self.unread: list[Problem] = []  # the files that exist, and could not be read or parsed

    def load(self, file: str) -> list[Step] | Problem:
        if file not in self._by_file:
            try:
                self._by_file[file] = self.compile(self.tree.text(file), file)
            except Unreadable as error:
                self._by_file[file] = Problem(file, 1, str(error))
            if isinstance(problem := self._by_file[file], Problem) and self.tree.has_entry(file):
                self.unread.append(problem)
        return self._by_file[file]

    def forget(self, directory: str) -> None:
        for file in [file for file in self._by_file if file.startswith(f"{directory}/")]:
            del self._by_file[file]

    def compile(self, text: str, file: str) -> list[Step] | Problem:
        try:
            return _nested(_parsed(text), file)
        except CMakeSyntaxError as error:
            return Problem(file, error.line, str(error))


@lru_cache(maxsize=2048)
def _parsed(text: str) -> list[Placed]:
    """Many files are copies of each other, and most are the same in two revisions."""
    return in_blocks(parse(without_marks(text)))


def _nested(placed: Sequence[Placed], file: str) -> list[Step]:
    top: list[Step] = []
    steps: dict[Command, Step] = {}
    for command, blocks in placed:
        step = steps[command] = Step(command, file)
        if not blocks:
            top.append(step)
        elif command.name in FURTHER_BRANCHES:
            steps[blocks[-1].branch].next_branch = step
        else:
            steps[blocks[-1].branch].body.append(step)
    return top


def every_step(steps: Sequence[Step]) -> list[Step]:
    """These steps, and all in their blocks and branches."""
    found = list(steps)
    for step in found:  # The list grows on the way.
        found += step.body
        if step.next_branch:
            found.append(step.next_branch)
    return found


def conditions_at(steps: Sequence[Step], line: int) -> list[Command]:
    """The if() and elseif() that are tested on the way to the command in a line."""
    conditions = []
    while earlier := [step for step in steps if step.line <= line]:
        branch = earlier[-1]
        while branch.next_branch and branch.next_branch.line <= line:
            conditions.append(branch.command)
            branch = branch.next_branch
        if branch.name in ("if", "elseif"):
            conditions.append(branch.command)
        steps = branch.body
    return conditions


def _template(argument: Argument, file: str) -> Template:
    text = argument.text
    is_quoted = argument.kind in ("quoted", "bracket")
    if argument.kind != "bracket" and ("$" in text or "\\" in text):
        return _with_references(text, is_quoted)
    value = literal(text, file, argument.line, argument.start)
    if is_quoted or ";" not in text:
        return Template(is_quoted, [value])
    return Template(is_quoted, list(filter(None, elements(value))))


@lru_cache(maxsize=8192)  # Most of them occur in many files.
def _with_references(text: str, is_quoted: bool) -> Template:
    return Template(is_quoted, None, parts_of(text))


def parts_of(text: str) -> Parts:
    parts: list[str | Reference] = []
    open_references: list[tuple[str, list[str | Reference]]] = []
    for piece in filter(None, _SYNTAX.split(text)):
        if piece in ("${", "$ENV{", "$CACHE{"):
            open_references.append((piece, parts))
            parts = []
        elif piece == "}" and open_references:
            name = parts[0] if len(parts) == 1 and isinstance(parts[0], str) else tuple(parts)
            opening, parts = open_references.pop()
            parts.append(Reference(opening[1:-1], name))
        elif piece.startswith("\\"):
            parts.append(_ESCAPES.get(piece, piece[1:]))
        else:
            parts.append(piece)
    return (text,) if open_references else tuple(parts)
