"""Tables on a terminal.

Every cell is a Text, so that nothing from a repository is read as markup.
"""

from collections.abc import Iterable, Sequence
from typing import TextIO

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from opscan.report.plain import printable


def text_of(content: str, style: str = "") -> Text:
    return Text(printable(content), style)


def show_table(stream: TextIO, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for title in header:
        table.add_column(text_of(title), overflow="fold")
    for row in rows:
        table.add_row(*map(text_of, row))
    Console(file=stream).print(table)
