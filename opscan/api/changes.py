"""What a change does to support."""

import os
from collections.abc import Iterable

from opscan.compare.change import Change
from opscan.compare.matching import compare
from opscan.compare.revisions import Range, open_revisions
from opscan.errors import IncompleteError
from opscan.model import Repository, open_tree

__all__ = ["Change", "diff"]


def diff(
    old: str | None = None,
    new: str | None = None,
    root: str | os.PathLike[str] | None = None,
    *,
    base: str | None = None,
    experimental: bool = False,
    released: str | None = None,
    defines: Iterable[str] = (),
    undefines: Iterable[str] = (),
) -> list[Change]:
    """The changes that `opscan diff` shows. Raises IncompleteError rather than leave one out."""
    asked = Range.parse(old, new)
    newer = Repository(open_tree(root, asked.new), defines, undefines)
    comparison = compare(open_revisions(newer, asked, base), experimental, released)
    if problems := comparison.problems + comparison.old_problems:
        raise IncompleteError(problems)
    return [entry.change for entry in comparison.entries]
