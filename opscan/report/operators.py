"""The output of `opscan list`."""

from collections.abc import Callable, Sequence

from opscan.repo.operator import Operator, problems_of
from opscan.report import plain

BY_NAME, BY_ARCH, CONDITIONAL, UNDECIDED = "name", "arch", "conditional", "unknown"


def socs_of(operators: Sequence[Operator]) -> list[str]:
    return sorted({soc for each in operators for soc in each.socs})


def support(operator: Operator, soc: str) -> str | None:
    """How the operator supports the SoC, if it does or may."""
    registrations = [each for each in operator.registrations if each.soc == soc]
    if not registrations:
        return UNDECIDED if operator.problems else None
    if all(each.condition for each in registrations):
        return CONDITIONAL
    return BY_ARCH if registrations[-1].arch else BY_NAME


def _grid(operators: Sequence[Operator], yes: str, no: str) -> tuple[list[str], list[list[str]]]:
    socs, marks = socs_of(operators), {None: no, UNDECIDED: "?"}
    rows = [[each.name, each.path, *(marks.get(support(each, soc), yes) for soc in socs)] for each in operators]
    return ["operator", "path", *socs], rows


def _text(operators: Sequence[Operator]) -> str:
    return plain.as_columns((each.name, each.path, ",".join(sorted(each.socs))) for each in operators)


def _json(operators: Sequence[Operator]) -> str:
    return plain.as_json(
        operators=[{"name": each.name, "path": each.path, "socs": sorted(each.socs)} for each in operators],
        problems=[each._asdict() for each in problems_of(operators)],
    )


def _csv(operators: Sequence[Operator]) -> str:
    header, rows = _grid(operators, "yes", "no")
    return plain.as_csv([header, *rows])


FORMATS: dict[str, Callable[[Sequence[Operator]], str]] = {
    "text": _text,
    "json": _json,
    "csv": _csv,
    "markdown": lambda operators: plain.as_markdown(*_grid(operators, "✓", "")),
}
