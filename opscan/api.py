"""The public Python API. Import its names from `opscan`."""

import os
from collections.abc import Iterable
from dataclasses import dataclass

from opscan.errors import IncompleteError
from opscan.facts import Problem, Registration
from opscan.repo.operator import problems_of
from opscan.repo.repository import Repository, open_tree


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
    """The operators of one tree, by path. One with `problems` may register more than its `socs`."""
    found = Repository(open_tree(root, rev), defines, undefines).operators(experimental)
    return [
        OperatorInfo(each.name, each.path, tuple(sorted(each.socs)), each.registrations, each.problems)
        for each in found
    ]


def supports(
    soc: str,
    root: str | os.PathLike[str] | None = None,
    *,
    experimental: bool = False,
    defines: Iterable[str] = (),
    undefines: Iterable[str] = (),
    rev: str | None = None,
) -> list[str]:
    """The sorted names of the operators that register a SoC. Raises IncompleteError rather than leave one out."""
    repository = Repository(open_tree(root, rev), defines, undefines)
    soc = repository.table.parse_soc(soc)
    found = repository.operators(experimental)
    if problems := problems_of(found):
        raise IncompleteError(problems)
    return sorted({each.name for each in found if soc in each.socs})
