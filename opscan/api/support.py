"""Which operators support which SoCs."""

import os
from collections.abc import Iterable
from dataclasses import dataclass

from opscan.definitions.emptiness import require_definitions, require_operators
from opscan.definitions.operator import Operator, problems_of
from opscan.errors import IncompleteError
from opscan.facts import Problem, Registration
from opscan.lookup.soc_names import asked_soc
from opscan.model import Repository, open_tree


@dataclass(frozen=True)
class OperatorInfo:
    """An operator, and all that opscan could tell of its SoCs."""

    name: str
    path: str
    socs: tuple[str, ...]
    registrations: tuple[Registration, ...]
    problems: tuple[Problem, ...]


def operators(
    root: str | os.PathLike[str] | None = None,
    *,
    experimental: bool = False,
    defines: Iterable[str] = (),
    undefines: Iterable[str] = (),
    rev: str | None = None,
) -> list[OperatorInfo]:
    """The operators of one tree, by path. One with `problems` may register more than its `socs`.

    Raises IncompleteError if whole operators may be hidden, as in a sparse checkout.
    """
    repository = Repository(open_tree(root, rev), defines, undefines)
    require_operators(repository.inventory, experimental)
    found, hidden = repository.inventory.census(experimental)
    if hidden:
        raise IncompleteError(sorted(hidden))
    return [_info(operator) for operator in found]


def _info(operator: Operator) -> OperatorInfo:
    socs = tuple(sorted(operator.socs))
    return OperatorInfo(
        operator.name, operator.path, socs, operator.registrations, operator.problems
    )


def supports(
    soc: str,
    root: str | os.PathLike[str] | None = None,
    *,
    experimental: bool = False,
    defines: Iterable[str] = (),
    undefines: Iterable[str] = (),
    rev: str | None = None,
) -> list[str]:
    """The sorted names of the operators that register a SoC.

    Raises IncompleteError rather than leave one out.
    """
    repository = Repository(open_tree(root, rev), defines, undefines)
    soc = asked_soc([repository], soc)
    require_definitions(repository.inventory, experimental)
    found, hidden = repository.inventory.census(experimental)
    if problems := [*problems_of(found), *hidden]:
        raise IncompleteError(problems)
    return sorted({operator.name for operator in found if soc in operator.socs})
