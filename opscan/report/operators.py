"""The output of `opscan list` for programs. It tells only what is registered."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from opscan.definitions.operator import Operator
from opscan.lookup.roots import Asked, Root
from opscan.report import plain


class _Entry(NamedTuple):
    root: Root
    operator: Operator
    socs: list[str]


def _entries(asked: Sequence[Asked], chosen: frozenset[str]) -> Iterator[_Entry]:
    """With SoCs chosen, an operator must have one of them, or may have, or must be named."""
    for root, operators, by_name, _ in asked:
        for operator in operators:
            socs = sorted(operator.socs & chosen if chosen else operator.socs)
            if by_name or socs or (operator.problems if chosen else operator.has_definition):
                yield _Entry(root, operator, socs)


def _text(asked: Sequence[Asked], chosen: frozenset[str]) -> str:
    return plain.as_columns(
        (operator.name, operator.path, ",".join(socs), *root.json.values())
        for root, operator, socs in _entries(asked, chosen)
    )


def _json(asked: Sequence[Asked], chosen: frozenset[str]) -> str:
    return plain.as_json(
        operators=[
            {"name": operator.name, "path": operator.path, **root.json, "socs": socs}
            for root, operator, socs in _entries(asked, chosen)
        ],
        problems=[problem._asdict() for each in asked for problem in each.problems],
    )


def _csv(asked: Sequence[Asked], chosen: frozenset[str]) -> str:
    entries = list(_entries(asked, chosen))
    columns = sorted(chosen.union(*(entry.socs for entry in entries)))
    rows = [["operator", "path", *asked[0].root.json, *columns]]
    for root, operator, socs in entries:
        otherwise = "?" if operator.problems else "no"
        marks = ["yes" if soc in socs else otherwise for soc in columns]
        rows.append([operator.name, operator.path, *root.json.values(), *marks])
    return plain.as_csv(rows)


FORMATS: dict[str, Callable[[Sequence[Asked], frozenset[str]], str]] = {
    "text": _text,
    "json": _json,
    "csv": _csv,
}
