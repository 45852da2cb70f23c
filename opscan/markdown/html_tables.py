"""From an HTML table to its rows."""

from html import unescape
from html.parser import HTMLParser
from itertools import accumulate

from opscan.markdown.blocks import Row, Span, Table, Words

_CELLS = ("td", "th")
_BREAKS = ("br", "p", "li", "ul", "div")
_WIDEST_CELL = 64  # columns


def read_table(text: str, start: int) -> Table:
    """The table whose opening tag is at an offset.

    It has no rows if it is never closed, or if it holds another table.
    """
    closing = text.find("</table", start)
    if closing < 0:
        return Table([], start, len(text))
    parser = _TableParser(text[start:closing], start)
    try:
        rows = parser.rows()
    except AssertionError:  # how the parser refuses a malformed declaration
        rows = []
    return Table(rows, start, closing)


class _TableParser(HTMLParser):
    def __init__(self, source: str, start: int) -> None:
        # With this, each piece of text is as long as its source.
        super().__init__(convert_charrefs=False)
        self._source = source
        lengths = (len(line) + 1 for line in source.split("\n"))
        self._line_starts = list(accumulate(lengths, initial=start))
        self._tables = 0
        self._rows: list[Row] = []
        self._row_start: int | None = None
        self._cells: list[Span] = []
        self._words = Words()
        self._cell_size: tuple[int, int] | None = None  # the rows and columns of the open cell
        self._from_above: dict[int, tuple[Span, int]] = {}  # by column, with the last row it fills

    def rows(self) -> list[Row]:
        self.feed(self._source)
        self.close()
        self._close_row(self._offset())
        return self._rows if self._tables == 1 else []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _CELLS:
            self._close_cell()
            if self._row_start is None:
                self._row_start = self._offset()
            given = dict(attrs)
            self._cell_size = _count(given.get("rowspan")), _count(given.get("colspan"))
        elif tag == "tr":
            self._close_row(self._offset())
            self._row_start = self._offset()
        elif tag == "table":
            self._tables += 1
        elif tag in _BREAKS:
            self._words.break_line()

    def handle_endtag(self, tag: str) -> None:
        if tag in _CELLS:
            self._close_cell()
        elif tag == "tr":
            self._close_row(self._offset() + len("</tr>"))
        elif tag in _BREAKS:
            self._words.break_line()

    def handle_data(self, data: str) -> None:
        if self._cell_size:
            start = self._offset()
            self._words.add(unescape(data), start, start + len(data))

    def handle_entityref(self, name: str) -> None:
        self.handle_data(f"&{name};")

    def handle_charref(self, name: str) -> None:
        self.handle_data(f"&#{name};")

    def _close_cell(self) -> None:
        if self._cell_size is None:
            return
        rows, columns = self._cell_size
        self._cell_size = None
        cell = self._words.take(self._offset())
        self._take_cells_from_above()
        for _ in range(min(columns, _WIDEST_CELL)):
            if rows > 1:
                self._from_above[len(self._cells)] = cell, len(self._rows) + rows - 1
            self._cells.append(cell)

    def _take_cells_from_above(self) -> None:
        while (above := self._from_above.get(len(self._cells))) and above[1] >= len(self._rows):
            self._cells.append(above[0])

    def _close_row(self, end: int) -> None:
        self._close_cell()
        if self._row_start is not None:
            self._take_cells_from_above()
            self._rows.append(Row(tuple(self._cells), self._row_start, end))
        self._row_start, self._cells = None, []

    def _offset(self) -> int:
        line, column = self.getpos()
        return self._line_starts[line - 1] + column


def _count(written: str | None) -> int:
    if written and written.isdecimal() and len(written) < 5:
        return max(int(written), 1)
    return 1
