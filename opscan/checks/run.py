"""One run of `opscan check`: gathers the findings, then sets aside those that the repository has accepted."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from opscan.checks import baseline, gathering, rules, suppressions
from opscan.checks.baseline import Entry
from opscan.checks.finding import Finding, Spot
from opscan.checks.rules import malformed_file
from opscan.checks.scope import Scope, directory_of_operator
from opscan.checks.selection import Selection
from opscan.errors import nearest
from opscan.facts import Problem
from opscan.repo.kernel_configs import KERNEL_OPTIONS
from opscan.repo.repository import Repository


class Run:
    def __init__(self, repository: Repository, selection: Selection, paths: Sequence[str]) -> None:
        self._tree, self._selection = repository.tree, selection
        self._scope = Scope(repository, paths, needs_operators=not selection.has_packs)
        found, comments, self.extent = gathering.gather(repository, self._scope, selection)
        obstacles = [each for each in found if each.rule in rules.OBSTACLES]
        self._unclear = {directory_of_operator(each.operator) if each.operator else each.file for each in obstacles}
        accepted = {each.spot for each in comments}
        used = accepted & {each.spot for each in found}
        found = sorted((each for each in found if each.spot not in accepted), key=_order)
        self._findings = [each for each in found if selection.applies(each.rule, each.file, each.operator)]
        self._about_comments = list(self._unused_comments(comments, used))
        self._unselected_obstacles = [
            each
            for each in found
            if each.rule in rules.OBSTACLES
            and not (selection.is_active(each.rule) or selection.is_ignored(each.rule, each.file, each.operator))
        ]

    def findings(self, entries: Sequence[tuple[Entry, int]], baseline_path: str) -> tuple[list[Finding], int]:
        """What is left to report, and how many findings the baseline accepted."""
        new, unused = baseline.subtract(self._findings, entries)
        shown = [*new, *self._about_comments]
        file = self._tree.resolve(self._tree.from_root(os.path.abspath(baseline_path)))
        for entry, line in unused:
            if self._covers(entry) and self._selection.applies(baseline.RULE.name, file):
                about = f" for {entry.subject}" if entry.subject else ""
                message = f"{entry.file} no longer has this {entry.rule} finding{about}; delete the entry"
                shown.append(baseline.RULE.at(file, line, message, " ".join(entry), entry.operator or None))
        return sorted(shown, key=_order), len(self._findings) - len(new)

    def problems(self, entries: Sequence[tuple[Entry, int]]) -> list[Problem]:
        """What hinders the selected rules is never passed over just because its own rule was not selected."""
        new, _ = baseline.subtract(self._unselected_obstacles, entries)
        return [Problem(each.file, each.line, each.message) for each in new]

    def new_baseline(self, old: Sequence[tuple[Entry, int]]) -> list[Entry]:
        """This run's findings, and the old entries that it could not judge."""
        kept = Counter(entry for entry, _ in old if not self._covers(entry))
        return list((kept | Counter(map(Entry.of, self._findings))).elements())

    def _covers(self, entry: Entry) -> bool:
        """Whether this run would have found what the entry stands for."""
        if not self._selection.applies(entry.rule, entry.file, entry.operator):
            return False
        where = directory_of_operator(entry.operator) if entry.operator else entry.file
        if where in self._unclear and entry.rule not in rules.OBSTACLES:
            return False
        if entry.operator:
            return self._scope.has_operator(entry.operator)
        if entry.rule == malformed_file.RULE.name and entry.file != KERNEL_OPTIONS and not self._selection.pack_rules:
            return False
        return self._scope.has_file(entry.file)

    def _unused_comments(self, comments: Mapping[suppressions.Suppression, str], used: set[Spot]) -> Iterator[Finding]:
        selection = self._selection
        for each, directory in comments.items():
            if each.spot in used or not selection.applies(suppressions.RULE.name, each.file):
                continue
            rule = selection.rules.get(each.rule)
            if not each.rule:
                message = "this comment names no rule, so it suppresses nothing; write `opscan: ignore=RULE`"
            elif rule is None and each.rule not in selection.known:
                advice = "".join(f"; did you mean {name}?" for name in nearest(each.rule, selection.known)[:1])
                message = f"there is no rule {each.rule}, so this comment suppresses nothing{advice}"
            elif (
                rule
                and self._covers(Entry(rule.name, each.file, "" if rule.pack else directory, ""))
                # A header outside the operator may need the comment for another one.
                and (rule.pack or directory or self._scope.is_whole)
            ):
                message = f"line {each.target} has no {each.rule} finding; remove the comment, or move it to its line"
            else:
                continue
            yield suppressions.RULE.at(each.file, each.line, message, each.rule, directory or None)


def _order(finding: Finding) -> tuple[str, int, str, str, str]:
    return finding.file, finding.line, finding.rule, finding.operator or "", finding.message
