"""The change that a command is asked about: a list of files, or all since a base."""

from opscan.affected.change_list import ChangeList
from opscan.errors import OpscanError
from opscan.model import Repository
from opscan.tree.changes import Changes
from opscan.tree.git import Git


def read_changes(
    repository: Repository, list_file: str | None, base: str | None, rev: str | None = None
) -> Changes:
    """With both a list and a base, the list gives the paths and the base their old content.

    If the repository is read at a revision, the change ends there.
    """
    if list_file is None:
        git, start = find_start(repository, base, rev)
        return Changes.between(git, start, rev and git.require_commit(rev))
    listed = ChangeList(repository, list_file)
    if base is None:
        return Changes(listed.paths, warnings=listed.warnings)
    git, start = find_start(repository, base, rev)
    return Changes(listed.paths, git, (start,), listed.warnings)


def find_start(repository: Repository, base: str | None, rev: str | None = None) -> tuple[Git, str]:
    """The repository's git, and the commit where HEAD, or the revision, left the base."""
    git = Git(repository.root, "tell what changed", "Give a list with -f.")
    is_ignored = git.run("check-ignore", "--quiet", ".").returncode == 0
    if is_ignored and not git.paths("ls-files"):
        raise OpscanError(
            f"git ignores {git.root}, so it cannot tell what changed there. Give a list with -f."
        )
    head = git.require_commit(rev) if rev else "HEAD"
    return git, git.merge_base(base, repository.config.ci.base, "give a list with -f", head)
