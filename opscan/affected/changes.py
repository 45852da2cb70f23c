"""The files that a change touches, from a list or from git."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from opscan.affected.change_list import ChangeList
from opscan.affected.git_changes import WorkTree
from opscan.facts import Problem
from opscan.model import Repository


class Changes(NamedTuple):
    # Paths from the root, each once. Some may be deleted, and a directory may end in `/`.
    files: tuple[str, ...]
    # Gives the contents that a file had before the change. None stands for one that is not known.
    earlier: Callable[[str], Iterable[bytes | None]] = lambda _: (None,)
    warnings: Sequence[Problem] = ()  # about the list that named the files


def read_changes(repository: Repository, list_file: str | None, base: str | None) -> Changes:
    """With both a list and a base, the list gives the paths and the base their old content."""
    if list_file is None:
        return _since(repository, base)
    listed = ChangeList(repository, list_file)
    changes = Changes(listed.paths, warnings=listed.warnings)
    if base is None:
        return changes
    work_tree = WorkTree(repository.root)
    start = work_tree.merge_base(base, repository.config.ci.base)
    return changes._replace(earlier=lambda path: [work_tree.content(start, path)])


def _since(repository: Repository, base: str | None) -> Changes:
    """All that differs from the merge base, committed or not, and the untracked files."""
    work_tree = WorkTree(repository.root)
    start = work_tree.merge_base(base, repository.config.ci.base)
    files = {
        *work_tree.changed(start),
        *work_tree.changed("--cached", start),
        *work_tree.untracked(),
    }
    return Changes(tuple(sorted(files)), lambda path: [work_tree.content(start, path)])
