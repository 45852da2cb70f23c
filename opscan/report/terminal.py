"""Tables and colour. Every cell is a Text, so that nothing from a repository is read as markup."""

from collections.abc import Iterable, Sequence
from typing import TextIO

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from opscan.repo.operator import Operator
from opscan.report import operators as listing
from opscan.report.plain import printable
from opscan.report.socs import by_arch
from opscan.socs import SocTable

_MARKS = {
    listing.BY_NAME: ("●", "green", "by SoC name"),
    listing.BY_ARCH: ("◆", "cyan", "by arch"),
    listing.CONDITIONAL: ("○", "yellow", "under an open condition"),
    listing.UNDECIDED: ("?", "red", "undecided"),
}


def _text(content: str, style: str = "") -> Text:
    return Text(printable(content), style)


def show_table(stream: TextIO, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for title in header:
        table.add_column(_text(title), overflow="fold")
    for row in rows:
        table.add_row(*map(_text, row))
    Console(file=stream).print(table)


def show_operators(stream: TextIO, operators: Sequence[Operator], socs: SocTable) -> None:
    console = Console(file=stream)
    columns = by_arch(listing.socs_of(operators), socs)
    titles = [soc.removeprefix("ascend") or soc for soc in columns]
    table = Table(box=box.SIMPLE, show_edge=False, show_footer=True, padding=(0, 0, 0, 1), pad_edge=False)
    table.add_column("operator", Text(f"{len(operators)} operators"), overflow="fold")
    for soc, title in zip(columns, titles, strict=True):
        count = Text(str(sum(soc in each.socs for each in operators)))
        table.add_column(_text(title), count, justify="center", no_wrap=True, min_width=len(title))
    used = set()
    for each in operators:
        kinds = [listing.support(each, soc) for soc in columns]
        used.update(kinds)
        label = f"{each.directory}: {each.name}".removeprefix(".: ") if each.is_flat or each.path == "." else each.path
        table.add_row(_text(label), *(Text(*_MARKS[kind][:2]) if kind else Text("·", "dim") for kind in kinds))
    console.print(table)
    legend = (
        Text.assemble((mark, style), f" {meaning}") for kind, (mark, style, meaning) in _MARKS.items() if kind in used
    )
    console.print(Text("   ").join(legend))
