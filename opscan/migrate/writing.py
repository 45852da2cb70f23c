"""Writes the changes of a migration."""

from collections.abc import Iterable, Sequence

from opscan.editing.edits import Remark, Unsafe
from opscan.editing.writing import write
from opscan.migrate.outcome import Change
from opscan.migrate.selection import Selected, files_of
from opscan.model import Repository
from opscan.tree.paths import parent
from opscan.tree.staging import remove_abandoned


def remove_leftovers(repository: Repository, selection: Iterable[Selected]) -> None:
    """Remove the temporary files that a killed run has left among the operators' files."""
    directories: set[str] = set()
    for selected in selection:
        for operator in selected.operators:
            directories.update(map(parent, files_of(repository, operator)))
    for directory in directories:
        remove_abandoned(repository.tree.absolute(directory))


def write_changes(
    repository: Repository,
    changes: Sequence[Change],
) -> tuple[list[Change], list[Remark]]:
    """Return the changes as they came out, and why any of them was given up."""
    done = []
    failures = []
    for change in repository.runner.track(changes, "Writing"):
        try:
            write(repository.tree, change.rewrites)
            done.append(change)
        except Unsafe as unsafe:
            done.append(change.given_up(unsafe.remark))
            failures.append(unsafe.remark)
    return done, failures
