"""Which files differ between two states of a repository, and what they held before."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from opscan.facts import Problem
from opscan.tree.git import Git
from opscan.tree.paths import relative

# The user's settings, such as `submodule.<name>.ignore`, must not hide a change.
_SUBMODULES = "--ignore-submodules=none"
_UNTRACKED = "??"


class Changes(NamedTuple):
    # Paths from the root, each once. Some may be deleted, and a directory may end in `/`.
    # A submodule is one path. It has changed if it has moved or has edits of its own.
    files: tuple[str, ...]
    git: Git | None = None  # None if the files were only listed
    since: tuple[str, ...] = ()  # the commits that the files are compared with
    warnings: Sequence[Problem] = ()  # about the list that named the files

    @classmethod
    def between(
        cls,
        git: Git,
        old: str,
        new: str | None = None,
        *,
        beyond_root: bool = False,
        complete: bool = True,
    ) -> "Changes":
        """From one commit to another, or else to the index and the work tree.

        Only complete changes have the untracked files, and the old names of renamed files.
        """
        scope = ("--", os.path.relpath(git.top if beyond_root else git.root, git.directory))
        diff = ("--name-only", _SUBMODULES, "--no-renames" if complete else "--find-renames")
        if new is not None:
            from_top = git.paths("diff-tree", "-r", *diff, old, new, *scope)
        else:
            from_top = git.paths("diff-index", "--cached", *diff, old, *scope)
            from_top += _not_staged(git, scope, with_untracked=complete)
        files = {relative(os.path.join(git.top, path), git.root) for path in from_top}
        return cls(tuple(sorted(files)), git, (old,))

    def earlier(self, path: str) -> list[bytes | None]:
        """The contents that a file had before. None stands for one that is not known."""
        if self.git is None:
            return [None]
        return [self.git.content(commit, path) for commit in self.since]


def _not_staged(git: Git, scope: Sequence[str], with_untracked: bool) -> list[str]:
    """`git diff` would write the index if a file was only touched, and `git status` does not."""
    options = ("--porcelain", "--no-renames", "--untracked-files=all", _SUBMODULES)
    # A line has the state in the index, the state in the work tree, a blank, and the path.
    return [
        line[3:]
        for line in git.paths("status", *options, *scope)
        if line[1] != " " and (with_untracked or not line.startswith(_UNTRACKED))
    ]
