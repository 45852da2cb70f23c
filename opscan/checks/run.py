"""One run of `opscan check`. It gathers the findings, and sets aside the accepted ones."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from opscan.checks import baseline, gathering, rules, suppressions
from opscan.checks.baseline import Accepted, Baseline, Entry
from opscan.checks.finding import Finding, Spot
from opscan.checks.rules import malformed_file, shadows_operator
from opscan.checks.scope import Scope
from opscan.checks.selection import Selection
from opscan.checks.suppressions import Suppression
from opscan.cmake import is_cmake_file
from opscan.errors import nearest
from opscan.facts import Problem
from opscan.layout.directories import KERNEL_OPTIONS
from opscan.model import Repository
from opscan.tree import Unreadable
from opscan.tree.fence import Outside
from opscan.tree.suffixes import CODE


class Outcome(NamedTuple):
    findings: list[Finding]  # what is left to report, in order
    problems: list[Problem]  # the findings of obstacle rules that were not selected
    in_baseline: int  # how many findings the baseline accepted
    in_base: int | None  # how many the merge base has too; None if there is no such base


class Inheritance(NamedTuple):
    """What a merge base says about the findings of a run."""

    old: Sequence[Finding] = ()  # The base has them too.
    worse: Mapping[Finding, str] = {}  # The base has them, but milder. The value says how.
    uncovered: Sequence[Finding] = ()  # In the base, a fault that is now repaired may hide them.


class Run:
    def __init__(self, repository: Repository, selection: Selection, scope: Scope) -> None:
        self.repository = repository
        self.selection = selection
        self.scope = scope
        gathered = gathering.gather(repository, scope, selection)
        self.extent = gathered.extent
        # The obstacle rules that have found something, by operator directory or by file.
        self._obstacles: dict[str, set[str]] = {}
        for finding in gathered.findings:
            if finding.rule in rules.OBSTACLES:
                home = self._home(finding.file, finding.operator)
                self._obstacles.setdefault(home, set()).add(finding.rule)

        self._findings: list[Finding] = []
        self._unselected_obstacles: list[Finding] = []
        suppressed = {comment.spot for comment in gathered.comments}
        for finding in sorted(gathered.findings, key=_order):
            is_ignored = selection.is_ignored(finding.rule, finding.file, finding.operator)
            if is_ignored or finding.spot in suppressed:
                continue
            if selection.is_active(finding.rule):
                self._findings.append(finding)
            elif finding.rule in rules.OBSTACLES:
                self._unselected_obstacles.append(finding)
        found_at = {finding.spot for finding in gathered.findings}
        self._about_comments = list(self._unused_comments(gathered.comments, found_at))

    def all_findings(self, accepted: Baseline) -> list[Finding]:
        """All that this run may report, with the findings that the baseline accepts."""
        unused = [*self._about_comments, *self._unused_entries(accepted)]
        return [*self._findings, *self._unselected_obstacles, *unused]

    def outcome(self, accepted: Baseline, inherited: Inheritance | None = None) -> Outcome:
        """What is left of `all_findings` after the baseline and the merge base."""
        old, worse, uncovered = inherited or Inheritance()
        new = _without(self.all_findings(accepted), [*old, *uncovered])
        left = [
            finding.got_worse(worse[finding]) if finding in worse else finding
            for finding in accepted.unused_by(old).subtract_from(new, worse)
        ]
        findings = []
        problems = self._unseen()
        for finding in sorted(left, key=_order):
            if self.selection.is_active(finding.rule):
                findings.append(finding)
            else:
                problems.append(Problem(finding.file, finding.line, finding.message))
        if self.selection.runs(shadows_operator.RULE):
            problems += shadows_operator.hindrances(self.scope)
        in_baseline = self._count_selected(new) - len(findings)
        in_base = None if inherited is None else self._count_selected(old)
        return Outcome(findings, problems, in_baseline, in_base)

    def _unseen(self) -> list[Problem]:
        """The places in scope that may hold something that no rule has seen."""
        unlisted = self.scope.unlisted(self.selection.has_packs)
        return sorted({*self.scope.hidden, *unlisted, *self._unreadable_links()})

    def _unreadable_links(self) -> Iterator[Problem]:
        """Code or scripts that lie outside the work tree, unless a finding is in that file."""
        layout = self.repository.layout
        reported = {finding.file for finding in (*self._findings, *self._unselected_obstacles)}
        for link in sorted(layout.links.keys() - reported):
            is_read = is_cmake_file(link) or link.endswith((".sh", *CODE))
            if is_read and self.scope.checks_file(link) and not layout.is_configured_out(link):
                try:
                    layout.tree.read(link)
                except Unreadable as error:
                    if isinstance(error, Outside):
                        yield Problem(link, 1, f"this link {error}")

    def _count_selected(self, findings: Iterable[Finding]) -> int:
        return sum(self.selection.is_active(finding.rule) for finding in findings)

    def renewed(self, old: Baseline) -> list[Accepted]:
        """The entries for this run's findings, and the old entries that it could not judge."""
        unused = old.unused_by(self._findings).entries
        kept = [accepted for accepted in unused if not self._covers(accepted.entry)]
        return [*kept, *map(Accepted.of, self._findings)]

    def _covers(self, entry: Entry) -> bool:
        """Whether this run would have found what the entry stands for."""
        if not self.selection.applies(entry.rule, entry.file, entry.operator):
            return False
        if self._is_hindered(entry) or self.repository.layout.is_vendored(entry.operator or "."):
            return False
        if entry.operator:
            return self.scope.has_operator(entry.operator)
        is_malformed = entry.rule == malformed_file.RULE.name
        if (
            is_malformed
            and not entry.file.endswith(KERNEL_OPTIONS)
            and not self.selection.pack_rules
        ):
            return False  # only packs read the sources outside operators
        return self.scope.has_file(entry.file)

    def _is_hindered(self, entry: Entry) -> bool:
        if entry.rule in rules.ABOUT_LISTS and self.scope.marked_lists.problems:
            return True
        home = self._home(entry.file, entry.operator)
        obstacles = self._obstacles.get(home, set()) - {entry.rule}
        if self.selection.rules[entry.rule].pack:
            return bool(obstacles)
        return any(entry.rule in rules.OBSTACLES[obstacle] for obstacle in obstacles)

    def _home(self, file: str, operator: str | None) -> str:
        """The operator directory of a finding, or its file if it has no operator."""
        if operator:
            return self.scope.directory_of_operator(operator)
        return file

    def _unused_entries(self, accepted: Baseline) -> Iterator[Finding]:
        if not self.selection.applies(baseline.RULE.name, accepted.file):
            return
        for entry, _, _, line in accepted.unused_by(self._findings).entries:
            if self._covers(entry):
                about = f" for {entry.subject}" if entry.subject else ""
                message = (
                    f"{entry.file} no longer has this {entry.rule} finding{about}; delete the entry"
                )
                yield baseline.RULE.at(
                    accepted.file, line, message, " ".join(entry), entry.operator or None
                )

    def _unused_comments(
        self, comments: Mapping[Suppression, str], found_at: set[Spot]
    ) -> Iterator[Finding]:
        for comment, directory in comments.items():
            is_judged = self.selection.applies(suppressions.RULE.name, comment.file)
            if comment.spot in found_at or not is_judged:
                continue
            if message := self._why_unused(comment, directory):
                yield suppressions.RULE.at(
                    comment.file, comment.line, message, comment.rule, directory or None
                )

    def _why_unused(self, comment: Suppression, directory: str) -> str | None:
        """None if this run cannot tell that the comment is of no use."""
        if not comment.rule:
            return (
                "this comment names no rule, so it suppresses nothing; write `opscan: ignore=RULE`"
            )
        rule = self.selection.rules.get(comment.rule)
        if rule is None:
            if comment.rule in self.selection.known:
                return None
            message = f"there is no rule {comment.rule}, so this comment suppresses nothing"
            if similar := nearest(comment.rule, self.selection.known):
                message += f"; did you mean {similar[0]}?"
            return message
        if rule.pack:
            directory = ""
        elif not (directory or self.scope.is_whole):
            return None  # a header outside the operator may need the comment for another operator
        if not self._covers(Entry(rule.name, comment.file, directory, "")):
            return None
        return (
            f"line {comment.target} has no {comment.rule} finding; "
            "remove the comment, or move it to its line"
        )


def _without(findings: Iterable[Finding], others: Iterable[Finding]) -> list[Finding]:
    return list((Counter(findings) - Counter(others)).elements())


def _order(finding: Finding) -> tuple[str, int, str, str, str]:
    return finding.file, finding.line, finding.rule, finding.operator or "", finding.message
