"""Plans the migration of operators, and proves each plan by scanning the text that it would write."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Protocol

from opscan.facts import Definition, FileScan, Problem
from opscan.migrate.advice import Adviser
from opscan.migrate.calls import Merge, SourceFile, find_merges, stays
from opscan.migrate.cmake_keys import Keys
from opscan.migrate.cpp_edits import rewritten
from opscan.migrate.edits import Rewrite, with_rewrites
from opscan.migrate.outcome import Change, Options, Outcome, Remark, Unsafe
from opscan.migrate.selection import Selected, shared_files
from opscan.repo.layout import OperatorDir
from opscan.repo.operator import Operator
from opscan.repo.repository import Repository

_KEYS_STAY = "the keys keep SoC names"


class Foresight(Protocol):
    """What `opscan check` knows about one operator directory."""

    def missing_tiling(self, soc: str) -> Problem | None: ...

    def denial(self, soc: str) -> Problem | None: ...


def plan(
    repository: Repository,
    selection: Sequence[Selected],
    options: Options,
    foresee: Callable[[Repository, OperatorDir], Foresight],
) -> list[Change]:
    if options.widen and selection:
        options = options._replace(shared_files=shared_files(repository))
    adviser = Adviser(repository)

    def plan_directory(selected: Selected) -> list[Change]:
        return _Directory(repository, selected, options, adviser, foresee(repository, selected.directory)).changes()

    return [each for changes in repository.runner.map(plan_directory, selection, "Planning") for each in changes]


class _Directory:
    """The operators of a flat project share their CMake, and may share files."""

    def __init__(
        self, repository: Repository, selected: Selected, options: Options, adviser: Adviser, foresight: Foresight
    ) -> None:
        self._repository, self._selected, self._options, self._adviser = repository, selected, options, adviser
        self._foresight = foresight
        self._all = repository.operators_in(selected.directory)
        self._sources = {each.file: SourceFile(repository.tree, each) for each in _whole_scans(self._all)}

    def changes(self) -> list[Change]:
        operators = self._selected.operators
        has_keys = len(operators) > 1 and any(each.keys for each in self._repository.build(self._path).calls)
        groups = [operators] if has_keys and self._options.cmake_knows_archs else _sharing_files(operators)
        return [self._change(each) for each in groups]

    @property
    def _path(self) -> str:
        return self._selected.directory.path

    def _change(self, operators: Sequence[Operator]) -> Change:
        registered = frozenset(soc for each in self._all for soc in each.socs)
        keys = Keys(self._repository, self._path, registered, self._options)
        found = [(each, *self._find(each, keys)) for each in operators]
        if self._options.cmake_knows_archs and not any(each.problems for each in self._all):
            # Keys also catch up with calls that moved earlier.
            earlier = {arch for each in operators for arch in _archs(each) if self._options.wants(arch)}
            keys.follow([merge.move for _, merges, _ in found for merge in merges], earlier)
        outcomes = tuple(self._settle(*each, keys) for each in found)
        accepted = [
            merge
            for (_, merges, _), outcome in zip(found, outcomes, strict=True)
            for merge in merges
            if merge.move in outcome.moves
        ]
        try:
            # CMake first: keys that name archs serve the old calls too, should the process be killed in between.
            return Change(outcomes, (*keys.rewrites(), *self._rewrite(accepted)))
        except Unsafe as unsafe:
            return Change(outcomes).given_up(unsafe.remark)

    def _find(self, operator: Operator, keys: Keys) -> tuple[list[Merge], Outcome]:
        outcome = Outcome(f"{operator.path} ({operator.name})" if operator.is_flat else operator.path)
        if operator.problems:
            return [], outcome._replace(problems=operator.problems)
        merges, left = find_merges(operator, self._sources, self._repository.table, self._options)
        if merges and self._options.cmake_knows_archs and keys.before.tiling_problems:
            return [], outcome._replace(problems=keys.before.tiling_problems)
        sound = []
        for merge in merges:
            move = merge.move
            if move.gains and (fault := self._foresight.missing_tiling(move.socs[0])):
                left.append(stays(move, Remark(*fault).within(f"{', '.join(move.gains)} would get no tiling")))
            else:
                sound.append(merge)
        return sound, outcome._replace(left=tuple(left))

    def _settle(self, operator: Operator, merges: Sequence[Merge], outcome: Outcome, keys: Keys) -> Outcome:
        """Drops the moves whose gained SoCs would lack tiling, where CMake could have given it."""
        moves, left, notes = [], list(outcome.left), []
        for move in (each.move for each in merges):
            gap = keys.guarded_tiling(move) or keys.missing_tiling(move)
            obstacle = keys.obstacles.get(move.arch)
            if gap and self._options.cmake_knows_archs:
                left.append(stays(move, (obstacle or gap).within(f"{', '.join(move.gains)} would not get its tiling")))
                continue
            moves.append(move)
            if gap:
                notes.append(gap.within(f"give {', '.join(move.gains)} the same tiling by hand"))
            elif obstacle:
                notes.append(obstacle.within(_KEYS_STAY))
            notes += self._adviser.for_gains(operator, move, keys)
            notes += (Remark(*each) for each in map(self._foresight.denial, move.gains) if each)
        left += [each.within(_KEYS_STAY) for arch, each in keys.obstacles.items() if arch in _archs(operator)]
        archs = _archs(operator) | {each.arch for each in moves}
        moved_keys = tuple(each for each in keys.moved if each in archs)
        return outcome._replace(moves=tuple(moves), moved_keys=moved_keys, left=tuple(left), notes=tuple(notes))

    def _rewrite(self, merges: Sequence[Merge]) -> list[Rewrite]:
        rewrites = []
        for file in sorted({each.move.file for each in merges}):
            source, own = self._sources[file], [each for each in merges if each.move.file == file]
            rewrite = Rewrite(file, source.outline.text, rewritten(source.outline, own))
            scan = self._repository.scanner_on(with_rewrites(self._repository.tree, [rewrite])).scan(file)
            expected = {each.type: self._expected(each, own) for each in source.scan.definitions}
            if scan.problems or {each.type: _summary(each) for each in scan.definitions} != expected:
                cause = scan.problems[0].message if scan.problems else "other SoCs than it should"
                raise Unsafe(file, own[0].move.line, f"nothing moves, as scanning the new text gave: {cause}")
            rewrites.append(rewrite)
        return rewrites

    def _expected(self, definition: Definition, merges: Iterable[Merge]) -> Counter[tuple[str, str | None, str | None]]:
        moves = [each.move for each in merges if each.type == definition.type]
        moved = {soc: each.arch for each in moves for soc in (*each.socs, *each.gains)}
        kept = {entry: count for entry, count in _summary(definition).items() if entry[0] not in moved}
        return Counter(kept) + Counter((soc, arch, None) for soc, arch in moved.items())


def _archs(operator: Operator) -> set[str]:
    return {each.arch for each in operator.registrations if each.arch}


def _summary(definition: Definition) -> Counter[tuple[str, str | None, str | None]]:
    return Counter((each.soc, each.arch, each.condition) for each in definition.registrations)


def _whole_scans(operators: Iterable[Operator]) -> Iterable[FileScan]:
    """An operator's scan of a file has only its own definitions. These have all."""
    scans: dict[str, FileScan] = {}
    for scan in (each for operator in operators for each in operator.scans):
        known = scans[scan.file].definitions if scan.file in scans else ()
        scans[scan.file] = scan._replace(definitions=(*known, *scan.definitions))
    return scans.values()


def _sharing_files(operators: Iterable[Operator]) -> list[Sequence[Operator]]:
    groups: list[Sequence[Operator]] = []
    for operator in operators:
        files = {each.file for each in operator.scans}
        joined = [group for group in groups if any(scan.file in files for each in group for scan in each.scans)]
        groups = [each for each in groups if each not in joined]
        groups.append([*(each for group in joined for each in group), operator])
    return groups
