"""Matches brackets, in a stream of tokens or in code that has no comments."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from opscan.cpp.text.literals import LITERAL

_OPENING_OF = {")": "(", "}": "{", ">": "<"}
# If each alternative starts with one certain character, the search skips ahead to those.
# That is much quicker.
_MARK = re.compile(rf"{LITERAL}|\(|\)|\{{|\}}|;")


class Unbalanced(Exception):
    """A bracket on this row of the code has no partner."""

    def __init__(self, row: int, message: str) -> None:
        super().__init__(message)
        self.row = row


class Bracket(NamedTuple):
    symbol: str
    position: int


class OpenBrackets:
    """The brackets that are open after the tokens seen so far."""

    def __init__(self, kinds: str = "({") -> None:
        self._kinds = frozenset(kinds)
        self._opened: list[Bracket] = []
        self.depth = 0

    def see(self, token: str, position: int = 0) -> Bracket | None:
        """Take the next token.

        If it closes a bracket, return that bracket, of whatever kind it is.
        """
        if token in self._kinds:
            self._opened.append(Bracket(token, position))
            self.depth += 1
        elif self.depth and _OPENING_OF.get(token) in self._kinds:
            self.depth -= 1
            return self._opened.pop()
        return None


class Mark(NamedTuple):
    """A round bracket, a brace or a semicolon."""

    symbol: str
    position: int
    depth: int  # how many brackets are open after it
    opening: Bracket | None  # the bracket that it closes

    @property
    def end(self) -> int:
        return self.position + 1

    @property
    def is_stray(self) -> bool:
        """Whether it is a closing bracket that has nothing to close, or closes the wrong kind."""
        if self.symbol not in _OPENING_OF:
            return False
        return self.opening is None or self.opening.symbol != _OPENING_OF[self.symbol]


def marks(code: str, start: int = 0, end: int | None = None) -> Iterator[Mark]:
    """Yield the marks outside literals. Only the brackets from `start` on are counted."""
    brackets = OpenBrackets()
    for match in _MARK.finditer(code, start, len(code) if end is None else end):
        symbol, position = match[0], match.start()
        if symbol[0] not in "\"'":
            opening = brackets.see(symbol, position)
            yield Mark(symbol, position, brackets.depth, opening)


def closing_bracket(code: str, opening: int, end: int | None = None) -> int | None:
    """Return the offset of the partner of the bracket at `opening`.

    Return None if it has none before `end`.
    """
    for mark in marks(code, opening, end):
        if mark.is_stray:
            return None
        if mark.depth == 0:
            return mark.position
    return None


def is_balanced(code: str) -> bool:
    depth = 0
    for mark in marks(code):
        if mark.is_stray:
            return False
        depth = mark.depth
    return depth == 0
