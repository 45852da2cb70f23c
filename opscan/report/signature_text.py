"""`opscan show` as text. The lines are the same on a terminal, where they also get colour."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from opscan.report import signature_tables as tables
from opscan.report.plain import counted, printable
from opscan.report.signature_tables import Cell, SocGroup, Table
from opscan.report.signatures import Detail, Shown, default_text, flag_groups
from opscan.signature import Signature, Undecided

PIPED_WIDTH = 120
_MOST_ROWS_WITHOUT_SUMMARY = 16
_INDENT = "  "
_GAP = "  "
_ALTERNATIVE = "or "
_ARROW = "→"


class Span(NamedTuple):
    text: str
    style: str = ""  # in rich's words


Line = list[Span]


def as_text(definitions: Iterable[Shown], detail: Detail) -> Iterator[str]:
    for line in _all_lines(definitions, detail, PIPED_WIDTH):
        yield printable("".join(span.text for span in line).rstrip()) + "\n"


def as_coloured_text(definitions: Iterable[Shown], detail: Detail) -> Iterator[str]:
    """For standard output, if that is a terminal.

    Rich's own tables would take seconds for a whole tree.
    """
    from rich.console import Console
    from rich.style import Style

    console = Console()
    has_styles = console.color_system is not None
    for line in _all_lines(definitions, detail, console.width):
        pieces = []
        for span in line:
            text = printable(span.text)
            if has_styles and span.style:
                style = Style.parse(span.style)
                text = (style.without_color if console.no_color else style).render(text)
            pieces.append(text)
        yield "".join(pieces).rstrip() + "\n"


def _all_lines(definitions: Iterable[Shown], detail: Detail, width: int) -> Iterator[Line]:
    for position, shown in enumerate(definitions):
        if position:
            yield from ([], [])
        yield from _Page(detail, width).lines(shown)


class _Page:
    """Lays out one definition."""

    def __init__(self, detail: Detail, width: int) -> None:
        self._detail = detail
        self._width = width
        self._notes: dict[str, None] = {}  # they explain the marks that were used

    def lines(self, shown: Shown) -> Iterator[Line]:
        definition = shown.definition
        yield from self._wrapped(
            [Span(definition.type, "bold"), Span(shown.root.path(shown.operator.path), "dim")],
            "",
            _GAP,
        )
        groups = tables.soc_groups(definition)
        full_tables = [
            tables.full_table(group.signature) if isinstance(group.signature, Signature) else None
            for group in groups
        ]
        if any(self._is_large(table) for table in full_tables if table):
            for group in groups:
                yield from self._summary(shown, group)
        yield from self._attributes(shown)
        if not definition.socs:
            yield [Span(_INDENT + "registers no SoC", "yellow")]
        for group, table in zip(groups, full_tables, strict=True):
            yield []
            yield from self._group(shown, group, table)
        if self._detail.flags:
            yield from self._flags(shown)
        if self._notes:
            yield []
            yield from self._wrapped([Span(note, "dim") for note in self._notes], _INDENT, " ")

    def _is_large(self, table: Table) -> bool:
        if table.combination_count > _MOST_ROWS_WITHOUT_SUMMARY:
            return True
        return table.combination_count > 1 and not self._fits(table)

    def _summary(self, shown: Shown, group: SocGroup) -> Iterator[Line]:
        """The types that each parameter has in any combination."""
        signature = group.signature
        if not isinstance(signature, Signature) or not signature.row_count:
            return
        yield []
        heading = [Span(shown.soc_title(soc), "bold cyan") for soc in group.socs]
        remark = Span("(summary of types)", "dim")
        yield from self._wrapped(heading, _INDENT, ", ", remark)
        types = {}
        for position, parameter in enumerate(signature.parameters):
            arrow = "" if position < len(signature.inputs) else f"{_ARROW} "
            used = parameter.dtypes[: signature.row_count]
            types[arrow + tables.label(parameter)] = list(dict.fromkeys(filter(None, used)))
        yield from self._listings(types)

    def _attributes(self, shown: Shown) -> Iterator[Line]:
        attributes = shown.definition.attributes
        if isinstance(attributes, Undecided):
            yield [Span(_INDENT + "the attributes are undecided", "red")]
            return
        if not attributes:
            return
        yield []
        rows = [("attribute", "type", "default")]
        rows += [
            (attribute.name, attribute.type, default_text(attribute)) for attribute in attributes
        ]
        name_width = max(len(name) for name, _, _ in rows)
        type_width = max(len(type_name) for _, type_name, _ in rows)
        for position, (name, type_name, default) in enumerate(rows):
            text = f"{_INDENT}{name:{name_width}}{_GAP}{type_name:{type_width}}{_GAP}{default}"
            yield [Span(text, "" if position else "dim")]

    def _group(self, shown: Shown, group: SocGroup, table: Table | None) -> Iterator[Line]:
        signature = group.signature
        heading = [Span(shown.soc_title(soc), "bold cyan") for soc in group.socs]
        if isinstance(signature, Undecided):
            yield from self._wrapped(heading, _INDENT, ", ")
            yield from self._sentence(
                f"undecided: see {signature.problems[0].file}:{signature.problems[0].line}"
            )
            return
        assert table, "each signature that is decided has a table"
        count = Span(f"({counted(table.combination_count, 'combination')})", "dim")
        if not signature.parameters:
            count = Span("(no inputs or outputs)", "dim")
        yield from self._wrapped(heading, _INDENT, ", ", count)
        for fault in signature.faults:
            if fault.kind == "misaligned":
                yield from self._sentence(f"{fault.place}: {fault.message}")
        if table.columns:
            self._notes |= dict.fromkeys(tables.legend(signature))
            yield from self._combinations(signature, table)

    def _combinations(self, signature: Signature, full: Table) -> Iterator[Line]:
        """The plainest layout that fits.

        That is all columns, or only those that tell something, or those turned on their side.
        """
        table = full if self._detail.all_rows else tables.shortened(full)
        if table is full and self._fits(full):
            yield from _upright(full, has_arrow=True)
            return
        if table is full:
            table = tables.narrowed(full)
        if table.is_folded:
            self._notes["--all-rows gives each combination a row."] = None

        parameters = {"inputs": signature.inputs, "outputs": signature.outputs}
        yield from self._listings(
            {title: list(map(tables.label, side)) for title, side in parameters.items()}
        )
        if table.columns and self._fits(table):
            yield []
            yield from _upright(table, has_arrow=False)
        elif table.columns:
            yield from self._sideways(table)
        if table.left_out:
            yield []
            yield from self._listings(table.left_out)

    def _fits(self, table: Table) -> bool:
        # The first allowance is for the arrow or for the numbers of the rows.
        used = len(_INDENT) + len(str(table.row_count)) + len(_GAP)
        used += sum(
            _width([(column.label,), *column.cells]) + len(_GAP) for column in table.columns
        )
        return used - len(_GAP) <= self._width

    def _sideways(self, table: Table) -> Iterator[Line]:
        """A line for each parameter, and as many combinations beside each other as fit.

        None is ever split.
        """
        labels: list[Cell] = [(column.label,) for column in table.columns]
        room = self._width - len(_INDENT) - _width(labels)
        blocks: list[dict[str, Sequence[Cell]]] = [{}]
        used = 0
        for number, row in enumerate(table.rows, 1):
            needed = len(_GAP) + _width([(f"#{number}",), *row])
            if blocks[-1] and used + needed > room:
                blocks.append({})
                used = 0
            blocks[-1][f"#{number}"] = row
            used += needed
        for block in blocks:
            yield []
            yield from _grid(["", *block], [labels, *block.values()], first_style="bold")

    def _flags(self, shown: Shown) -> Iterator[Line]:
        for flags, socs in flag_groups(shown).items():
            yield []
            yield from self._wrapped(
                [Span(soc, "bold cyan") for soc in socs], _INDENT, ", ", Span("(flags)", "dim")
            )
            key_width = max((len(key) for key, _ in flags), default=0)
            for key, value in flags or [("none", "")]:
                yield [Span(f"{_INDENT}{key:{key_width}}{_GAP}{value}")]

    def _listings(self, words_by_title: dict[str, list[str]]) -> Iterator[Line]:
        """Titles, and beside each its words, which wrap in their own column."""
        title_width = max(map(len, words_by_title))
        for title, words in words_by_title.items():
            spans = [Span(word) for word in words or ["none"]]
            margin = f"{_INDENT}{title:{title_width}}{_GAP}"
            if len(margin) + max(len(span.text) for span in spans) >= self._width:
                yield [Span(_INDENT + title, "dim")]
                margin = _INDENT * 2
            lines = list(self._wrapped(spans, " " * len(margin), ", "))
            lines[0][0] = Span(margin, "dim")
            yield from lines

    def _sentence(self, text: str) -> Iterator[Line]:
        return self._wrapped([Span(word, "red") for word in text.split()], _INDENT, " ")

    def _wrapped(
        self, words: Sequence[Span], margin: str, separator: str, remark: Span | None = None
    ) -> Iterator[Line]:
        """Lines that each start with the margin. A word is never cut."""
        pieces = [word._replace(text=word.text + separator) for word in words[:-1]] + list(
            words[-1:]
        )
        if remark:
            pieces.append(remark._replace(text=" " + remark.text))
        line = [Span(margin)]
        used = len(margin)
        for piece in pieces:
            if len(line) > 1 and used + len(piece.text.rstrip()) > self._width:
                yield [*line[:-1], line[-1]._replace(text=line[-1].text.rstrip())]
                line = [Span(margin)]
                used = len(margin)
                piece = piece._replace(text=piece.text.lstrip())
            line.append(piece)
            used += len(piece.text)
        yield line


def _cell_lines(cell: Cell) -> list[str]:
    return [cell[0], *(_ALTERNATIVE + value for value in cell[1:])]


def _width(cells: Iterable[Cell]) -> int:
    return max(len(text) for cell in set(cells) for text in _cell_lines(cell))


def _upright(table: Table, has_arrow: bool) -> Iterator[Line]:
    """A row for each combination. An arrow may stand before the first output."""
    header = [column.label for column in table.columns]
    columns: list[Sequence[Cell]] = [column.cells for column in table.columns]
    if table.is_folded:
        # The numbers show where a row of several lines begins.
        numbers = [(str(number),) for number in range(1, table.row_count + 1)]
        return _grid(["", *header], [numbers, *columns], first_style="dim")
    input_count = sum(not column.is_output for column in table.columns)
    if has_arrow and 0 < input_count < len(columns):
        header.insert(input_count, _ARROW)
        columns.insert(input_count, [("",)] * table.row_count)
    return _grid(header, columns)


def _grid(
    header: Sequence[str], columns: Sequence[Sequence[Cell]], first_style: str = ""
) -> Iterator[Line]:
    widths = [_width([(title,), *cells]) for title, cells in zip(header, columns, strict=True)]

    def padded(texts: Iterable[str]) -> list[str]:
        return [text.ljust(width) for text, width in zip(texts, widths, strict=True)]

    rules = [
        "" if title in ("", _ARROW) else "─" * width
        for title, width in zip(header, widths, strict=True)
    ]
    yield [Span(_INDENT), Span(_GAP.join(padded(header)).rstrip(), "bold")]
    yield [Span(_INDENT), Span(_GAP.join(padded(rules)), "dim")]
    for row in zip(*columns, strict=True):
        for texts in zip_longest(*map(_cell_lines, row), fillvalue=""):
            first, *others = padded(texts)
            yield [Span(_INDENT + first, first_style), Span(_GAP + _GAP.join(others))]
