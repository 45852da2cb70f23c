"""One run of `opscan check`: gathers the findings, then sets aside those that the repository has accepted."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from opscan.checks import baseline, gathering, rules, suppressions
from opscan.checks.baseline import Baseline, Entry
from opscan.checks.finding import Finding, Spot
from opscan.checks.rules import malformed_file
from opscan.checks.scope import Scope, directory_of_operator
from opscan.checks.selection import Selection
from opscan.checks.suppressions import Suppression
from opscan.errors import nearest
from opscan.facts import Problem
from opscan.repo import Repository
from opscan.repo.kernel_configs import KERNEL_OPTIONS


class Outcome(NamedTuple):
    findings: list[Finding]  # what is left to report, in order
    problems: list[Problem]  # what hindered the selected rules, where the rule that reports it was not selected
    in_baseline: int  # how many findings the baseline accepted


class Run:
    def __init__(self, repository: Repository, selection: Selection, scope: Scope) -> None:
        self._selection = selection
        self._scope = scope
        gathered = gathering.gather(repository, scope, selection)
        self.extent = gathered.extent
        self._hindered = {
            _home(finding.file, finding.operator) for finding in gathered.findings if finding.rule in rules.OBSTACLES
        }
        self._findings: list[Finding] = []
        self._unselected_obstacles: list[Finding] = []
        suppressed = {comment.spot for comment in gathered.comments}
        for finding in sorted(gathered.findings, key=_order):
            if finding.spot in suppressed or selection.is_ignored(finding.rule, finding.file, finding.operator):
                continue
            if selection.is_active(finding.rule):
                self._findings.append(finding)
            elif finding.rule in rules.OBSTACLES:
                self._unselected_obstacles.append(finding)
        found_at = {finding.spot for finding in gathered.findings}
        self._about_comments = list(self._unused_comments(gathered.comments, found_at))

    def outcome(self, accepted: Baseline) -> Outcome:
        left = accepted.subtract_from(self._findings)
        findings = [*left, *self._about_comments, *self._unused_entries(accepted)]
        obstacles = accepted.subtract_from(self._unselected_obstacles)
        problems = [Problem(finding.file, finding.line, finding.message) for finding in obstacles]
        return Outcome(sorted(findings, key=_order), problems, len(self._findings) - len(left))

    def renewed(self, old: Baseline) -> list[Entry]:
        """The entries for this run's findings, and the old entries that it could not judge."""
        kept = Counter(entry for entry in old.entries if not self._covers(entry))
        found = Counter(map(Entry.of, self._findings))
        return list((kept | found).elements())

    def _covers(self, entry: Entry) -> bool:
        """Whether this run would have found what the entry stands for."""
        if not self._selection.applies(entry.rule, entry.file, entry.operator):
            return False
        if _home(entry.file, entry.operator) in self._hindered and entry.rule not in rules.OBSTACLES:
            return False
        if entry.operator:
            return self._scope.has_operator(entry.operator)
        is_about_source = entry.rule == malformed_file.RULE.name and entry.file != KERNEL_OPTIONS
        if is_about_source and not self._selection.pack_rules:
            return False
        return self._scope.has_file(entry.file)

    def _unused_entries(self, accepted: Baseline) -> Iterator[Finding]:
        if not self._selection.applies(baseline.RULE.name, accepted.file):
            return
        for entry, line in accepted.unused_by(self._findings):
            if self._covers(entry):
                about = f" for {entry.subject}" if entry.subject else ""
                message = f"{entry.file} no longer has this {entry.rule} finding{about}; delete the entry"
                yield baseline.RULE.at(accepted.file, line, message, " ".join(entry), entry.operator or None)

    def _unused_comments(self, comments: Mapping[Suppression, str], found_at: set[Spot]) -> Iterator[Finding]:
        for comment, directory in comments.items():
            if comment.spot in found_at or not self._selection.applies(suppressions.RULE.name, comment.file):
                continue
            if message := self._why_unused(comment, directory):
                yield suppressions.RULE.at(comment.file, comment.line, message, comment.rule, directory or None)

    def _why_unused(self, comment: Suppression, directory: str) -> str | None:
        """None if this run cannot tell that the comment is of no use."""
        if not comment.rule:
            return "this comment names no rule, so it suppresses nothing; write `opscan: ignore=RULE`"
        rule = self._selection.rules.get(comment.rule)
        if rule is None:
            if comment.rule in self._selection.known:
                return None
            message = f"there is no rule {comment.rule}, so this comment suppresses nothing"
            if similar := nearest(comment.rule, self._selection.known):
                message += f"; did you mean {similar[0]}?"
            return message
        if rule.pack:
            directory = ""
        elif not (directory or self._scope.is_whole):
            return None  # a header outside the operator may need the comment for another operator
        if not self._covers(Entry(rule.name, comment.file, directory, "")):
            return None
        return f"line {comment.target} has no {comment.rule} finding; remove the comment, or move it to its line"


def _home(file: str, operator: str | None) -> str:
    """The operator directory of a finding, or its file if it has no operator."""
    if operator:
        return directory_of_operator(operator)
    return file


def _order(finding: Finding) -> tuple[str, int, str, str, str]:
    return finding.file, finding.line, finding.rule, finding.operator or "", finding.message
