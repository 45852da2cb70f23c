"""Stands in for upstream's module of this name, which CI imports."""

import os

from opscan.definitions.operator import problems_of
from opscan.errors import IncompleteError
from opscan.model import Repository, open_tree
from opscan.upstream.groups import group

__all__ = ["main"]


def main(repository_path: str | os.PathLike[str], soc: str, group_size: int) -> list[list[str]]:
    """The built-in operators that support a SoC, in `group_size` lists.

    Raises rather than leave one out.
    """
    repository = Repository(open_tree(repository_path))
    grouping = group(repository, soc, group_size)
    operators, hidden = grouping.consulted
    if problems := [*problems_of(operators), *hidden]:
        raise IncompleteError(problems)
    return grouping.groups
