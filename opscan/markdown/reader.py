"""From Markdown to its blocks. Indented code and HTML outside tables are left out."""

import re
from collections.abc import Iterator
from typing import Any

import pyromark

from opscan.markdown.blocks import Aside, Block, Heading, Paragraph, Row, Span, Table, Words

_TABLE_OR_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)|(?P<table><table\b)", re.DOTALL | re.IGNORECASE)
_ENDS_WORDS = {"Paragraph", "Heading", "Item", "List", "Table", "CodeBlock", "HtmlBlock"}
_PARTS_OF_TABLE = {"TableHead", "TableRow", "TableCell"}


def read_blocks(text: str, start: int = 0) -> Iterator[Block]:
    """The blocks in order. Each is parsed when it is asked for.

    What ends before the offset `start` is passed over.
    """
    return _Reader(text).blocks(len(text[:start].encode(errors="replace")))


class _Reader:
    def __init__(self, text: str) -> None:
        # The parser takes only valid Unicode. Anything else becomes `?`, so no offset moves.
        self._bytes = text.encode(errors="replace")
        self._text = self._bytes.decode()
        self._byte = self._character = 0  # the last place that was converted
        self._words = Words()
        self._cells: list[Span] = []
        self._rows: list[Row] = []
        self._depth = 0
        self._in_code = False
        self._read_up_to = 0  # the end of the last HTML table

    def blocks(self, first_byte: int) -> Iterator[Block]:
        events: Any = pyromark.events_with_range(self._text, options=pyromark.Options.ENABLE_TABLES)
        for event, place in events:
            if place["end"] < first_byte:
                continue
            kind, content = _named(event)
            if kind in ("Start", "End"):
                tag, detail = _named(content)
                if tag in _ENDS_WORDS:
                    yield from self._at_border(kind == "Start", tag, detail, *self._span(place))
                elif kind == "End" and tag in _PARTS_OF_TABLE:
                    self._end_part_of_table(tag, place)
            elif kind == "Html" or self._in_code:
                continue
            elif kind in ("SoftBreak", "HardBreak"):
                self._words.break_line()
            elif kind in ("Text", "Code"):
                start, end = self._span(place)
                if start >= self._read_up_to:
                    self._words.add(content, start, end)
            elif kind == "InlineHtml":
                if content.lower().startswith(("<br", "</br")):
                    self._words.break_line()
                elif _TABLE_OR_COMMENT.match(content):
                    yield from self._html(*self._span(place))

    def _end_part_of_table(self, tag: str, place: dict[str, int]) -> None:
        if tag == "TableCell":
            self._cells.append(self._words.take(self._offset(place["start"])))
        else:
            self._rows.append(Row(tuple(self._cells), *self._span(place)))
            self._cells = []

    def _at_border(
        self, opens: bool, tag: str, detail: Any, start: int, end: int
    ) -> Iterator[Block]:
        if tag == "Heading" and not opens:
            if (words := self._words.take(start)).text:
                yield Heading(words, level=int(detail.removeprefix("H")))
        elif (words := self._words.take(start)).text:
            yield Paragraph(words, self._depth)

        if tag == "List":
            self._depth += 1 if opens else -1
        elif tag == "CodeBlock":
            self._in_code = opens
            if opens and detail != "Indented":
                yield Aside(start, end)
        elif tag == "HtmlBlock" and opens:
            yield from self._html(start, end)
        elif tag == "Table" and not opens:
            yield Table(self._rows, start, end)
            self._rows = []

    def _html(self, start: int, end: int) -> Iterator[Block]:
        """Markdown ends HTML at an empty line, but a table goes on up to its closing tag."""
        while (start := max(start, self._read_up_to)) < end:
            found = _TABLE_OR_COMMENT.search(self._text, start, end)
            if found is None:
                return
            start = found.end()
            if found["table"]:
                from opscan.markdown.html_tables import read_table

                table = read_table(self._text, found.start())
                self._read_up_to = table.end
                yield table
            else:
                yield Aside(*found.span())

    def _span(self, place: dict[str, int]) -> tuple[int, int]:
        return self._offset(place["start"]), self._offset(place["end"])

    def _offset(self, byte: int) -> int:
        """The parser counts bytes. Its places lie close together, so count from the last one."""
        if byte >= self._byte:
            self._character += len(self._bytes[self._byte : byte].decode())
        else:
            self._character -= len(self._bytes[byte : self._byte].decode())
        self._byte = byte
        return self._character


def _named(value: Any) -> tuple[str, Any]:
    """The parser gives a name, or a dictionary from one name to its details."""
    if type(value) is str:
        return value, None
    named: tuple[str, Any] = value.popitem()
    return named
