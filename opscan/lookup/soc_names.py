"""Registered names of SoCs that the SoC table lacks, or has under another name."""

from collections.abc import Collection, Iterable

from opscan.definitions.emptiness import require_operators
from opscan.definitions.operator import Operator
from opscan.errors import OpscanError
from opscan.facts import Problem, Registration
from opscan.model import Repository
from opscan.socs import SocTable, full_name


def asked_soc(repository: Repository, typed: str) -> str:
    """The SoC that a question is about.

    A chip that is too new for the table counts if a definition registers it.
    """
    try:
        return repository.table.parse_soc(typed)
    except OpscanError:
        require_operators(repository.inventory)
        name = full_name(typed)
        operators = repository.inventory.operators_of(repository.inventory.directories())
        if any(name in operator.socs for operator in operators):
            return name
        raise


def under_other_names(
    operators: Iterable[Operator], socs: Collection[str], table: SocTable
) -> list[Problem]:
    """A warning for each old name or other spelling that is registered in place of these SoCs."""
    by_name: dict[str, dict[str, Registration]] = {}
    for operator in operators:
        if operator.socs.isdisjoint(socs):
            for registration in operator.registrations:
                by_name.setdefault(registration.soc, {}).setdefault(operator.path, registration)
    warnings = []
    for name, by_operator in by_name.items():
        if (meant := table.meant_by(name)) in socs:
            first, *others = by_operator.values()
            more = f" (and in {len(others)} more)" if others else ""
            message = (
                "names in source count as written, "
                f"so {name} does not register {meant} in this operator{more}"
            )
            warnings.append(Problem(first.file, first.line, message))
    return warnings
