"""Reads the tokens of a CMake file as commands and their arguments."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from opscan.cmake.lexer import Token, tokens

_COMMAND_START = re.compile(r"[A-Za-z_]\w*[ \t]*\(", re.ASCII)
_BAD_TOKENS = {
    "unclosed": "this quote or bracket is never closed",
    "unclosed_comment": "this comment is never closed",
    "stray": "this backslash escapes nothing; a command may span lines without one",
}

Argument = Token  # of the kind "unquoted", "quoted", "bracket" or "paren"


class CMakeSyntaxError(Exception):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


class Command(NamedTuple):
    name: str  # in lower case
    arguments: tuple[Argument, ...]
    line: int


def parse(text: str) -> list[Command]:
    parsed = []
    remaining = tokens(text)
    for token in remaining:
        if token.kind in _BAD_TOKENS:
            raise CMakeSyntaxError(token.line, _BAD_TOKENS[token.kind])
        if token.kind != "unquoted" or not _COMMAND_START.match(text, token.start):
            raise CMakeSyntaxError(token.line, f"expected a command, but found {token.text[:20]!r}")
        next(remaining)  # the opening parenthesis
        parsed.append(Command(token.text.lower(), _arguments(token, remaining), token.line))
    return parsed


def _arguments(name: Token, remaining: Iterator[Token]) -> tuple[Argument, ...]:
    """Takes the tokens up to the parenthesis that closes the command."""
    arguments: list[Argument] = []
    depth = 1
    for token in remaining:
        if token.kind == "paren":
            depth += 1 if token.text == "(" else -1
            if depth == 0:
                return tuple(arguments)
        elif token.kind in _BAD_TOKENS:
            raise CMakeSyntaxError(token.line, _BAD_TOKENS[token.kind])
        arguments.append(token)
    raise CMakeSyntaxError(name.line, f"this {name.text}( is never closed")


def commands(parsed: Iterable[Command], *names: str) -> Iterator[Command]:
    """The commands that have one of these names."""
    return (command for command in parsed if command.name in names)
