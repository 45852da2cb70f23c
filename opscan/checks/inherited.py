"""Which findings an earlier commit has too, for `opscan check --base`.

The rules run again on that commit, but only where there are findings to compare.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence

from opscan.checks import baseline, rules, suppressions
from opscan.checks.baseline import Baseline, Entry
from opscan.checks.finding import Finding
from opscan.checks.rules import definition_name, shadows_operator
from opscan.checks.run import Inheritance, Run
from opscan.checks.scope import Scope
from opscan.checks.sources import Sources
from opscan.definitions.moves import find_moves
from opscan.definitions.operator import Operator
from opscan.layout.directories import DEFINITION_SUFFIX
from opscan.lookup.earlier import on_earlier_tree
from opscan.model import Repository, open_tree
from opscan.tree import Tree
from opscan.tree.changes import Changes
from opscan.tree.git import Git
from opscan.tree.paths import is_within

# Whether these rules report something depends on how much a run has checked.
_ABOUT_THE_RUN = (baseline.RULE.name, suppressions.RULE.name)


def changes_since(base: str, root: str, revision: str | None) -> Changes:
    """From where a revision left the base. Without a revision, that is HEAD with the work tree."""
    git = Git(root, "find the merge base", "Leave out --base.")
    head = None if revision is None else git.require_commit(revision)
    return Changes.between(git, git.merge_base(base, "", "leave out --base", head or "HEAD"), head)


def inherited_findings(run: Run, accepted: Baseline, changes: Changes) -> Inheritance:
    findings = run.all_findings(accepted)
    if not findings:
        return Inheritance()
    (merge_base,) = changes.since
    base, _ = on_earlier_tree(run.repository, open_tree(run.repository.root, merge_base))
    deleted = [path for path in changes.files if not run.repository.tree.has_entry(path)]
    paths = _paths_to_compare(findings, run.scope, base.tree, deleted)
    scope = Scope(base, paths, run.scope.against)
    earlier = Run(base, run.selection, scope).all_findings(accepted)
    moves = _moves(scope.operators, run.repository, findings)
    new_types = _renamed_types(scope.operators, run.repository)

    before = _Side(base.tree, run.repository.tree, earlier, moves, new_types)
    after = _Side(run.repository.tree, base.tree, findings, {}, {})
    old = []
    worse = {}
    # The strictest key goes first. So if two findings are alike, the one that was added is left.
    for key in (
        _Side.same_line,
        _Side.same_file,
        _Side.moved_file,
        _Side.renamed_file,
        _Side.renamed_type,
    ):
        for then, now in _take_pairs(before, after, key):
            if how := now.worsening(then.severity, then.faults):
                worse[now] = how
            else:
                old.append(now)
    repaired = [finding for finding in before.unpaired if finding.rule in rules.OBSTACLES]
    changed = set(changes.files)

    def may_have_hidden(obstacle: Finding, finding: Finding) -> bool:
        """Whether the finding is about something that was there, where no rule could see it."""
        if finding.rule not in rules.OBSTACLES[obstacle.rule] - {obstacle.rule}:
            return False
        if finding.file == obstacle.file:
            code = after.code(finding)
            return before.count(code, finding.file) >= after.count(code, finding.file)
        homes = {scope.directory_of_operator(each.operator or "") for each in (obstacle, finding)}
        return len(homes) == 1 and "" not in homes and finding.file not in changed

    uncovered = [
        finding
        for finding in after.unpaired
        if any(may_have_hidden(obstacle, finding) for obstacle in repaired)
    ]
    return Inheritance(old, worse, uncovered)


def _paths_to_compare(
    findings: Sequence[Finding], scope: Scope, base: Tree, deleted: Sequence[str]
) -> set[str]:
    paths: set[str] = set()
    for finding in findings:
        if finding.operator:
            paths.update((scope.directory_of_operator(finding.operator), finding.file))
        elif finding.rule in _ABOUT_THE_RUN:
            paths.update(scope.paths)
        else:
            paths.add(finding.file)
    places = {finding.file for finding in findings} | {
        finding.operator or "." for finding in findings
    }
    if not all(map(base.exists, places)):
        # A new file may be a deleted one that has moved.
        paths.update(filter(base.has_entry, deleted))
    return paths


def _moves(
    old_operators: Sequence[Operator], repository: Repository, findings: Sequence[Finding]
) -> dict[str, str]:
    """Only a move to an operator with findings matters, so the others are not scanned."""
    paths = {finding.operator for finding in findings if finding.operator}
    paths |= {old.path for old in old_operators}
    new_operators = [new for path in sorted(paths) for new in _operators_at(repository, path)]
    return find_moves(old_operators, new_operators)


def _renamed_types(old_operators: Sequence[Operator], repository: Repository) -> dict[str, str]:
    """The new name of each type that gave way to one other type at the same path."""
    old_types: dict[str, set[str]] = defaultdict(set)
    for old in old_operators:
        old_types[old.path] |= old.types
    new_names = {}
    for path, before in old_types.items():
        after = {name for new in _operators_at(repository, path) for name in new.types}
        if len(before - after) == len(after - before) == 1:
            new_names[min(before - after)] = min(after - before)
    return new_names


def _operators_at(repository: Repository, path: str) -> list[Operator]:
    directory = repository.inventory.directory_of(path)
    if directory is None:
        return []
    return [
        operator
        for operator in repository.inventory.operators_in(directory)
        if operator.path == path
    ]


class _Side:
    """The findings of one commit that have no partner in the other commit yet.

    The first five methods give keys. Two findings with equal keys are partners.
    """

    def __init__(
        self,
        tree: Tree,
        other: Tree,
        findings: Iterable[Finding],
        moves: dict[str, str],
        new_types: dict[str, str],
    ) -> None:
        self._sources = Sources(tree)
        self._other = other
        self._moves = moves
        self._new_types = new_types
        self.unpaired = list(findings)

    def same_line(self, finding: Finding) -> Hashable | None:
        return self._entry(finding), self.code(finding)

    def same_file(self, finding: Finding) -> Hashable | None:
        return self._entry(finding)

    def moved_file(self, finding: Finding) -> Hashable | None:
        if self._other.exists(finding.file):
            return None
        return self._entry(finding)._replace(file=os.path.basename(finding.file))

    def renamed_file(self, finding: Finding) -> Hashable | None:
        if self._other.exists(finding.file):
            return None
        return self._entry(finding)._replace(file=""), self.code(finding)

    def renamed_type(self, finding: Finding) -> Hashable | None:
        if finding.rule == shadows_operator.RULE.name:
            return None  # Under another name, the operator hides another one.
        words = [self._new_types.get(word, word) for word in finding.subject.split(" ")]
        return self._entry(finding)._replace(subject=" ".join(words))

    def code(self, finding: Finding) -> str:
        lines = self._sources.lines(finding.file)
        return "".join(lines[finding.line - 1 : finding.line]).strip()

    def count(self, code: str, file: str) -> int:
        """How many lines of the file have this code."""
        return [line.strip() for line in self._sources.lines(file)].count(code)

    def _entry(self, finding: Finding) -> Entry:
        """The finding as it would be after its operator's move."""
        old_path = finding.operator or ""
        new_path = self._moves.get(old_path)
        if new_path is None:
            return Entry.of(finding)
        moved = finding._replace(operator=new_path)
        if old_path != "." and is_within(finding.file, old_path):
            moved = moved._replace(file=new_path + finding.file.removeprefix(old_path))
        if finding.rule == definition_name.RULE.name:
            # The subject of this rule is made from the name of the directory.
            moved = moved._replace(subject=os.path.basename(new_path) + DEFINITION_SUFFIX)
        return Entry.of(moved)


def _take_pairs(
    before: _Side, after: _Side, key: Callable[[_Side, Finding], Hashable | None]
) -> list[tuple[Finding, Finding]]:
    """Removes the findings that have a partner from both sides, and returns the pairs.

    A finding whose key is None gets no partner.
    """
    waiting: dict[Hashable | None, list[Finding]] = defaultdict(list)
    for finding in before.unpaired:
        waiting[key(before, finding)].append(finding)
    paired = []
    unpaired = []
    for finding in after.unpaired:
        its_key = key(after, finding)
        if its_key is not None and waiting[its_key]:
            alike = waiting[its_key]
            as_bad = (old for old in alike if not finding.worsening(old.severity, old.faults))
            partner = next(as_bad, alike[0])
            alike.remove(partner)
            paired.append((partner, finding))
        else:
            unpaired.append(finding)
    before.unpaired = [finding for left in waiting.values() for finding in left]
    after.unpaired = unpaired
    return paired
