"""The functions and macros that a build defines."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from opscan.builds.files import BuildFiles, Mention
from opscan.cmake import CMakeSyntaxError, Command, parse

_HEAD = re.compile(r"^[ \t]*(?:macro|function)[ \t]*\(\s*\w+", re.IGNORECASE | re.MULTILINE)
_HEAD_OR_END = re.compile(
    r"^[ \t]*(end)?(?:macro|function)[ \t]*\([^()]*\)", re.IGNORECASE | re.MULTILINE
)


class Macro(NamedTuple):
    """A function() or macro(), with the commands that open and close it."""

    name: str
    file: str
    line: int
    commands: Sequence[Command]

    def mentions(self, pattern: re.Pattern[str]) -> Command | None:
        """The first command with an argument that matches."""
        for command in self.commands:
            if any(pattern.search(argument.text) for argument in command.arguments):
                return command
        return None


class Macros:
    """A build's files are long, so only the definitions that are asked for are parsed."""

    def __init__(self, files: BuildFiles) -> None:
        self._files = files
        self._parsed: dict[str, list[Macro]] = {}

    @property
    def names(self) -> list[str]:
        return list(self._heads)

    def named(self, name: str) -> list[Macro]:
        """A name has several definitions where the build chooses between files."""
        if name not in self._parsed:
            heads = self._heads.get(name, [])
            self._parsed[name] = [
                Macro(name, head.file, head.line, self._commands_at(head)) for head in heads
            ]
        return self._parsed[name]

    def with_helpers(self, macro: Macro) -> list[Macro]:
        """The macro, and all those that it calls, directly or not."""
        found = {macro.name: macro}
        waiting = [macro]
        while waiting:
            for helper in self._called_by(waiting.pop()):
                if helper.name not in found:
                    found[helper.name] = helper
                    waiting.append(helper)
        return list(found.values())

    def _called_by(self, macro: Macro) -> Iterator[Macro]:
        for name in dict.fromkeys(command.name for command in macro.commands):
            if helpers := self.named(name):
                yield min(helpers, key=lambda helper: helper.file != macro.file)

    @cached_property
    def _heads(self) -> dict[str, list[Mention]]:
        heads: dict[str, list[Mention]] = {}
        for mention in self._files.mentions(_HEAD):
            name = mention.text.partition("(")[2].strip().lower()
            heads.setdefault(name, []).append(mention)
        return heads

    def _commands_at(self, head: Mention) -> list[Command]:
        code = self._files.code(head.file)
        depth = 0
        for mark in _HEAD_OR_END.finditer(code, head.start):
            depth += -1 if mark[1] else 1
            if depth == 0:
                try:
                    # The empty lines keep the line numbers as they are in the file.
                    return parse("\n" * (head.line - 1) + code[head.start : mark.end()])
                except CMakeSyntaxError:
                    break
        # A definition need not begin and end on lines of its own.
        commands = self._files.commands(head.file)
        starts = [index for index, command in enumerate(commands) if command.line == head.line]
        return block_at(commands, starts[0]) if starts else []


def block_at(commands: Sequence[Command], start: int) -> list[Command]:
    """The block that opens at `start`, with the commands that open and close it."""
    opening = commands[start].name
    depth = 0
    for index in range(start, len(commands)):
        if commands[index].name == opening:
            depth += 1
        elif commands[index].name == "end" + opening:
            depth -= 1
        if depth == 0:
            return list(commands[start : index + 1])
    return list(commands[start:])
