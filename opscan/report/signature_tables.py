"""Arranges the combinations of a signature as a table that a person can take in."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from opscan.signature import DefinitionSignatures, Parameter, Signature, Tensor, Undecided

# A table with more rows than this is folded, unless every row is asked for.
FOLD_ABOVE = 32
USUAL_FORMAT = "ND"

Cell = tuple[str, ...]  # in a folded row, any one of these


class Column(NamedTuple):
    label: str
    is_output: bool
    cells: tuple[Cell, ...]


class Table(NamedTuple):
    columns: list[Column]
    # The labels of the parameters that have no column,
    # under words such as "always int64" or "same as x".
    left_out: dict[str, list[str]]
    combination_count: int  # without repeats

    @property
    def rows(self) -> list[tuple[Cell, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))

    @property
    def row_count(self) -> int:
        return len(self.columns[0].cells) if self.columns else 0

    @property
    def is_folded(self) -> bool:
        return 0 < self.row_count < self.combination_count


class SocGroup(NamedTuple):
    """SoCs that accept the same."""

    socs: list[str]
    signature: Signature | Undecided


def soc_groups(definition: DefinitionSignatures) -> list[SocGroup]:
    groups: dict[object, SocGroup] = {}
    for soc, signature in definition.socs.items():
        key = signature.accepted() if isinstance(signature, Signature) else signature.problems
        groups.setdefault(key, SocGroup([], signature)).socs.append(soc)
    return list(groups.values())


def label(parameter: Parameter) -> str:
    """The name, marked as in a usage line: `[bias]` is optional, and `xs...` is a list."""
    if parameter.presence == "required":
        return parameter.name
    if parameter.presence == "optional":
        return f"[{parameter.name}]"
    if parameter.presence == "dynamic":
        return f"{parameter.name}..."
    return f"{parameter.name}({parameter.presence})"


def full_table(signature: Signature) -> Table:
    """A column for each parameter, and a row for each combination."""
    texts = _CellTexts()
    rows = dict.fromkeys(signature.rows())
    columns = []
    for position, tensors in enumerate(zip(*rows, strict=True)):
        cells = tuple(map(texts.__getitem__, tensors))
        is_output = position >= len(signature.inputs)
        columns.append(Column(label(signature.parameters[position]), is_output, cells))
    return Table(columns, {}, len(rows))


def narrowed(table: Table) -> Table:
    """The same rows, without the columns that are constant or that repeat an earlier one."""
    constant: dict[str, list[str]] = {}
    repeating: dict[str, list[str]] = {}
    kept: dict[tuple[Cell, ...], Column] = {}
    inputs = {column.label for column in table.columns if not column.is_output}
    for column in table.columns:
        label = column.label
        if column.is_output and label in inputs:
            label += " (output)"
        if len(set(column.cells)) == 1:
            constant.setdefault(f"always {column.cells[0][0]}", []).append(label)
        elif first := kept.get(column.cells):
            repeating.setdefault(f"same as {first.label}", []).append(label)
        else:
            kept[column.cells] = column
    return Table(list(kept.values()), repeating | constant, table.combination_count)


def folded(table: Table) -> Table:
    """The same combinations in fewer rows.

    A row stands for every choice of one value from each of its cells.
    """
    rows = table.rows
    for position in reversed(range(len(table.columns))):
        rows = _united_at(rows, position)
    cells_by_column = zip(*rows, strict=True)
    columns = [
        column._replace(cells=cells)
        for column, cells in zip(table.columns, cells_by_column, strict=True)
    ]
    return table._replace(columns=columns)


def shortened(table: Table) -> Table:
    """The table folded, if it is long and that saves at least a quarter of its lines."""
    if table.row_count <= FOLD_ABOVE:
        return table
    short = folded(narrowed(table))
    line_count = sum(max(map(len, row)) for row in short.rows)
    if line_count > table.row_count * 3 / 4:
        return table
    return short


def legend(signature: Signature) -> list[str]:
    """Sentences that explain the marks in the signature's table."""
    sentences = [f"The format is {USUAL_FORMAT} unless given."]
    presences = {parameter.presence for parameter in signature.parameters}
    if "optional" in presences:
        sentences.append("[x] is optional.")
    if "dynamic" in presences:
        sentences.append("x... is a list of tensors.")
    return sentences


def _united_at(rows: Iterable[tuple[Cell, ...]], position: int) -> list[tuple[Cell, ...]]:
    """Unites the rows that differ only in one column."""
    united: dict[tuple[Sequence[Cell], Sequence[Cell]], set[str]] = {}
    for row in rows:
        united.setdefault((row[:position], row[position + 1 :]), set()).update(row[position])
    return [(*before, tuple(sorted(values)), *after) for (before, after), values in united.items()]


class _CellTexts(dict[Tensor, Cell]):
    """Makes each cell once, since a large table has only a few different ones."""

    def __missing__(self, tensor: Tensor) -> Cell:
        text = tensor.dtype or "(no type)"
        if tensor.format != USUAL_FORMAT:
            text += " " + (tensor.format or "(no format)")
        self[tensor] = (text,)
        return self[tensor]
