"""The syntax of a CMake file: commands and their arguments, with places."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_SPACE = r"(?:\s+|#\[(?P<c>=*)\[(?s:.*?)\](?P=c)\]|#(?!\[=*\[)[^\n]*)*"
_SKIP = re.compile(_SPACE)
_COMMAND = re.compile(r"([A-Za-z_]\w*)[ \t]*\(")
_ARGUMENT = re.compile(
    r'(?P<paren>[()])|"(?P<quoted>[^"\\]*(?:\\(?s:.)[^"\\]*)*)"'
    r"|\[(?P<level>=*)\[(?:\r?\n)?(?P<bracket>(?s:.*?))\](?P=level)\]"
    r'|(?!\[=*\[)(?P<unquoted>(?:[^\s()#"\\]|\\.)(?:[^\s()#"\\]+|\\.|"[^"\n()#]*")*)'
)


class CMakeSyntaxError(Exception):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


class Argument(NamedTuple):
    text: str  # without its quotes or brackets
    kind: str  # "unquoted", "quoted", "bracket" or "paren"
    line: int
    start: int  # of the text, in the file


class Command(NamedTuple):
    name: str  # in lower case
    arguments: tuple[Argument, ...]
    line: int


def parse(text: str) -> list[Command]:
    parsed = []
    position, line, counted = 0, 1, 0

    def skip() -> None:
        nonlocal position, line, counted
        skipped = _SKIP.match(text, position)
        position = skipped.end() if skipped else position
        line, counted = line + text.count("\n", counted, position), position

    skip()
    while position < len(text):
        head = _COMMAND.match(text, position)
        if head is None:
            raise CMakeSyntaxError(line, f"expected a command, but found {text[position : position + 20].split()[0]!r}")
        first_line, position, depth = line, head.end(), 1
        arguments = []
        while True:
            skip()
            match = _ARGUMENT.match(text, position)
            if match is None:
                unclosed = f"{head[1]}(" if position == len(text) else "quote or bracket"
                raise CMakeSyntaxError(
                    first_line if position == len(text) else line, f"this {unclosed} is never closed"
                )
            position, kind = match.end(), match.lastgroup or ""
            depth += {"(": 1, ")": -1}.get(match[0], 0)
            if not depth:
                break
            arguments.append(Argument(match[kind], kind, line, match.start(kind)))
        parsed.append(Command(head[1].lower(), tuple(arguments), first_line))
        skip()
    return parsed


def commands(parsed: Iterable[Command], *names: str) -> Iterator[Command]:
    return (each for each in parsed if each.name in names)
