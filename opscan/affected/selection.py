"""Finds the operators that a change can break, and why. When in doubt, an operator is selected."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from opscan.affected.narrowing import socs_served
from opscan.affected.reach import Reach
from opscan.affected.tracing import Kind, Node, Tracer
from opscan.affected.work import WorkKind
from opscan.definitions.operator import Operator
from opscan.facts import Problem
from opscan.layout.directories import KERNEL_DIR, is_experimental
from opscan.model import Repository
from opscan.tree import suffixes
from opscan.tree.changes import Changes
from opscan.tree.roles import Role, is_test_or_example, names_of


class Reason(NamedTuple):
    file: str  # that changed, or that asks for a dependency
    why: str
    kind: WorkKind | None = None  # None for a dependency


class Affected(NamedTuple):
    operator: Operator
    socs: frozenset[str]  # empty if the operator has none
    own_files: Sequence[str]  # that changed, or that include or call what changed
    is_wholly_affected: bool  # by something other than a file of its own


class _Way(NamedTuple):
    """The last step by which a change reaches an operator."""

    source: Node
    target: Node
    is_own_file: bool


class Impact:
    """What one change does to a repository."""

    def __init__(self, repository: Repository, changes: Changes) -> None:
        self._repository = repository
        self._tracer = Tracer(repository, changes)
        self._starts = [
            Node(Kind.CHANGE, file) for file in sorted(set(self._with_files_below(changes.files)))
        ]
        # Narrowing runs the build for each SoC, mostly for the operators whose own files changed.
        holders = {self._tracer.ownership.holder(start.path) for start in self._starts}
        repository.builds.expect(holder.path for holder in holders if holder)
        self._reach = Reach(self._starts, self._tracer.steps_from)
        self._add_samples()
        self._needed: dict[Operator, Reason] = {}
        self._unknown_needs: list[Problem] = []
        self.dependencies = self._tracer.dependencies
        self._ways: dict[Operator, list[_Way]] = {}
        for node, operator in self._tracer.operators.items():
            self._ways.setdefault(operator, []).extend(
                _Way(source, node, self._is_own_file(source, operator))
                for source in self._reach.sources_of(node)
            )
        ordered = sorted(self._ways, key=lambda operator: (operator.path, operator.name))
        self.operators = [self._summarise(operator) for operator in ordered]

    @property
    def problems(self) -> list[Problem]:
        """What may hide an operator."""
        layout = self._repository.layout
        unlisted = layout.unlisted(".", names_of(Role.BUILD_OUTPUT))  # Any file may be an includer.
        hidden = {*self._repository.inventory.gaps.in_tree(), *unlisted}
        return [*sorted(hidden), *self._tracer.includes.problems, *self._unknown_needs]

    @property
    def doubts(self) -> list[Problem]:
        """What could not be decided. Mostly, more operators were selected to be safe."""
        doubts = self._tracer.doubts
        effective = self._reach.nodes_reaching(self._tracer.operators) if doubts else set()
        found = [doubt for doubt, nodes in doubts.items() if not effective.isdisjoint(nodes)]
        return sorted([*found, *self._tracer.registrations.unread[:1]])

    def files_without_effect(self) -> list[str]:
        """The changed files that are no documentation, and yet select nothing."""
        effective = self._reach.starts_reaching(self._tracer.operators)
        idle = [start.path for start in self._starts if start not in effective]
        return [file for file in idle if not self._tracer.is_documentation(file)]

    def reasons(self, operator: Operator) -> list[Reason]:
        """One for each changed file that reaches the operator, and one if others need it."""
        by_file: dict[str, Reason] = {}
        for kind, ways in self._ways_by_kind(operator):
            routes = self._reach.explain((way.source, way.target) for way in ways)
            for start, words in routes.items():
                reason = Reason(start.path, words or self._as_own_file(start.path), kind)
                # That a file is the operator's own says more than any other route.
                earlier = by_file.setdefault(start.path, reason)
                if not words:
                    by_file[start.path] = reason._replace(kind=earlier.kind)
        reasons = list(by_file.values())
        if operator in self._needed:
            reasons.append(self._needed[operator])
        return sorted(reasons, key=lambda reason: (reason.file, reason.why))

    def kinds(self, affected: Affected) -> dict[WorkKind, frozenset[str]]:
        """The SoCs for each kind of work, the first kind first. With no SoCs there is one kind."""
        kinds = {}
        left = affected.socs
        for kind, ways in self._ways_by_kind(affected.operator):
            socs = self._socs_by(affected.operator, ways) or affected.operator.socs
            if socs & left or not affected.socs:
                kinds[kind] = socs & left
                left -= socs
            if not left:
                break
        return kinds

    def own_sources(self, affected: Affected) -> list[str]:
        """The operator's host sources that must be compiled anew for its first kind of work."""
        operator = affected.operator
        for _, ways in self._ways_by_kind(operator)[:1]:
            if affected.socs and not affected.socs & self._socs_by(operator, ways):
                return []  # That kind was not asked for.
            files = [way.source.path for way in ways if way.is_own_file and not way.source.work]
            return [
                file
                for file in files
                if file.endswith(suffixes.HOST_SOURCES)
                and KERNEL_DIR not in file.split("/")
                and not (is_test_or_example(file) or operator.is_defined_in(file))
                and self._repository.tree.is_file(file)
            ]
        return []

    def of_kinds(self, wanted: Collection[WorkKind]) -> list[Affected]:
        """The affected operators, each with the SoCs on which it has one of these kinds."""
        if not wanted:
            return self.operators
        kept = []
        for affected in self.operators:
            if found := [socs for kind, socs in self.kinds(affected).items() if kind in wanted]:
                kept.append(affected._replace(socs=frozenset().union(*found)))
        return kept

    def with_dependencies(self, selected: Sequence[Affected]) -> list[Affected]:
        """The selected operators, and those that they need in order to compile."""
        found = {affected.operator: affected for affected in selected}
        dependencies = self._tracer.dependencies
        for need in dependencies.needs_of(affected.operator.directory for affected in selected):
            for operator in self._repository.inventory.owners_of(need.directory):
                if operator not in found:
                    found[operator] = Affected(
                        operator, operator.socs, (), is_wholly_affected=False
                    )
                    self._needed[operator] = Reason(
                        need.cmake_file, f"{need.needed_by} needs it to compile"
                    )
        for operator in found:
            if doubt := dependencies.in_doubt.get(operator.directory):
                self._unknown_needs.append(doubt)
        return sorted(
            found.values(), key=lambda affected: (affected.operator.path, affected.operator.name)
        )

    def category_modules(self, selected: Sequence[Affected]) -> set[str]:
        """The names, such as matmul.common, of the shared modules that these operators need."""
        return {
            name
            for affected in selected
            for name in self.dependencies.modules_needed_by(affected.operator.directory)
        }

    def _with_files_below(self, paths: Iterable[str]) -> Iterator[str]:
        """A directory stands for the files below it. A submodule stands for itself."""
        for written in paths:
            path = written.removesuffix("/")
            is_directory = self._repository.tree.is_directory(path)
            if is_directory and not self._tracer.submodules.is_submodule(path):
                yield from list(self._repository.layout.files(path)) or [path]
                yield from self._tracer.submodules.below(path)
            else:
                yield path

    def _add_samples(self) -> None:
        """A change that the build compiles gets a job, even if no operator of its tree uses it."""
        operators = self._tracer.operators
        built_in = [node for node, operator in operators.items() if not operator.is_experimental]
        served = self._reach.nodes_reaching(built_in)
        served.update(
            node for node in self._reach.nodes_reaching(operators) if is_experimental(node.path)
        )
        idle = [start for start in self._starts if start not in served]
        for node in self._reach.reached_from(idle):
            if node.kind is Kind.FILE and not node.work:
                for target, words in self._tracer.steps_to_samples(node.path):
                    self._reach.add_step(node, target, words)

    def _is_own_file(self, node: Node, operator: Operator) -> bool:
        return node.kind is Kind.FILE and operator in self._tracer.ownership.of(node.path)

    def _summarise(self, operator: Operator) -> Affected:
        ways = self._ways[operator]
        own_files = sorted({way.source.path for way in ways if way.is_own_file})
        is_wholly_affected = not all(way.is_own_file for way in ways)
        socs = self._socs_by(operator, ways) or operator.socs
        return Affected(operator, socs, own_files, is_wholly_affected)

    def _ways_by_kind(self, operator: Operator) -> list[tuple[WorkKind, list[_Way]]]:
        by_kind: dict[WorkKind, list[_Way]] = {}
        for way in self._ways.get(operator, ()):
            kind = way.target.work or self._tracer.file_kinds.of_own(operator, way.source.path)
            by_kind.setdefault(kind, []).append(way)
        return sorted(by_kind.items())

    def _socs_by(self, operator: Operator, ways: Sequence[_Way]) -> frozenset[str]:
        socs: frozenset[str] = frozenset()
        for way in ways:
            if not way.is_own_file:
                socs |= operator.socs - way.source.spared_socs
        if socs == operator.socs:
            return socs
        return socs | self._socs_of_own_files(
            operator, [way.source for way in ways if way.is_own_file]
        )

    def _socs_of_own_files(self, operator: Operator, files: Sequence[Node]) -> frozenset[str]:
        tests = [file for file in files if is_test_or_example(file.path)]
        code = [file for file in files if not is_test_or_example(file.path)]
        socs: frozenset[str] = frozenset()
        for file in code:
            socs |= socs_served(self._repository, operator, file.path)
            if socs == operator.socs:
                return socs
        # A test that is reached only along with tiling code runs where that code does.
        if tests and self._reach.starts_reaching(tests) - self._reach.starts_reaching(code):
            return operator.socs
        return socs

    def _as_own_file(self, file: str) -> str:
        if self._repository.tree.has_entry(file):
            return "its own file"
        return "its own file, now gone"


def find_affected(repository: Repository, changes: Changes) -> Impact:
    return Impact(repository, changes)
