"""Plans the migration of operators. Each plan is verified on the text that it would write."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property, partial
from itertools import chain
from typing import NamedTuple

from opscan.builds.build import Build
from opscan.builds.soc_table import arch_variables_file, read_arch_variables, understands_archs
from opscan.definitions.operator import Operator
from opscan.editing.draft import Draft
from opscan.editing.edits import Remark, Rewrite, Unsafe, with_rewrites
from opscan.facts import FileScan
from opscan.migrate.calls import find_merges
from opscan.migrate.cmake_keys import Keys
from opscan.migrate.consequences import check_opbase_table, check_sibling_tiling
from opscan.migrate.cpp_edits import rewritten
from opscan.migrate.gains import equip_gains
from opscan.migrate.macro_defaults import without_defaults
from opscan.migrate.other_builds import check_other_builds
from opscan.migrate.outcome import Change, Merge, Move, Options, Outcome
from opscan.migrate.selection import Selected, shared_files
from opscan.migrate.source_file import SourceFile
from opscan.migrate.verification import verify
from opscan.model import Repository
from opscan.port.rivals import Rivals
from opscan.readiness import Need, Readiness
from opscan.tree import Unreadable

_FEW = 20  # operators, for which a run of the build should pass over the others
_KEYS_STAY = "the keys keep SoC names"


class Migration:
    """What the plans of all directories share."""

    def __init__(self, repository: Repository, options: Options) -> None:
        self.repository = repository
        self.any_build = repository.without_macros()  # -D and -U must not hide what an edit affects
        self.options = options._replace(redefined_archs=_redefined_archs(repository))
        self.readiness_of = cache(partial(Readiness, repository))
        self.rivals = Rivals(repository) if options.widen else None

    def plan(self, selection: Sequence[Selected]) -> list[Change]:
        if self.options.widen and selection:
            self.options = self.options._replace(shared_files=shared_files(self.any_build))

        def plan_directory(selected: Selected) -> list[Change]:
            return _DirectoryPlanner(self, selected).changes()

        if len(selection) <= _FEW:
            for build in {self.repository.builds.of(each.directory.path) for each in selection}:
                build.runs.expect(each.directory.path for each in selection)
        by_directory = self.repository.runner.map(plan_directory, selection, "Planning")
        return list(chain.from_iterable(by_directory))

    def lacks(self, changes: Iterable[Change]) -> dict[Build, list[Need]]:
        """Return what each build that is changed lacks for these changes, or may lack."""
        archs_by_build: dict[Build, set[str]] = {}
        for change in changes:
            for rewrite in change.rewrites[:1]:
                archs = archs_by_build.setdefault(self.repository.builds.of(rewrite.file), set())
                archs.update(move.arch for outcome in change.outcomes for move in outcome.moves)
        return {
            build: self.readiness_of(build).lacking_for(archs)
            for build, archs in archs_by_build.items()
        }


def _redefined_archs(repository: Repository) -> frozenset[str]:
    tree, table = repository.tree, repository.table
    if not repository.config.archs or not understands_archs(tree):
        return frozenset()
    in_cmake = read_arch_variables(tree, arch_variables_file(tree))
    return frozenset(
        arch for arch in table.archs if set(table.socs_of(arch)) != set(in_cmake.socs_of(arch))
    )


class _Candidate(NamedTuple):
    """What the C++ of an operator allows, before its tiling keys have had their say."""

    operator: Operator
    merges: Sequence[Merge]
    outcome: Outcome


class _DirectoryPlanner:
    """Plans one directory.

    The operators of a flat project share their CMake, and may share files.
    """

    def __init__(self, migration: Migration, selected: Selected) -> None:
        self._migration = migration
        self._repository = migration.repository
        self._options = migration.options
        self._operator_directory = selected.directory
        self._directory = selected.directory.path
        self._build = self._repository.builds.of(self._directory)
        self._selected = selected.operators
        self._all_operators = self._repository.inventory.operators_in(selected.directory)
        self._in_any_build = migration.any_build.inventory.operators_in(selected.directory)
        self._scans_in_any_build = _whole_scans(self._in_any_build)
        self._sources = {}
        for file, scan in _whole_scans(self._all_operators).items():
            headers = self._scans_in_any_build.get(file, scan).headers
            self._sources[file] = SourceFile(self._repository, scan, [*scan.headers, *headers])

    def changes(self) -> list[Change]:
        keys = self._new_keys()
        if len(self._selected) == 1 or keys.may_be_edited:
            return [self._change(self._selected, keys)]
        return [
            self._change(group, self._new_keys()) for group in _groups_sharing_files(self._selected)
        ]

    def _new_keys(self) -> Keys:
        registered = frozenset(soc for operator in self._in_any_build for soc in operator.socs)
        return Keys(self._repository, self._directory, registered, self._options)

    def _change(self, operators: Sequence[Operator], keys: Keys) -> Change:
        candidates = [self._candidate(operator, keys) for operator in operators]
        if not any(operator.problems for operator in (*self._all_operators, *self._in_any_build)):
            moves = [merge.move for candidate in candidates for merge in candidate.merges]
            earlier_archs = set().union(*map(_registered_archs, operators))
            keys.follow(moves, set(filter(self._options.wants, earlier_archs)))

        outcomes = []
        accepted = []
        for candidate in candidates:
            outcome = self._settle(candidate, keys)
            outcomes.append(outcome)
            accepted += [merge for merge in candidate.merges if merge.move in outcome.moves]
        edits = Draft(self._repository.tree)
        try:
            rewrites, unverified = self._rewrites(accepted)
            # CMake is written first. Arch keys serve the old calls too, if the process is killed.
            edits.take((*keys.rewrites(), *rewrites))
        except Unsafe as unsafe:
            return Change(tuple(outcomes)).given_up(unsafe.remark)
        completed = [
            self._with_gains(operator, outcome.with_notes(unverified), edits)
            for operator, outcome in zip(operators, outcomes, strict=True)
        ]
        return Change(tuple(completed), edits.rewrites)

    def _with_gains(self, operator: Operator, outcome: Outcome, edits: Draft) -> Outcome:
        notes = list(outcome.notes)
        for move in outcome.moves:
            notes += equip_gains(self._repository, operator, self._sources[move.file], move, edits)
        return outcome._replace(notes=tuple(notes))

    def _candidate(self, operator: Operator, keys: Keys) -> _Candidate:
        outcome = Outcome(operator.path)
        if operator.is_flat:
            outcome = Outcome(f"{operator.path} ({operator.name})")
        if operator.problems:
            return _Candidate(operator, [], outcome._replace(problems=operator.problems))
        merges, left = find_merges(operator, self._sources, self._repository.table, self._options)
        if merges and keys.may_name_archs and keys.problems:
            return _Candidate(operator, [], outcome._replace(problems=keys.problems))
        kept = []
        for merge in merges:
            try:
                self._check_consequences(operator, merge)
                kept.append(merge)
            except Unsafe as unsafe:
                left.append(merge.move.refused(unsafe.remark))
            except Unreadable as error:
                reason = Remark(merge.move.file, 1, f"another file of the operator {error}")
                left.append(merge.move.refused(reason))
        return _Candidate(operator, kept, outcome._replace(left=tuple(left)))

    def _check_consequences(self, operator: Operator, merge: Merge) -> None:
        if self._migration.rivals:
            self._migration.rivals.check_gain(operator, merge.type, merge.move.gains)
        if self._repository.macros:
            check_other_builds(merge, operator, self._in_any_build)
        if self._with_any_values:
            check_other_builds(merge, operator, self._with_any_values)
        readiness = self._migration.readiness_of(self._build)
        check_opbase_table(readiness, operator, merge.move, self._repository.table)
        if not operator.is_flat:
            check_sibling_tiling(self._repository, self._operator_directory, merge.move)

    @cached_property
    def _with_any_values(self) -> list[Operator]:
        """The operators, if builds give other values to macros with a default.

        Empty if there are none.
        """
        rewrites = [
            rewrite for source in self._sources.values() for rewrite in without_defaults(source)
        ]
        if not rewrites:
            return []
        edited = self._repository.on(with_rewrites(self._repository.tree, rewrites))
        return edited.without_macros().inventory.operators_in(self._operator_directory)

    def _settle(self, candidate: _Candidate, keys: Keys) -> Outcome:
        """Drop the moves whose gained SoCs would lack tiling, and collect the others' notes."""
        moves = []
        notes = []
        left = list(candidate.outcome.left)
        for merge in candidate.merges:
            move = merge.move
            gains = ", ".join(move.gains)
            gap = keys.missing_tiling(move)
            obstacle = keys.obstacles.get(move.arch)
            if gap and not keys.is_left_to_user:
                reason = obstacle or gap
                left.append(move.refused(reason.as_reason_for(f"{gains} would not get its tiling")))
                continue
            moves.append(move)
            if gap:
                notes.append(gap.as_reason_for(f"give {gains} the same tiling by hand"))
            elif obstacle:
                notes.append(obstacle.as_reason_for(_KEYS_STAY))

        earlier_archs = _registered_archs(candidate.operator)
        for arch, obstacle in keys.obstacles.items():
            if arch in earlier_archs:
                left.append(obstacle.as_reason_for(_KEYS_STAY))
        own_archs = earlier_archs | {move.arch for move in moves}
        return candidate.outcome._replace(
            moves=tuple(moves),
            moved_keys=tuple(arch for arch in keys.moved if arch in own_archs),
            left=tuple(left),
            notes=tuple(notes),
        )

    def _rewrites(self, merges: Sequence[Merge]) -> tuple[list[Rewrite], dict[Move, Remark]]:
        """Return the verified C++ files, and a note for each move that is verified in part."""
        rewrites = []
        unverified: dict[Move, Remark] = {}
        for file in sorted({merge.move.file for merge in merges}):
            source = self._sources[file]
            merges_in_file = [merge for merge in merges if merge.move.file == file]
            rewrite = Rewrite(file, source.outline.text, rewritten(source.outline, merges_in_file))
            unverified |= verify(self._repository, source.scan, rewrite, merges_in_file)
            if self._repository.macros:
                open_scan = self._scans_in_any_build[file]
                verify(self._migration.any_build, open_scan, rewrite, merges_in_file)
            rewrites.append(rewrite)
        return rewrites, unverified


def _registered_archs(operator: Operator) -> set[str]:
    return {registration.arch for registration in operator.registrations if registration.arch}


def _whole_scans(operators: Iterable[Operator]) -> dict[str, FileScan]:
    """Return each file's scan with all its definitions. An operator's own scan has only its own."""
    scans: dict[str, FileScan] = {}
    for operator in operators:
        for scan in operator.scans:
            definitions = scan.definitions
            if scan.file in scans:
                definitions = scans[scan.file].definitions + definitions
            scans[scan.file] = scan._replace(definitions=definitions)
    return scans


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
