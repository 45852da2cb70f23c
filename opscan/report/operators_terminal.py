"""`opscan list` on a terminal: a grid of operators and SoCs, in which no name is ever cut."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple, TextIO

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from opscan.lookup.states import Row, State, StateTable
from opscan.report.plain import counted, printable
from opscan.report.socs import by_arch
from opscan.report.states import MEANINGS
from opscan.report.terminal import text_of
from opscan.socs import SocTable
from opscan.tree.paths import parent


class _Mark(NamedTuple):
    sign: str
    style: str
    meaning: str


_BY_NAME = _Mark("●", "green", "by SoC name")
_BY_ARCH = _Mark("◆", "cyan", "by arch")
_CONDITIONAL = _Mark("○", "yellow", "only under an #if that the build decides")
_DECLARED = _Mark("■", "blue", "from opscan.toml or from the build")
_BY_STATE = {
    State.LEFT_OUT: _Mark("✗", "red", MEANINGS[State.LEFT_OUT]),
    State.DOCUMENTED: _Mark("d", "magenta", MEANINGS[State.DOCUMENTED]),
    State.UNDECIDED: _Mark("?", "red", MEANINGS[State.UNDECIDED]),
}
_NO = _Mark("·", "dim", "")
_LEGEND = (_BY_NAME, _BY_ARCH, _CONDITIONAL, _DECLARED, *_BY_STATE.values())
_INDENT = "  "
_WORD = re.compile(r"[^_/]*[_/]|[^_/]+")  # with the sign that ends it


def show_operators(stream: TextIO, states: StateTable, table: SocTable) -> None:
    console = Console(file=stream)
    grid = _Grid(states.rows, by_arch(states.socs, table), console.width)
    console.print(Text("\n").join(grid.lines()), soft_wrap=True)


class _Grid:
    """Where the SoCs' names do not fit side by side, each gets a line of its own.

    That line points at its column.
    """

    def __init__(self, rows: Sequence[Row], socs: Sequence[str], width: int) -> None:
        self._rows = sorted(rows, key=lambda row: (_category(row), row.operator.name))
        operators = [row.operator for row in rows]
        self._socs = socs
        self._width = width
        self._titles = [printable(soc.removeprefix("ascend") or soc) for soc in socs]
        self._counts = [str(sum(soc in operator.socs for operator in operators)) for soc in socs]
        self._total = counted(len(operators), "operator")
        labels = [self._total, *(_INDENT + printable(operator.name) for operator in operators)]
        longest = max(map(cell_len, labels))
        self._columns = [
            max(map(cell_len, cells)) for cells in zip(self._titles, self._counts, strict=True)
        ]
        self._is_narrow = longest + self._width_of_marks > width
        if self._is_narrow:
            self._columns = [1] * len(socs)
            longest = max([longest, *(cell_len(label) + 1 for label in self._pointer_labels())])
        self._label_width = max(min(longest, width - self._width_of_marks), 0)

    @property
    def _width_of_marks(self) -> int:
        return sum(self._columns) + len(self._columns)

    def lines(self) -> Iterator[Text]:
        if self._is_narrow:
            yield from self._pointers()
        else:
            yield self._row("", [Text(title, "bold") for title in self._titles])
        used: set[_Mark] = set()
        for category, rows in groupby(self._rows, _category):
            if category != ".":
                yield from (text_of(line, "bold") for line in self._wrapped(category + "/", ""))
            for row in rows:
                marks = [_mark(row, soc) for soc in self._socs]
                used.update(marks)
                signs = [Text(mark.sign, mark.style) for mark in marks]
                yield from self._operator_rows(row.operator.name, signs)
        counts = [] if self._is_narrow else [Text(count) for count in self._counts]
        yield self._row(self._total, counts)
        yield from self._legend(used)

    def _pointer_labels(self) -> list[str]:
        return [
            f"{title} ({count})" for title, count in zip(self._titles, self._counts, strict=True)
        ]

    def _pointers(self) -> Iterator[Text]:
        labels = self._pointer_labels()
        for column in reversed(range(len(labels))):
            length = self._label_width + 2 * column - cell_len(labels[column])
            line = " " + "─" * length + "┐" + " │" * (len(labels) - column - 1)
            yield Text.assemble((labels[column], "bold"), (line, "dim"))

    def _operator_rows(self, name: str, marks: Sequence[Text]) -> Iterator[Text]:
        """A name that would reach into the columns stands on the line above its marks."""
        *above, last = self._wrapped(name, _INDENT)
        if cell_len(last) > self._label_width:
            above, last = [*above, last], _INDENT * 2 + "↳"
        yield from map(Text, above)
        yield self._row(last, marks)

    def _wrapped(self, name: str, indent: str) -> list[str]:
        """Only a name that is wider than the terminal is broken, and only between words."""
        lines = [indent]
        for word in _WORD.findall(printable(name)):
            if lines[-1].strip() and cell_len(lines[-1] + word) > self._width:
                lines.append(indent + _INDENT)
            lines[-1] += word
        return lines

    def _row(self, label: str, cells: Sequence[Text]) -> Text:
        row = Text(label + " " * (self._label_width - cell_len(label)))
        for cell, width in zip(cells, self._columns, strict=False):
            cell.align("center", width)
            row.append(" ").append(cell)
        row.rstrip()
        return row

    def _legend(self, used: set[_Mark]) -> Iterator[Text]:
        entries = [
            Text.assemble((mark.sign, mark.style), f" {mark.meaning}")
            for mark in _LEGEND
            if mark in used
        ]
        one_line = Text("   ").join(entries)
        yield from [one_line] if one_line.cell_len <= self._width else entries


def _category(row: Row) -> str:
    operator = row.operator
    return row.root.path(operator.directory if operator.is_flat else parent(operator.path))


def _mark(row: Row, soc: str) -> _Mark:
    state = row.on(soc).state
    if state not in (State.BUILT, State.REGISTERED):
        return _BY_STATE.get(state, _NO)
    registrations = [each for each in row.operator.registrations if each.soc == soc]
    if not registrations:
        return _DECLARED
    if all(registration.condition for registration in registrations):
        return _CONDITIONAL
    return _BY_ARCH if registrations[-1].arch else _BY_NAME
