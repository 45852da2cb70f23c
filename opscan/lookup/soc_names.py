"""Registered names of SoCs that the SoC table lacks, or has under another name."""

from collections.abc import Collection, Iterable, Sequence

from opscan.definitions.emptiness import require_operators
from opscan.definitions.operator import Operator
from opscan.facts import Problem, Registration
from opscan.model import Repository
from opscan.socs import SocTable, full_name


def asked_soc(repositories: Sequence[Repository], typed: str) -> str:
    """The SoC that a question is about.

    A chip that is too new for the table counts if a definition registers it.
    """
    for repository in repositories:
        if soc := repository.table.find_soc(typed):
            return soc
    name = full_name(typed)
    for repository in repositories:
        require_operators(repository.inventory)
        operators = repository.inventory.operators_of(repository.inventory.directories())
        if any(name in operator.socs for operator in operators):
            return name
    return repositories[0].table.parse_soc(typed)


def registered_as(operator: Operator, soc: str, table: SocTable) -> Registration | None:
    """Where the operator registers the SoC under an old name or in another spelling."""
    others = (each for each in operator.registrations if each.soc != soc)
    return next((each for each in others if table.meant_by(each.soc) == soc), None)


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
                "the build compares names exactly, "
                f"so {name} does not register {meant} in this operator{more}"
            )
            warnings.append(Problem(first.file, first.line, message))
    return warnings
