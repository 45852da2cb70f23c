"""Which files differ between two states of a repository, and what they held before."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from opscan.facts import Problem
from opscan.tree.git import Git
from opscan.tree.paths import relative

# The user's settings, such as `submodule.<name>.ignore`, must not hide a change.
_DIFF = ("diff", "--name-only", "--no-relative", "--no-ext-diff", "--ignore-submodules=none")
_UNTRACKED = ("ls-files", "--others", "--exclude-standard", "--full-name")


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
        diff = (*_DIFF, "--no-renames" if complete else "--find-renames")
        if new is not None:
            from_top = git.paths(*diff, old, new, *scope)
        else:
            from_top = git.paths(*diff, old, *scope) + git.paths(*diff, "--cached", old, *scope)
            if complete:
                from_top += git.paths(*_UNTRACKED, *scope)
        files = {relative(os.path.join(git.top, path), git.root) for path in from_top}
        return cls(tuple(sorted(files)), git, (old,))

    def earlier(self, path: str) -> list[bytes | None]:
        """The contents that a file had before. None stands for one that is not known."""
        if self.git is None:
            return [None]
        return [self.git.content(commit, path) for commit in self.since]
