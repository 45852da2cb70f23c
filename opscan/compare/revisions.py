"""The two sides of a comparison, and the files that differ between them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from opscan.errors import OpscanError
from opscan.facts import Problem
from opscan.lookup.earlier import on_earlier_tree, with_usable_config
from opscan.model import Repository
from opscan.tree.changes import Changes
from opscan.tree.commit import CommitTree
from opscan.tree.git import Git

WORK_TREE = "the work tree"
SHORT_ID_LENGTH = 10


@contextmanager
def errors_in(label: str) -> Iterator[None]:
    """Makes an error name the side that it is about."""
    try:
        yield
    except OpscanError as error:
        if label in str(error).replace(",", " ").replace(";", " ").split():
            raise
        raise OpscanError(f"in {label}: {error}") from None


class Side(NamedTuple):
    label: str  # as messages name it
    repository: Repository

    def located(self, problems: Iterable[Problem]) -> list[Problem]:
        """A file and a line mean little unless the message says of which revision."""
        if self.label == WORK_TREE:
            return list(problems)
        return [
            problem._replace(message=f"at {self.label}: {problem.message}") for problem in problems
        ]


class Revisions(NamedTuple):
    old: Side
    new: Side
    changed: frozenset[str]  # from the root; a submodule is one path
    notes: tuple[str, ...]
    git: Git
    commits: tuple[str, str]  # For the work tree it is HEAD.
    is_with_itself: bool = False


class Range(NamedTuple):
    """What the user asked to compare."""

    old: str | None  # None for the merge base of HEAD and the base
    new: str | None  # None for the work tree
    from_merge_base: bool = False  # the old side is where the new one left `old`

    @classmethod
    def parse(cls, old: str | None, new: str | None) -> "Range":
        """Also takes `OLD..NEW` and `OLD...NEW`, as `git diff` does."""
        if old is None or new is not None or ".." not in old:
            return cls(old, new)
        dots = "..." if "..." in old else ".."
        old, _, new = old.partition(dots)
        return cls(old or "HEAD", new or "HEAD", from_merge_base=dots == "...")


def open_revisions(newer: Repository, asked: Range, base: str | None) -> Revisions:
    """`newer` is the repository at `asked.new`."""
    if base is not None and asked.old is not None:
        raise OpscanError("give either --base or the old revision, not both")
    git = Git(newer.root, "compare revisions", "Run it in a clone, or name one with --root.")
    new_commit = None if asked.new is None else git.require_commit(asked.new)
    notes = []
    if asked.old is None:
        old_commit = git.merge_base(
            base, newer.config.ci.base, "name the old revision", asked.new or "HEAD"
        )
        old_label = old_commit[:SHORT_ID_LENGTH]
    elif asked.from_merge_base:
        old_commit = git.merge_base(asked.old, "", "compare with two dots", asked.new or "HEAD")
        old_label = old_commit[:SHORT_ID_LENGTH]
    else:
        old_commit = git.require_commit(asked.old)
        old_label = asked.old
        if (
            not git.is_shallow
            and git.run("merge-base", old_commit, new_commit or "HEAD").returncode == 1
        ):
            notes.append(
                f"{asked.old} and {asked.new or 'HEAD'} have no commit in common; "
                "comparing them as they are"
            )
    with errors_in(asked.new or WORK_TREE):
        new = Side(asked.new or WORK_TREE, with_usable_config(newer))
    old = open_earlier(newer, old_commit, old_label, notes)
    # A definition may include a header from outside the root.
    changed = frozenset(Changes.between(git, old_commit, new_commit, beyond_root=True).files)
    is_with_itself = not changed and old_commit == (new_commit or git.commit("HEAD"))
    commits = (old_commit, new_commit or "HEAD")
    return Revisions(old, new, changed, tuple(notes), git, commits, is_with_itself)


def open_earlier(newer: Repository, commit: str, label: str, notes: list[str]) -> Side:
    with errors_in(label):
        tree = CommitTree(newer.root, commit, label=label, beside=newer.tree)
        older, error = on_earlier_tree(newer, tree)
    if error:
        notes.append(f"{label} is read with the settings of the new side, because of: {error}")
    return Side(label, older)
