"""The two sides of a comparison, and the files that differ between them."""

from collections.abc import Iterable
from typing import NamedTuple

from opscan.errors import OpscanError
from opscan.facts import Problem
from opscan.lookup.names import find, lookup, split_names
from opscan.model import Repository
from opscan.tree.changes import Changes
from opscan.tree.commit import CommitTree
from opscan.tree.git import Git

WORK_TREE = "the work tree"
_SHORT_ID_LENGTH = 10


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
        old_label = old_commit[:_SHORT_ID_LENGTH]
    elif asked.from_merge_base:
        old_commit = git.merge_base(asked.old, "", "compare with two dots", asked.new or "HEAD")
        old_label = old_commit[:_SHORT_ID_LENGTH]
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
    older = newer.on(CommitTree(newer.root, old_commit, label=old_label, beside=newer.tree))
    # A definition may include a header from outside the root.
    changed = frozenset(Changes.between(git, old_commit, new_commit, beyond_root=True).files)
    return Revisions(
        Side(old_label, older), Side(asked.new or WORK_TREE, newer), changed, tuple(notes)
    )


def types_named(
    revisions: Revisions, texts: Iterable[str], experimental: bool
) -> tuple[set[str], list[OpscanError]]:
    """The types of the operators that a person names, and an error for each unknown name."""
    old, new = revisions.old.repository, revisions.new.repository
    types: set[str] = set()
    errors = []
    for name in split_names(new, texts):
        try:
            # A removed operator has its name only on the old side.
            found = lookup(old, name, experimental) + lookup(new, name, experimental) or find(
                new, name, experimental
            )
        except OpscanError as error:
            errors.append(error)
            continue
        for operator in found:
            types |= operator.types
    return types, errors
