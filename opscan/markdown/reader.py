"""From Markdown to its blocks. Indented code and HTML outside tables are left out."""

import re
from collections.abc import Iterator
from typing import Any

import pyromark

from opscan.markdown.blocks import Aside, Block, Heading, Paragraph, Row, Span, Table, Words

_TABLE_OR_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)|(?P<table><table\b)", re.DOTALL | re.IGNORECASE)
_ENDS_WORDS = {"Paragraph", "Heading", "Item", "List", "Table", "CodeBlock", "HtmlBlock"}


def read_blocks(text: str) -> Iterator[Block]:
    """The blocks in order. Each is parsed when it is asked for."""
    return _Reader(text).blocks()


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

    def blocks(self) -> Iterator[Block]:
        events: Any = pyromark.events_with_range(self._text, options=pyromark.Options.ENABLE_TABLES)
        for event, place in events:
            kind, content = _named(event)
            start, end = self._offset(place["start"]), self._offset(place["end"])
            if kind in ("Start", "End"):
                yield from self._at_border(kind == "Start", *_named(content), start, end)
            elif start < self._read_up_to or self._in_code:
                continue
            elif kind in ("Text", "Code"):
                self._words.add(content, start, end)
            elif kind == "InlineHtml":
                if content.lower().startswith(("<br", "</br")):
                    self._words.break_line()
                yield from self._html(start, end)
            elif kind in ("SoftBreak", "HardBreak"):
                self._words.break_line()

    def _at_border(
        self, opens: bool, tag: str, detail: Any, start: int, end: int
    ) -> Iterator[Block]:
        if tag == "Heading" and not opens:
            if (words := self._words.take(start)).text:
                yield Heading(words, level=int(detail.removeprefix("H")))
        elif tag in _ENDS_WORDS and (words := self._words.take(start)).text:
            yield Paragraph(words, self._depth)

        if tag == "List":
            self._depth += 1 if opens else -1
        elif tag == "CodeBlock":
            self._in_code = opens
            if opens and detail != "Indented":
                yield Aside(start, end)
        elif tag == "HtmlBlock" and opens:
            yield from self._html(start, end)
        elif tag == "TableCell" and not opens:
            self._cells.append(self._words.take(start))
        elif tag in ("TableHead", "TableRow") and not opens:
            self._rows.append(Row(tuple(self._cells), start, end))
            self._cells = []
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
    if isinstance(value, str):
        return value, None
    ((name, details),) = value.items()
    return name, details
