"""Plans the migration of operators. Each plan is verified on the text that it would write."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from opscan.facts import FileScan
from opscan.migrate.advice import Adviser
from opscan.migrate.calls import Merge, SourceFile, find_merges
from opscan.migrate.cmake_keys import Keys
from opscan.migrate.cpp_edits import rewritten
from opscan.migrate.edits import Rewrite
from opscan.migrate.outcome import Change, Options, Outcome, Remark, Unsafe
from opscan.migrate.selection import Selected, shared_files
from opscan.migrate.verification import verify_socs
from opscan.repo import Operator, Repository
from opscan.repo.tiling import Tiling

_KEYS_STAY = "the keys keep SoC names"


def plan(repository: Repository, selection: Sequence[Selected], options: Options) -> list[Change]:
    if options.widen and selection:
        options = options._replace(shared_files=shared_files(repository))
    adviser = Adviser(repository)

    def plan_directory(selected: Selected) -> list[Change]:
        return _DirectoryPlanner(repository, selected, options, adviser).changes()

    return list(chain.from_iterable(repository.runner.map(plan_directory, selection, "Planning")))


class _Draft(NamedTuple):
    """What the C++ of an operator allows, before its tiling keys have had their say."""

    operator: Operator
    merges: Sequence[Merge]
    outcome: Outcome


class _DirectoryPlanner:
    """Plans one directory. The operators of a flat project share their CMake, and may share files."""

    def __init__(self, repository: Repository, selected: Selected, options: Options, adviser: Adviser) -> None:
        self._repository = repository
        self._options = options
        self._adviser = adviser
        self._directory = selected.directory.path
        self._selected = selected.operators
        self._all_operators = repository.operators_in(selected.directory)
        scans = _whole_scans(self._all_operators)
        self._sources = {scan.file: SourceFile(repository.tree, scan) for scan in scans}

    def changes(self) -> list[Change]:
        has_keys = any(call.keys for call in self._repository.cmake_of(self._directory).calls)
        if has_keys and self._options.cmake_knows_archs:
            return [self._change(self._selected)]
        return [self._change(group) for group in _groups_sharing_files(self._selected)]

    def _change(self, operators: Sequence[Operator]) -> Change:
        registered = frozenset(soc for operator in self._all_operators for soc in operator.socs)
        keys = Keys(self._repository, self._directory, registered, self._options)
        drafts = [self._draft(operator, keys) for operator in operators]
        has_problems = any(operator.problems for operator in self._all_operators)
        if self._options.cmake_knows_archs and not has_problems:
            moves = [merge.move for draft in drafts for merge in draft.merges]
            earlier_archs = set().union(*map(_registered_archs, operators))
            keys.follow(moves, set(filter(self._options.wants, earlier_archs)))

        outcomes = []
        accepted = []
        for draft in drafts:
            outcome = self._settle(draft, keys)
            outcomes.append(outcome)
            accepted += [merge for merge in draft.merges if merge.move in outcome.moves]
        try:
            # CMake is written first. Arch keys serve the old calls too, if the process is killed then.
            return Change(tuple(outcomes), (*keys.rewrites(), *self._rewrites(accepted)))
        except Unsafe as unsafe:
            return Change(tuple(outcomes)).given_up(unsafe.remark)

    def _draft(self, operator: Operator, keys: Keys) -> _Draft:
        outcome = Outcome(operator.path)
        if operator.is_flat:
            outcome = Outcome(f"{operator.path} ({operator.name})")
        if operator.problems:
            return _Draft(operator, [], outcome._replace(problems=operator.problems))
        merges, left = find_merges(operator, self._sources, self._repository.table, self._options)
        if merges and self._options.cmake_knows_archs and keys.before.tiling_problems:
            return _Draft(operator, [], outcome._replace(problems=keys.before.tiling_problems))
        kept = []
        for merge in merges:
            if reason := self._why_sibling_has_no_tiling(operator, merge):
                left.append(merge.move.refused(reason))
            else:
                kept.append(merge)
        return _Draft(operator, kept, outcome._replace(left=tuple(left)))

    def _why_sibling_has_no_tiling(self, operator: Operator, merge: Merge) -> Remark | None:
        gains = merge.move.gains
        sibling = merge.move.socs[0]
        if gains and (lack := Tiling(self._repository, operator).missing().get(sibling)):
            reason = Remark(lack.file, lack.line, f"{sibling} has none itself; see `opscan rules no-tiling-source`")
            return reason.as_reason_for(f"{', '.join(gains)} would get no tiling")
        return None

    def _settle(self, draft: _Draft, keys: Keys) -> Outcome:
        """Drop the moves whose gained SoCs would lack tiling, and collect the notes of the others."""
        moves = []
        notes = []
        left = list(draft.outcome.left)
        for merge in draft.merges:
            move = merge.move
            gains = ", ".join(move.gains)
            gap = keys.guarded_tiling(move) or keys.missing_tiling(move)
            obstacle = keys.obstacles.get(move.arch)
            if gap and self._options.cmake_knows_archs:
                reason = obstacle or gap
                left.append(move.refused(reason.as_reason_for(f"{gains} would not get its tiling")))
                continue
            moves.append(move)
            if gap:
                notes.append(gap.as_reason_for(f"give {gains} the same tiling by hand"))
            elif obstacle:
                notes.append(obstacle.as_reason_for(_KEYS_STAY))
            notes += self._adviser.notes_on_gains(draft.operator, move, keys)

        earlier_archs = _registered_archs(draft.operator)
        for arch, obstacle in keys.obstacles.items():
            if arch in earlier_archs:
                left.append(obstacle.as_reason_for(_KEYS_STAY))
        own_archs = earlier_archs | {move.arch for move in moves}
        return draft.outcome._replace(
            moves=tuple(moves),
            moved_keys=tuple(arch for arch in keys.moved if arch in own_archs),
            left=tuple(left),
            notes=tuple(notes),
        )

    def _rewrites(self, merges: Sequence[Merge]) -> list[Rewrite]:
        rewrites = []
        for file in sorted({merge.move.file for merge in merges}):
            source = self._sources[file]
            merges_in_file = [merge for merge in merges if merge.move.file == file]
            rewrite = Rewrite(file, source.outline.text, rewritten(source.outline, merges_in_file))
            verify_socs(self._repository, source.scan, rewrite, merges_in_file)
            rewrites.append(rewrite)
        return rewrites


def _registered_archs(operator: Operator) -> set[str]:
    return {registration.arch for registration in operator.registrations if registration.arch}


def _whole_scans(operators: Iterable[Operator]) -> Iterable[FileScan]:
    """Return each file's scan with all its definitions. An operator's own scan has only its own."""
    scans: dict[str, FileScan] = {}
    for operator in operators:
        for scan in operator.scans:
            definitions = scan.definitions
            if scan.file in scans:
                definitions = scans[scan.file].definitions + definitions
            scans[scan.file] = scan._replace(definitions=definitions)
    return scans.values()


def _groups_sharing_files(operators: Iterable[Operator]) -> list[list[Operator]]:
    groups: list[list[Operator]] = []
    for operator in operators:
        joined = []
        for group in list(groups):
            if _files_of(group) & _files_of([operator]):
                groups.remove(group)
                joined += group
        groups.append([*joined, operator])
    return groups


def _files_of(operators: Iterable[Operator]) -> set[str]:
    return {scan.file for operator in operators for scan in operator.scans}
