"""Finds the operators that a change can break, and why. When in doubt, an operator is selected."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from opscan.affected.narrowing import socs_served
from opscan.affected.reach import Reach
from opscan.affected.tracing import Kind, Node, Tracer
from opscan.definitions.operator import Operator
from opscan.facts import Problem
from opscan.layout.roles import Role, is_test_or_example, names_of
from opscan.model import Repository
from opscan.tree.changes import Changes


class Reason(NamedTuple):
    file: str  # that changed, or that asks for a dependency
    why: str


class Affected(NamedTuple):
    operator: Operator
    socs: frozenset[str]  # empty if the operator has none
    own_files: Sequence[str]  # that changed, or that include or call what changed
    is_wholly_affected: bool  # by something other than a file of its own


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
        self._needed: dict[Operator, Reason] = {}
        self._unknown_needs: list[Problem] = []
        nodes = sorted(self._tracer.operators, key=lambda node: (node.path, node.name))
        self.operators = [self._summarise(node) for node in nodes]

    @property
    def problems(self) -> list[Problem]:
        """What may hide an operator."""
        layout = self._repository.layout
        unlisted = layout.unlisted(".", names_of(Role.BUILD_OUTPUT))  # Any file may be an includer.
        hidden = {*self._repository.inventory.gaps.in_tree(), *unlisted}
        return [*sorted(hidden), *self._tracer.includes.problems, *self._unknown_needs]

    @property
    def doubts(self) -> list[Problem]:
        """What could not be decided, so that an operator was selected to be safe."""
        return sorted(self._tracer.doubts)

    def files_without_effect(self) -> list[str]:
        """The changed files that are no documentation, and yet select nothing."""
        effective = self._reach.starts_reaching(self._tracer.operators)
        idle = [start.path for start in self._starts if start not in effective]
        return [file for file in idle if not self._tracer.is_documentation(file)]

    def reasons(self, operator: Operator) -> list[Reason]:
        """One for each changed file that reaches the operator, and one if others need it."""
        reasons = []
        node = Node(Kind.OPERATOR, operator.path, operator.name)
        if node in self._tracer.operators:
            for start, words in self._reach.explain(node).items():
                reasons.append(Reason(start.path, words or self._as_own_file(start.path)))
        if operator in self._needed:
            reasons.append(self._needed[operator])
        return sorted(reasons)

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
        dependencies = self._tracer.dependencies
        return {
            name
            for affected in selected
            for name in dependencies.modules_needed_by(affected.operator.directory)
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

    def _summarise(self, node: Node) -> Affected:
        operator = self._tracer.operators[node]
        sources = self._reach.sources_of(node)
        own_files = [source for source in sources if source.kind is Kind.FILE]
        socs = self._socs_of_own_files(operator, own_files)
        others = set(sources).difference(own_files)
        for source in others:
            socs |= operator.socs - source.spared_socs
        return Affected(
            operator, socs or operator.socs, sorted(file.path for file in own_files), bool(others)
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
