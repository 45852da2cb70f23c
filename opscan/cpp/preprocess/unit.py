"""A preprocessed translation unit, and the way back from its rows to files and lines."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from opscan.cpp.preprocess.conditions import Condition, Undecided


class Span(NamedTuple):
    """Rows of a unit that are consecutive lines of one file."""

    row: int
    file: str
    line: int
    condition: Condition


class Unit:
    def __init__(self) -> None:
        self.text = ""
        self.spans: list[Span] = []
        self.is_conditional = False  # some code stands under an open condition
        self.macro_at: dict[int, str] = {}
        self.hints: dict[tuple[str, int], tuple[str, ...]] = {}
        self.headers: dict[str, None] = {}
        self.missing_headers: list[tuple[int, str]] = []  # the row that each would precede; never the SDK's

    @property
    def last_row(self) -> int:
        """Where the last stretch of the main file begins."""
        return self.spans[-1].row

    def _index(self, row: int) -> int:
        return max(bisect_right(self.spans, row, key=lambda span: span.row) - 1, 0)

    def place(self, row: int) -> tuple[str, int]:
        span = self.spans[self._index(row)]
        return span.file, span.line + row - span.row

    def condition(self, row: int) -> Condition:
        return self.spans[self._index(row)].condition if self.is_conditional else ()

    def conditions(self, first_row: int, last_row: int) -> Iterator[Condition]:
        return (span.condition for span in self.spans[self._index(first_row) : self._index(last_row) + 1])

    def require_uniform(self, first_row: int, last_row: int) -> None:
        """Go on only if these rows are compiled all together or not at all."""
        if self.is_conditional and first_row != last_row:
            first = self.condition(first_row)
            for other in self.conditions(first_row, last_row):
                for term in (*first, *other):
                    if term not in first or term not in other:
                        raise Undecided(term)
