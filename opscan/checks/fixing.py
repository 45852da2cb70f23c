"""`check --fix`: applies the fixes of findings, and verifies each by checking the result."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from opscan.checks import rules
from opscan.checks.finding import ERROR, Finding
from opscan.checks.own_cmake import prepare_runs
from opscan.checks.scope import Scope
from opscan.checks.selection import Selection
from opscan.editing.draft import Draft
from opscan.editing.edits import Remark, Rewrite, Unsafe
from opscan.model import Repository

# A renamed config may then show a wrong type, and after that a misspelt attribute.
_LONGEST_CHAIN = 3


class Change(NamedTuple):
    """Files that are written together or not at all."""

    rewrites: list[Rewrite]
    fixed: list[Finding]


class Plan(NamedTuple):
    changes: list[Change]
    refused: dict[Finding, Remark]  # the findings whose fix did not hold, and why


def plan_fixes(
    repository: Repository, selection: Selection, findings: Iterable[Finding], takes_unsafe: bool
) -> Plan:
    fixer = _Fixer(repository, selection, takes_unsafe)
    by_place: dict[str, list[Finding]] = {}
    for finding in filter(fixer.may_fix, findings):
        by_place.setdefault(finding.operator or finding.file, []).append(finding)

    fixed_by_files: dict[frozenset[str], list[Finding]] = {}
    for place in repository.runner.track(list(by_place), "Fixing"):
        before = set(fixer.draft.rewrites)
        fixed = fixer.fix_place(place, by_place[place])
        files = frozenset(rewrite.file for rewrite in before ^ set(fixer.draft.rewrites))
        # Operators whose fixes meet in a shared file are written together.
        for shared in [other for other in fixed_by_files if other & files]:
            files |= shared
            fixed += fixed_by_files.pop(shared)
        if files:
            fixed_by_files[files] = fixed
    changes = [
        Change([rewrite for rewrite in fixer.draft.rewrites if rewrite.file in files], fixed)
        for files, fixed in fixed_by_files.items()
    ]
    return Plan(changes, fixer.refused)


class _Fixer:
    def __init__(self, repository: Repository, selection: Selection, takes_unsafe: bool) -> None:
        self._repository = repository
        self._selection = selection
        self._takes_unsafe = takes_unsafe
        self.draft = Draft(repository.tree)
        self.refused: dict[Finding, Remark] = {}

    def may_fix(self, finding: Finding) -> bool:
        return finding.fix is not None and (finding.fix.is_safe or self._takes_unsafe)

    def fix_place(self, place: str, wanted: Sequence[Finding]) -> list[Finding]:
        """Fix the findings of one operator or of one shared file. Return those that are gone."""
        current = self._findings(self._repository, place)
        fixed = []
        for finding in wanted:
            # An earlier fix may have moved the finding, or mended it too.
            latest = _same_in(current, finding, has_moved=not self.draft.tree.exists(finding.file))
            try:
                if latest:
                    with self.draft.step():
                        current = self._fix(place, latest, current)
                fixed.append(finding)
            except Unsafe as unsafe:
                self.refused[finding] = unsafe.remark
        return fixed

    def _fix(self, place: str, finding: Finding, before: list[Finding]) -> list[Finding]:
        """Apply one fix, and those of the findings that it uncovers. Return all that is left."""
        after = self._apply(place, finding, before)
        for _ in range(_LONGEST_CHAIN):
            uncovered = next(filter(self._is_follow_up, _added(before, after)), None)
            if uncovered is None:
                break
            after = self._apply(place, uncovered, after)
        for added in _added(before, after):
            if added.severity == ERROR:
                raise _refusal(finding, f"the fix would add an error ({added.rule})")
            if not self._takes_unsafe:
                reason = f"the fix would uncover a warning ({added.rule})"
                raise _refusal(finding, f"{reason}; --unsafe-fixes applies it all the same")
        return after

    def _is_follow_up(self, finding: Finding) -> bool:
        return self.may_fix(finding) and self._selection.is_active(finding.rule)

    def _apply(self, place: str, finding: Finding, before: list[Finding]) -> list[Finding]:
        if finding.fix is None:
            raise _refusal(finding, "another fix has changed this place")
        finding.fix.apply(self.draft)
        after = self._findings(self._repository.on(self.draft.tree), place)
        if _counted(after)[_kind(finding)] >= _counted(before)[_kind(finding)]:
            raise _refusal(finding, "the fix does not remove this finding")
        return after

    def _findings(self, repository: Repository, place: str) -> list[Finding]:
        """Those of all rules, since a fix must not break one that this run has not selected."""
        scope = Scope(repository, [place])
        if repository is not self._repository:
            prepare_runs(repository, scope.directories)
        found: set[Finding] = set()
        for check in rules.FOR_OPERATORS.values():
            for directory in scope.directories:
                found.update(check(repository, directory))
        for check_shared in rules.FOR_SHARED_FILES.values():
            found.update(check_shared(repository, scope))
        return sorted(
            (each for each in found if not self._is_ignored(each)), key=lambda each: each[:5]
        )

    def _is_ignored(self, finding: Finding) -> bool:
        return self._selection.is_ignored(finding.rule, finding.file, finding.operator)


def _kind(finding: Finding) -> tuple[str, str | None, str]:
    """What stays the same when a fix moves lines or renames a file."""
    return finding.rule, finding.operator, finding.subject


def _counted(findings: Iterable[Finding]) -> Counter[tuple[str, str | None, str]]:
    return Counter(map(_kind, findings))


def _added(before: list[Finding], after: list[Finding]) -> list[Finding]:
    grown = _counted(after) - _counted(before)
    return [finding for finding in after if _kind(finding) in grown and finding not in before]


def _same_in(findings: list[Finding], finding: Finding, has_moved: bool) -> Finding | None:
    alike = [
        other
        for other in findings
        if _kind(other) == _kind(finding) and (has_moved or other.file == finding.file)
    ]
    return min(alike, key=lambda other: abs(other.line - finding.line), default=None)


def _refusal(finding: Finding, reason: str) -> Unsafe:
    return Unsafe(finding.file, finding.line, reason)
