"""The output of `opscan list`."""

from collections.abc import Callable, Sequence

from opscan.definitions.operator import Operator, problems_of
from opscan.report import plain

# The ways in which an operator supports a SoC.
BY_NAME = "name"
BY_ARCH = "arch"
CONDITIONAL = "conditional"
DECLARED = "declared"
UNDECIDED = "unknown"


def socs_of(operators: Sequence[Operator]) -> list[str]:
    return sorted({soc for operator in operators for soc in operator.socs})


def support(operator: Operator, soc: str) -> str | None:
    """How the operator supports the SoC, if it does or may."""
    registrations = [
        registration for registration in operator.registrations if registration.soc == soc
    ]
    if not registrations:
        if soc in operator.socs:
            return DECLARED
        return UNDECIDED if operator.problems else None
    if all(registration.condition for registration in registrations):
        return CONDITIONAL
    return BY_ARCH if registrations[-1].arch else BY_NAME


def _grid(operators: Sequence[Operator], yes: str, no: str) -> tuple[list[str], list[list[str]]]:
    """The header and the rows of a table with a column for each SoC."""
    socs = socs_of(operators)
    other_marks = {None: no, UNDECIDED: "?"}
    rows = []
    for operator in operators:
        marks = [other_marks.get(support(operator, soc), yes) for soc in socs]
        rows.append([operator.name, operator.path, *marks])
    return ["operator", "path", *socs], rows


def _text(operators: Sequence[Operator]) -> str:
    return plain.as_columns(
        (operator.name, operator.path, ",".join(sorted(operator.socs))) for operator in operators
    )


def _json(operators: Sequence[Operator]) -> str:
    def entry(operator: Operator) -> dict[str, object]:
        return {"name": operator.name, "path": operator.path, "socs": sorted(operator.socs)}

    return plain.as_json(
        operators=[entry(operator) for operator in operators],
        problems=[problem._asdict() for problem in problems_of(operators)],
    )


def _csv(operators: Sequence[Operator]) -> str:
    header, rows = _grid(operators, "yes", "no")
    return plain.as_csv([header, *rows])


def _markdown(operators: Sequence[Operator]) -> str:
    header, rows = _grid(operators, "✓", "")
    return plain.as_markdown(header, rows)


FORMATS: dict[str, Callable[[Sequence[Operator]], str]] = {
    "text": _text,
    "json": _json,
    "csv": _csv,
    "markdown": _markdown,
}
