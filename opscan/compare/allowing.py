"""The breaking changes that a person has accepted, with --allow or in a commit's message."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from opscan.compare.change import Change
from opscan.compare.revisions import SHORT_ID_LENGTH, Revisions
from opscan.definitions.operator import Operator
from opscan.errors import OpscanError
from opscan.layout.directories import is_experimental
from opscan.lookup.names import find, lookup_in_both_trees, split_names
from opscan.tree.paths import is_within

TRAILER = "Opscan-Allow"


class Allowance(NamedTuple):
    paths: list[str]  # of operators without a type, or of directories that hold operators
    types: set[tuple[bool, str]]  # each with whether it is in experimental/
    commit: str | None  # the one whose message gives it

    def covers(self, change: Change) -> bool:
        if (is_experimental(change.operator), change.type) in self.types:
            return True
        return any(is_within(change.operator, path) for path in self.paths)


def allowances(
    revisions: Revisions, given: Iterable[str], from_commits: bool
) -> tuple[list[Allowance], list[str]]:
    """Also gives a warning for each unknown name.

    A name stays in a workflow after its operator's removal is merged. It allows nothing, so it is
    no error.
    """
    texts: list[tuple[str, str | None]] = [(text, None) for text in given]
    if from_commits:
        texts += _trailers(revisions)
    found, warnings = [], []
    for text, commit in texts:
        for name in split_names(revisions.new.repository, [text]):
            try:
                found.append(_allowance(revisions, name, commit))
            except OpscanError as error:
                source = f"{TRAILER} in {commit[:SHORT_ID_LENGTH]}" if commit else "--allow"
                warnings.append(f"{source}: {error}")
    return found, warnings


def _allowance(revisions: Revisions, name: str, commit: str | None) -> Allowance:
    """The name of an operator goes before that of a directory."""
    sides = (revisions.old.repository, revisions.new.repository)
    operators: list[Operator] = []
    for side in sides:  # A removed operator has its name only on the old side.
        with suppress(OpscanError):
            operators += lookup_in_both_trees(side, name)
    paths = [operator.path for operator in operators if not operator.types]
    if not operators:
        for side in sides:
            path = side.layout.locate(name) if name.strip() else None
            if path is not None and side.tree.is_directory(path):
                paths.append(path)
    if not operators and not paths:
        find(sides[1], name, experimental=False)  # This raises the error that helps most.
    types = {(each.is_experimental, type_name) for each in operators for type_name in each.types}
    return Allowance(paths, types, commit)


def _trailers(revisions: Revisions) -> Iterator[tuple[str, str]]:
    old, new = revisions.commits
    form = f"--format=%H%n%(trailers:key={TRAILER},valueonly,unfold)"
    asked = revisions.git.run("log", "-z", "--no-show-signature", form, f"{old}..{new}", "--")
    if asked.returncode:
        raise OpscanError(f"git cannot list the commits: {os.fsdecode(asked.stderr).strip()}")
    for record in filter(None, os.fsdecode(asked.stdout).split("\0")):
        commit, *values = record.split("\n")
        yield from ((value.strip(), commit) for value in values if value.strip())
