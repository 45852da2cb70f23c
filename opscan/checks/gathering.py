"""Runs the rules over what is in scope, and collects the comments that may suppress findings."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from opscan.checks import rules, suppressions
from opscan.checks.finding import Extent, Finding, Rule
from opscan.checks.own_cmake import FEW_OPERATORS, cmake_files, prepare_runs
from opscan.checks.rules.aclnn_page_denies_support import pages_in
from opscan.checks.rules.signatures.proto_attributes import headers_in
from opscan.checks.scope import Scope
from opscan.checks.selection import Selection
from opscan.checks.suppressions import Suppression
from opscan.definitions.readme import README
from opscan.layout.directories import OperatorDir
from opscan.model import Repository
from opscan.parallel import Runner
from opscan.tree.paths import is_within, join


class Gathered(NamedTuple):
    findings: list[Finding]
    # Each comment has the operator directory that holds it, or "" if no such directory was checked.
    comments: dict[Suppression, str]
    extent: Extent


class _Checked(NamedTuple):
    """What one operator directory gave, or the files that serve many operators."""

    directory: str  # empty for those files
    findings: list[Finding]
    comments: list[Suppression]


def gather(repository: Repository, scope: Scope, selection: Selection) -> Gathered:
    findings: list[Finding] = []
    comments: dict[Suppression, str] = {}
    extent = Extent()
    if not all(rule.pack for rule in selection.active):
        prepare_runs(repository, scope.directories)
        extent = Extent(_count_operators(scope, selection), files=_shared_files(repository, scope))
        check = _check_few if len(scope.directories) <= FEW_OPERATORS else _check_many
        for checked in check(repository, scope, selection):
            findings += checked.findings
            for comment in checked.comments:
                if checked.directory and is_within(comment.file, checked.directory):
                    comments[comment] = checked.directory
                comments.setdefault(comment, "")
    if selection.pack_rules:
        from opscan.checks.packs.applying import apply

        applied = apply(repository, scope, selection.pack_rules)
        findings += applied.findings
        comments = dict.fromkeys(applied.comments, "") | comments
        extent = extent._replace(sources=applied.sources)
    return Gathered(findings, comments, extent)


def _count_operators(scope: Scope, selection: Selection) -> int:
    if selection.has_packs:
        # Such a repository may have directories that only look like those of operators.
        return sum(operator.has_definition for operator in scope.operators)
    return len(scope.operators)


def _comments_in(repository: Repository, files: Iterable[str]) -> list[Suppression]:
    return [comment for file in files for comment in suppressions.read(repository.tree, file)]


def _check_shared_files(repository: Repository, scope: Scope, selection: Selection) -> _Checked:
    found: set[Finding] = set()
    for rule, check in rules.FOR_SHARED_FILES.items():
        if selection.runs(rule):
            found.update(check(repository, scope))
    files = {finding.file for finding in found}
    files.update(filter(scope.checks_file, scope.marked_lists.files))
    return _Checked("", list(found), _comments_in(repository, files))


def _find(repository: Repository, directory: OperatorDir, wanted: Iterable[Rule]) -> set[Finding]:
    checks = (rules.FOR_OPERATORS[rule] for rule in wanted)
    return {finding for check in checks for finding in check(repository, directory)}


def _check_many(repository: Repository, scope: Scope, selection: Selection) -> list[_Checked]:
    """The cores share the directories."""
    active = list(filter(selection.runs, rules.FOR_OPERATORS))
    shared: list[_Checked] = []

    def check_directory(directory: OperatorDir) -> _Checked:
        found = _find(repository, directory, active)
        repository.builds.of(directory.path).runs.forget(directory.path)
        return _with_comments(repository, scope, directory, found)

    def check_the_rest() -> None:
        shared.append(_check_shared_files(repository, scope, selection))
        scope.unlisted(selection.has_packs)  # The run needs it later, and no worker can do it.

    checked = repository.runner.map(
        check_directory, scope.directories, "Checking", meanwhile=check_the_rest
    )
    return [*checked, *shared]


def _check_few(repository: Repository, scope: Scope, selection: Selection) -> list[_Checked]:
    """Most time goes to starting the evaluators of CMake and of C++, so each gets a core."""
    active = list(filter(selection.runs, rules.FOR_OPERATORS))
    found: dict[OperatorDir, set[Finding]] = {}

    def check_with_build() -> None:
        wanted = [rule for rule in active if rule not in rules.APART_FROM_BUILD]
        found.update({each: _find(repository, each, wanted) for each in scope.directories})

    def check_the_rest(_: Runner) -> tuple[list[set[Finding]], _Checked]:
        wanted = [rule for rule in active if rule in rules.APART_FROM_BUILD]
        more = [_find(repository, directory, wanted) for directory in scope.directories]
        return more, _check_shared_files(repository, scope, selection)

    more, shared = repository.runner.beside(check_the_rest, check_with_build)
    checked = [
        _with_comments(repository, scope, directory, found[directory] | more_there)
        for directory, more_there in zip(scope.directories, more, strict=True)
    ]
    return [*checked, shared]


def _with_comments(
    repository: Repository, scope: Scope, directory: OperatorDir, found: set[Finding]
) -> _Checked:
    findings = [finding for finding in found if not scope.leaves_out(finding.operator)]
    files = _commented_files(repository, scope, directory)
    files.update(finding.file for finding in findings)
    comments = _comments_in(repository, files)
    # A shared header may hold a comment for an operator that is left out.
    for_others = {finding.spot for finding in found} - {finding.spot for finding in findings}
    comments = [comment for comment in comments if comment.spot not in for_others]
    return _Checked(directory.path, findings, comments)


def _commented_files(repository: Repository, scope: Scope, directory: OperatorDir) -> set[str]:
    """The files in which a rule for this directory could report something."""
    files = {*cmake_files(repository, directory), join(directory.path, README)}
    files.update(pages_in(repository, directory), headers_in(repository, directory))
    for operator in repository.inventory.operators_in(directory):
        if not scope.leaves_out(operator.path):
            for scan in operator.scans:
                files.update((scan.file, *scan.headers))
    return files


def _shared_files(repository: Repository, scope: Scope) -> tuple[str, ...]:
    shared = (*scope.kernel_option_types, *scope.marked_lists.files)
    files = [file for file in shared if scope.checks_file(file) and repository.tree.exists(file)]
    return tuple(dict.fromkeys(map(os.path.basename, files)))
