"""What `affected` and `matrix` both do with a change, and what they say about it on stderr."""

from collections.abc import Sequence

from opscan.affected.changes import read_changes
from opscan.affected.selection import Affected, Impact, find_affected
from opscan.cli.output import say, warn
from opscan.model import Repository
from opscan.report import plans as report


def find_impact(
    repository: Repository,
    list_file: str | None,
    base: str | None,
    names_all_files: bool = False,
    rev: str | None = None,
) -> Impact:
    changes = read_changes(repository, list_file, base, rev)
    impact = find_affected(repository, changes)
    warn([*changes.warnings, *impact.doubts])
    if list_file is None and not changes.files:
        say(
            "note: no file differs from the base; "
            "after a push to the base branch itself, use --base HEAD~1"
        )
    if files := impact.files_without_effect():
        say(report.files_without_effect(files, names_all_files))
    return impact


def note_other_tree(affected: Sequence[Affected], experimental: bool) -> None:
    """An answer for one tree must not pass for the whole answer."""
    paths = [
        found.operator.path for found in affected if found.operator.is_experimental != experimental
    ]
    if paths:
        say(report.left_in_other_tree(paths, experimental))
