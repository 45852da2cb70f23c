"""Runs the rules over what is in scope: operators, ascendc_config.json, and for packs any source."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from opscan.checks import rules, suppressions
from opscan.checks.finding import Extent, Finding
from opscan.checks.inspection import Inspection
from opscan.checks.kernel_options import Owner
from opscan.checks.rules import malformed_file
from opscan.checks.scope import Scope
from opscan.checks.selection import Selection
from opscan.repo.build import cmake_files
from opscan.repo.kernel_configs import KERNEL_OPTIONS, Malformed, read_kernel_options
from opscan.repo.layout import OperatorDir, is_experimental
from opscan.repo.operator import Operator
from opscan.repo.repository import Repository
from opscan.tree.paths import is_within


class Gathered(NamedTuple):
    findings: list[Finding]
    comments: dict[suppressions.Suppression, str]  # each with the operator directory that holds it, if that was checked
    extent: Extent


class _Inspected(NamedTuple):
    """What one directory gave."""

    path: str
    findings: list[Finding]
    comments: list[suppressions.Suppression]
    owners: list[Owner]
    operators: int


def gather(repository: Repository, scope: Scope, selection: Selection) -> Gathered:
    findings: list[Finding] = []
    inspected = []
    if not all(each.pack for each in selection.active):
        inspected = _check_operators(repository, scope, selection)
        findings += (finding for each in inspected for finding in each.findings)
        findings += _check_kernel_options(repository, scope, inspected)
    comments: dict[suppressions.Suppression, str] = {}
    for each in inspected:
        for comment in each.comments:
            comments[comment] = each.path if is_within(comment.file, each.path) else comments.get(comment, "")
    sources = 0
    if selection.pack_rules:
        from opscan.checks import pack_engine

        more, its_comments, sources = pack_engine.check(repository, scope, selection.pack_rules)
        findings += more
        comments = dict.fromkeys(its_comments, "") | comments
    has_kernel_options = scope.has_kernel_options and repository.tree.exists(KERNEL_OPTIONS)
    return Gathered(findings, comments, Extent(sum(each.operators for each in inspected), sources, has_kernel_options))


def _check_operators(repository: Repository, scope: Scope, selection: Selection) -> list[_Inspected]:
    wanted = (*rules.OBSTACLES, *(each.name for each in selection.active))
    checks = [check for rule, check in rules.FOR_OPERATORS.items() if rule.name in wanted]

    def inspect(directory: OperatorDir) -> _Inspected:
        unit = Inspection(repository, directory)
        operators = [each for each in unit.operators if not scope.spares(each.path)]
        found = {finding for check in checks for finding in check(unit)}
        findings = [each for each in found if not scope.spares(each.operator)]
        files = {*cmake_files(unit.path), unit.readme}
        files.update(file for each in operators for scan in each.scans for file in (scan.file, *scan.headers))
        files.update(each.file for each in findings)
        comments = [each for file in files for each in suppressions.find(file, unit.text(file))]
        # A shared header may hold a comment for an operator that is spared.
        elsewhere = {each.spot for each in found} - {each.spot for each in findings}
        comments = [each for each in comments if each.spot not in elsewhere]
        # A repository that uses packs may have directories that only look like those of operators.
        count = sum(bool(each.scans) or not selection.has_packs for each in operators)
        return _Inspected(unit.path, findings, comments, _owners(operators), count)

    return repository.runner.map(inspect, scope.directories, "Checking")


def _check_kernel_options(repository: Repository, scope: Scope, inspected: Sequence[_Inspected]) -> list[Finding]:
    """All entries if the file is in scope, else those for the types of the operators that are."""
    in_scope = [owner for each in inspected for owner in each.owners]
    if not (in_scope or scope.has_kernel_options):
        return []
    try:
        entries = read_kernel_options(repository.tree)
    except Malformed as error:
        return [malformed_file.finding(error.problem)]
    if not scope.has_kernel_options:
        types = {each.type for each in in_scope}
        entries = [each for each in entries if each.type in types]

    @cache
    def by_type() -> dict[str, list[Owner]]:
        owners = in_scope
        if scope.has_kernel_options and not scope.is_whole:
            owners = _owners(repository.operators_of(repository.layout.walk()))
        found: dict[str, list[Owner]] = {}
        for each in sorted(owners, key=lambda each: (is_experimental(each.path), each.path)):
            found.setdefault(each.type, []).append(each)
        return found

    checks = rules.FOR_KERNEL_OPTIONS.values()
    return [each for check in checks for each in check(entries, repository.table, lambda name: by_type().get(name, ()))]


def _owners(operators: Sequence[Operator]) -> list[Owner]:
    return [Owner(each.path, name, each.socs) for each in operators for name in each.types]
