"""What one operator supports at each of several revisions."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from opscan.definitions.operator import Operator, problems_of
from opscan.errors import OpscanError
from opscan.facts import Problem
from opscan.layout.directories import OperatorDir
from opscan.lookup import aclnn
from opscan.lookup.dtype_filter import Filtered, filter_by_dtypes, require_known_parameters
from opscan.lookup.names import find, is_path, lookup
from opscan.lookup.reasons import why_not
from opscan.model import Repository
from opscan.parallel import Runner
from opscan.socs import current_name
from opscan.tree import Unreadable
from opscan.tree.commit import CommitTree
from opscan.tree.git import Git
from opscan.tree.paths import relative
from opscan.tree.suffixes import CODE


class Question(NamedTuple):
    name: str
    soc: str | None  # by its current name
    dtypes: Sequence[str]
    experimental: bool


class Revision(NamedTuple):
    rev: str
    is_present: bool | None  # None if opscan cannot tell
    is_supported: bool | None = None  # None also if no SoC and no type was asked for
    socs: Sequence[str] = ()  # by their current names
    paths: Sequence[str] = ()
    remark: str = ""
    problems: Sequence[Problem] = ()
    filtered: Filtered | None = None


def history(today: Repository, git: Git, question: Question, revs: Sequence[str]) -> list[Revision]:
    """Raises OpscanError for a revision that git lacks, and for a name that nothing ever had."""
    require_known_parameters([], question.dtypes)
    commits = {rev: git.require_commit(rev) for rev in revs}
    reader = _Reader(today, git, question)
    revisions = today.runner.map(
        lambda rev: reader.at(rev, commits[rev]), revs, "Reading revisions", items_per_process=3
    )
    if all(revision.is_present is False for revision in revisions):
        find(today, question.name, question.experimental)
    filtered = [revision.filtered for revision in revisions if revision.filtered]
    require_known_parameters(filtered, question.dtypes)
    return revisions


class _Reader:
    """Revisions have most files in common, and it reads those only once."""

    def __init__(self, today: Repository, git: Git, question: Question) -> None:
        self._today = today
        self._git = git
        self._question = question
        self._name, self._experimental = question.name, question.experimental
        # An operator that has moved is still the same one.
        at_path = lookup(today, self._name, False) if is_path(self._name) else []
        if len(at_path) == 1:
            self._name, self._experimental = at_path[0].name, at_path[0].is_experimental
        self._function = aclnn.function_meant(self._name)
        self._last_tree: CommitTree | None = None
        self._mentions: dict[tuple[bytes | None, str], bool] = {}  # by a file's content and a name

    def at(self, rev: str, commit: str) -> Revision:
        try:
            revision = self._read(rev, commit)
        except OpscanError as error:
            return Revision(rev, None, problems=[Problem(rev, 0, str(error))])
        # This is how git names a file of a revision.
        problems = [each._replace(file=f"{rev}:{each.file}") for each in revision.problems]
        return revision._replace(problems=problems)

    def _read(self, rev: str, commit: str) -> Revision:
        is_asked = self._question.soc or self._question.dtypes
        absent = Revision(rev, False, False if is_asked else None)
        root = relative(self._today.root, self._git.top)
        if root != "." and not CommitTree(self._git.top, commit).is_directory(root):
            return absent
        tree = self._last_tree = CommitTree(self._today.root, commit, rev, self._last_tree)
        repository = self._today.on(tree, Runner())
        operators = self._operators(repository, tree)
        if not operators:
            hidden = repository.inventory.gaps.in_tree(self._experimental)
            return Revision(rev, None, problems=hidden) if hidden else absent
        revision = Revision(
            rev,
            is_present=True,
            socs=sorted({current_name(soc) for operator in operators for soc in operator.socs}),
            paths=[operator.path for operator in operators],
            problems=problems_of(operators),
        )
        return self._answered(revision, repository, operators) if is_asked else revision

    def _answered(
        self, revision: Revision, repository: Repository, operators: Sequence[Operator]
    ) -> Revision:
        soc, dtypes = self._question.soc, self._question.dtypes
        written = {name for operator in operators for name in operator.socs}
        socs = {name for name in written if soc in (None, current_name(name))}
        supporting = [operator for operator in operators if operator.socs & socs]
        if not supporting:
            reasons = [
                why_not(repository, operator, [soc] if soc else []) for operator in operators
            ]
        elif dtypes:
            filtered = filter_by_dtypes(repository, supporting, socs, dtypes)
            problems = [*revision.problems, *filtered.problems]
            revision = revision._replace(problems=problems, filtered=filtered)
            supporting = filtered.accepting
            reasons = [f"{each.name} {reason}" for each, reason in filtered.refusals.items()]
        if supporting:
            is_renamed = soc and soc not in socs
            remark = f"under the old name {min(socs)}" if is_renamed else ""
            return revision._replace(is_supported=True, remark=remark)
        if revision.problems:
            return revision
        return revision._replace(is_supported=False, remark="; ".join(reasons))

    def _operators(self, repository: Repository, tree: CommitTree) -> list[Operator]:
        typed, name = self._question.name, self._name
        if is_path(typed) and (found := lookup(repository, typed, self._experimental)):
            return found
        directories = repository.inventory.directories(self._experimental)
        if not directories:
            return []
        named = [directory for directory in directories if directory.name == name]
        return lookup(repository, name, self._experimental, among=named) or lookup(
            repository,
            name,
            self._experimental,
            among=[each for each in directories if self._may_have_it(repository, tree, each)],
        )

    def _may_have_it(self, repository: Repository, tree: CommitTree, found: OperatorDir) -> bool:
        """It spares a scan of every definition at each revision that lacks the operator."""
        layout, inventory = repository.layout, repository.inventory
        name = aclnn.type_of(self._function) if self._function else self._name
        hosts = layout.host_dirs(found.path)
        sources = [file for host in hosts for file in inventory.sources_read(host, found.name)]
        if self._is_mentioned(tree, name, [found.path, *sources]):
            return True
        if not self._function:
            return False
        files = [*aclnn.headers(layout, found.path), *aclnn.pages(layout, found.path)]
        return self._is_mentioned(tree, self._function, files)

    def _is_mentioned(self, tree: CommitTree, name: str, paths: Sequence[str]) -> bool:
        """Whether a path or the code in it has the name, in snake case or in camel case."""
        word = aclnn.bare(name)
        if word in aclnn.bare(" ".join(paths)):
            return True
        return any(self._has_word(tree, path, word) for path in paths if path.endswith(CODE))

    def _has_word(self, tree: CommitTree, file: str, word: str) -> bool:
        content_id = tree.content_id(file)
        if content_id is None or (content_id, word) not in self._mentions:
            try:
                text = tree.read(file).lower().replace(b"_", b"")
            except Unreadable:
                return True
            # A macro may put the name together.
            self._mentions[content_id, word] = os.fsencode(word) in text or b"##" in text
        return self._mentions[content_id, word]
