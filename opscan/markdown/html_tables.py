"""From an HTML table to its rows.

Python's own HTML parser is three times slower, and nearly every README has such a table.
"""

import re
from html import unescape

from opscan.markdown.blocks import Row, Span, Table, Words

_TAG_OR_COMMENT = re.compile(
    r"""
    < (?P<tag> /? [a-zA-Z]\w* ) \b
      (?P<attributes> [^<>"]* (?: "[^"<]*" [^<>"]* )* | [^<>]* )  # A quote may be left open.
    >
    | <!-- .*? (?: --> | \Z )
    """,
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_CLOSING = re.compile("</table", re.IGNORECASE)
_SPAN = re.compile(r"""(?<![\w-])(row|col)span\s*=\s*["']?0*([1-9]\d{0,3})\b""")
_BREAKS = ("br", "p", "li", "ul", "div")
_WIDEST_CELL = 64  # columns


def read_table(text: str, start: int) -> Table:
    """The table whose opening tag is at an offset.

    It has no rows if it is never closed, or if it holds another table.
    """
    closing = _CLOSING.search(text, start)
    if closing is None:
        return Table([], start, len(text))
    return Table(_TableReader().rows(text, start, closing.start()), start, closing.start())


class _TableReader:
    def __init__(self) -> None:
        self._tables = 0
        self._rows: list[Row] = []
        self._row_start: int | None = None
        self._cells: list[Span] = []
        self._words = Words()
        self._cell_size: tuple[int, int] | None = None  # the rows and columns of the open cell
        self._from_above: dict[int, tuple[Span, int]] = {}  # by column, with the last row it fills

    def rows(self, text: str, start: int, end: int) -> list[Row]:
        for markup in _TAG_OR_COMMENT.finditer(text, start, end):
            if self._cell_size:
                self._words.add(unescape(text[start : markup.start()]), start, markup.start())
            start = markup.end()
            if tag := markup["tag"]:
                self._at_tag(tag.lower(), markup)
        if self._cell_size:
            self._words.add(unescape(text[start:end]), start, end)
        self._close_row(end)
        return self._rows if self._tables == 1 else []

    def _at_tag(self, tag: str, markup: re.Match[str]) -> None:
        if tag in ("td", "th"):
            self._close_cell(markup.start())
            if self._row_start is None:
                self._row_start = markup.start()
            self._cell_size = _size(markup["attributes"])
        elif tag in ("/td", "/th"):
            self._close_cell(markup.start())
        elif tag == "tr":
            self._close_row(markup.start())
            self._row_start = markup.start()
        elif tag == "/tr":
            self._close_row(markup.end())
        elif tag == "table":
            self._tables += 1
        elif tag.removeprefix("/") in _BREAKS:
            self._words.break_line()

    def _close_cell(self, end: int) -> None:
        if self._cell_size is None:
            return
        rows, columns = self._cell_size
        self._cell_size = None
        cell = self._words.take(end)
        self._take_cells_from_above()
        for _ in range(min(columns, _WIDEST_CELL)):
            if rows > 1:
                self._from_above[len(self._cells)] = cell, len(self._rows) + rows - 1
            self._cells.append(cell)

    def _take_cells_from_above(self) -> None:
        while (above := self._from_above.get(len(self._cells))) and above[1] >= len(self._rows):
            self._cells.append(above[0])

    def _close_row(self, end: int) -> None:
        self._close_cell(end)
        if self._row_start is not None:
            self._take_cells_from_above()
            self._rows.append(Row(tuple(self._cells), self._row_start, end))
        self._row_start, self._cells = None, []


def _size(attributes: str) -> tuple[int, int]:
    """How many rows and columns a cell fills."""
    if not attributes:
        return 1, 1
    spans = dict(_SPAN.findall(attributes.lower()))
    return int(spans.get("row", 1)), int(spans.get("col", 1))
