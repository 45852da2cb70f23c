"""The parts of a document as plain text. All places are offsets into the document's source."""

from typing import NamedTuple


class Span(NamedTuple):
    """Words without their markup. The places are those of the first and the last word."""

    text: str
    start: int
    end: int


class Heading(NamedTuple):
    words: Span
    level: int


class Paragraph(NamedTuple):
    words: Span
    depth: int  # how many lists it is in


class Row(NamedTuple):
    cells: tuple[Span, ...]  # a cell that spans rows or columns is in each of them
    start: int
    end: int


class Table(NamedTuple):
    rows: list[Row]  # with the head; empty if the table cannot be read
    start: int
    end: int


class Aside(NamedTuple):
    """A comment or fenced code. What it holds is not a statement of the document."""

    start: int
    end: int


Block = Heading | Paragraph | Table | Aside


class Words:
    """Collects the pieces of one span."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._start: int | None = None
        self._end = 0

    def add(self, text: str, start: int, end: int) -> None:
        self._pieces.append(text)
        if text.strip():
            if self._start is None:
                self._start = min(start + len(text) - len(text.lstrip()), end)
            self._end = max(end - len(text) + len(text.rstrip()), start)

    def break_line(self) -> None:
        self._pieces.append("\n")

    def take(self, place_if_empty: int) -> Span:
        span = Span("", place_if_empty, place_if_empty)
        if self._start is not None:
            span = Span("".join(self._pieces).strip(), self._start, self._end)
        self._pieces, self._start = [], None
        return span


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def is_unicode(text: str) -> bool:
    """A tree's text passes on each byte that is not UTF-8 as half a surrogate pair."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True
