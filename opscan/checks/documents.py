"""What the rules on READMEs and aclnn pages share."""

from functools import lru_cache

from opscan.checks.finding import Finding
from opscan.definitions.operator import Operator
from opscan.definitions.readme import ProductTable, mark_supported, read_product_table
from opscan.editing.draft import Draft
from opscan.editing.edits import Unsafe
from opscan.layout.directories import OperatorDir
from opscan.model import Repository


@lru_cache(maxsize=1)  # Several rules ask about one directory in turn.
def documented(
    repository: Repository, directory: OperatorDir
) -> list[tuple[Operator, ProductTable]]:
    """The operator that the directory's README is about, with the README's products."""
    return [
        (operator, read_product_table(repository.tree, directory.path))
        for operator in repository.inventory.operators_in(directory)
        # The README of a flat project is about many operators.
        if operator.registrations and not operator.is_flat
    ]


def registered_at(operator: Operator, soc: str) -> str | None:
    places = (f"{call.file}:{call.line}" for call in operator.registrations if call.soc == soc)
    return next(places, None)


def with_mark_as_fix(repository: Repository, finding: Finding, soc: str) -> Finding:
    """Some tables can only be edited by hand, so the fix is tried before it is offered."""
    try:
        mark_supported(Draft(repository.tree), finding.file, soc)
    except Unsafe:
        return finding
    return finding.with_unsafe_fix(mark_supported, finding.file, soc)
