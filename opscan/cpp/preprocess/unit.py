"""A preprocessed translation unit, and the way back from its rows to files and lines.

A row counts from 0 in the text of the unit. A line counts from 1 in a file.
"""

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from opscan.cpp.preprocess.conditions import Condition, Undecided
from opscan.cpp.preprocess.headers import MissingHeader


class Span(NamedTuple):
    """Rows of a unit that are consecutive lines of one file."""

    row: int
    file: str
    line: int
    condition: Condition


_ROW = attrgetter("row")


class Unit:
    def __init__(self) -> None:
        self._pieces: list[str] = []
        self.row_count = 0
        self.spans: list[Span] = []
        self.is_conditional = False  # whether some code stands under an open condition
        self.macro_at: dict[int, str] = {}  # the first macro that was invoked on a row
        self.hints: dict[tuple[str, int], tuple[str, ...]] = {}  # `opscan: socs=`, by file and line
        self.headers: dict[str, None] = {}
        self.missing_headers: list[MissingHeader] = []

    def add_code(
        self, code: str, file: str, line: int, condition: Condition, invoked: Mapping[int, str]
    ) -> None:
        """Append whole lines. `invoked` gives the macros by their row within this code."""
        for row, name in invoked.items():
            self.macro_at[self.row_count + row] = name
        self.spans.append(Span(self.row_count, file, line, condition))
        self.is_conditional |= bool(condition)
        self._pieces.append(code)
        self.row_count += code.count("\n")

    @cached_property
    def text(self) -> str:
        """All the code. Ask for it only when the unit is complete."""
        return "".join(self._pieces)

    @property
    def last_row(self) -> int:
        """The row on which the last stretch of the main file begins."""
        return self.spans[-1].row

    def place(self, row: int) -> tuple[str, int]:
        """Return the file and the line of a row."""
        span = self.spans[self._span_index(row)]
        return span.file, span.line + row - span.row

    def condition(self, row: int) -> Condition:
        if not self.is_conditional:
            return ()
        return self.spans[self._span_index(row)].condition

    def conditions(self, first_row: int, last_row: int) -> Iterator[Condition]:
        spans = self.spans[self._span_index(first_row) : self._span_index(last_row) + 1]
        return (span.condition for span in spans)

    def missing_within(self, first_row: int, last_row: int) -> list[MissingHeader]:
        """Return the headers that the code on these rows includes, and that were not found."""
        return [header for header in self.missing_headers if first_row < header.row <= last_row]

    def require_uniform(self, first_row: int, last_row: int) -> None:
        """Raise `Undecided` unless these rows are compiled all together or not at all."""
        if not self.is_conditional or first_row == last_row:
            return
        first = self.condition(first_row)
        for other in self.conditions(first_row, last_row):
            for term in (*first, *other):
                if term not in first or term not in other:
                    raise Undecided(term)

    def _span_index(self, row: int) -> int:
        return max(bisect_right(self.spans, row, key=_ROW) - 1, 0)
