"""The combinations of types and formats that a signature has gained or lost."""

from collections.abc import Iterator, Sequence

from opscan.compare import change
from opscan.compare.change import Difference
from opscan.signature import Parameter, Signature, Tensor

_ROWS_SHOWN = 4
_USUAL_FORMAT = "ND"

Row = tuple[Tensor, ...]


def compare_combinations(
    old: Signature, new: Signature, pairs: Sequence[tuple[Parameter, Parameter]]
) -> Iterator[Difference]:
    """Rows are compared as sets, over the pairs of parameters that both sides have."""
    if not pairs:
        return  # There is no row to compare, and the change of the parameters says why.
    names = [after.name for _, after in pairs]
    old_rows = _rows_over(old, [before for before, _ in pairs])
    new_rows = _rows_over(new, [after for _, after in pairs])
    # The line to look at is the one that gives other types than before.
    retyped = (after for before, after in pairs if set(before.dtypes) != set(after.dtypes))
    place = next((parameter.dtypes_place for parameter in retyped), new.place)
    if removed := [row for row in old_rows if row not in new_rows]:
        losses = frozenset(number for row in removed for number in old_rows[row])
        message = _described(removed, list(new_rows), names, "lose", "no longer accepts")
        yield Difference(change.COMBINATIONS_REMOVED, losses, place, message)
    if added := [row for row in new_rows if row not in old_rows]:
        message = _described(added, list(old_rows), names, "gain", "also accepts")
        yield Difference(change.COMBINATIONS_ADDED, frozenset(), place, message)


def _rows_over(signature: Signature, parameters: Sequence[Parameter]) -> dict[Row, list[int]]:
    """The distinct rows with only these columns, each with the numbers of its whole rows."""
    columns = [signature.parameters.index(parameter) for parameter in parameters]
    rows: dict[Row, list[int]] = {}
    for number, row in enumerate(signature.rows()):
        rows.setdefault(tuple(row[column] for column in columns), []).append(number)
    return rows


def _described(
    rows: Sequence[Row], others: Sequence[Row], names: Sequence[str], verb: str, lead: str
) -> str:
    """First what no row of the other side has for a parameter, then the rows that this leaves."""
    names_by_novelty: dict[str, list[str]] = {}
    unexplained = list(rows)
    for column, name in enumerate(names):
        known = {row[column] for row in others}
        unexplained = [row for row in unexplained if row[column] in known]
        if novelty := _novelty([row[column] for row in rows], known):
            subjects = names_by_novelty.setdefault(novelty, [])
            if name not in subjects:  # An output may have the name of an input.
                subjects.append(name)
    parts = [
        f"{_listed(subjects)} {verb}{'s' if len(subjects) == 1 else ''} {novelty}"
        for novelty, subjects in names_by_novelty.items()
    ]
    if unexplained:
        parts.append(f"{lead} {_as_tuples(unexplained, others, names)}")
    return "; ".join(parts)


def _novelty(tensors: Sequence[Tensor], known: set[Tensor]) -> str:
    dtypes, formats = {tensor.dtype for tensor in known}, {tensor.format for tensor in known}
    words = []
    for tensor in tensors:
        if tensor.dtype not in dtypes:
            words.append(tensor.dtype or "no type")
        elif tensor.format not in formats:
            words.append(f"the format {tensor.format or 'none'}")
        elif tensor not in known:
            words.append(f"{tensor.dtype} as {tensor.format}")
    return _listed(list(dict.fromkeys(words)))


def _listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def _as_tuples(rows: Sequence[Row], others: Sequence[Row], names: Sequence[str]) -> str:
    """The rows, with only the parameters that it takes to tell them from the others."""

    def over(columns: Sequence[int], of: Sequence[Row]) -> dict[Row, None]:
        return {tuple(row[column] for column in columns): None for row in of}

    columns = list(range(len(names)))
    for column in reversed(range(len(names))):
        fewer = [kept for kept in columns if kept != column]
        if over(fewer, rows).keys().isdisjoint(over(fewer, others)):
            columns = fewer
    shown = [f"({', '.join(map(_tensor, row))})" for row in over(columns, rows)]
    if len(shown) > _ROWS_SHOWN:
        shown[_ROWS_SHOWN:] = [f"and {len(shown) - _ROWS_SHOWN} more"]
    return f"({', '.join(names[column] for column in columns)}) = {', '.join(shown)}"


def _tensor(tensor: Tensor) -> str:
    dtype = tensor.dtype or "no type"
    if tensor.format == _USUAL_FORMAT:
        return dtype
    return f"{dtype} {tensor.format or 'with no format'}"
