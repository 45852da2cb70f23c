"""The part of a repository that one run checks."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from opscan.definitions.kernel_configs import (
    KernelOptions,
    Malformed,
    read_kernel_options,
)
from opscan.definitions.operator import Operator
from opscan.facts import Problem
from opscan.layout.directories import KERNEL_OPTIONS, OperatorDir
from opscan.lookup.marked_lists import MarkedLists
from opscan.model import Repository
from opscan.tree import patterns
from opscan.tree.paths import parent
from opscan.tree.roles import NOT_BUILT
from opscan.tree.suffixes import SOURCE_SUFFIXES


class Scope:
    def __init__(
        self, repository: Repository, paths: Iterable[str], against: Sequence[Repository] = ()
    ) -> None:
        """The paths start at the root, and "." is the whole repository."""
        self._repository = repository
        self.against = against  # other repositories, whose operators are installed beside these
        self._given = frozenset(paths)
        self.paths = sorted(self._given)
        self.is_whole = "." in self._given
        found, hidden = self._find_directories()
        self.directories = [
            directory for directory in sorted(found) if not self.excludes(directory.path)
        ]
        self._directory_paths = {directory.path for directory in self.directories}
        self.hidden = [problem for problem in hidden if self.checks_file(problem.file)]
        self._left_out = self._find_left_out()
        self._unlisted: dict[bool, set[Problem]] = {}

    def _find_directories(self) -> tuple[set[OperatorDir], list[Problem]]:
        """The operator directories that hold a given path or lie below one, and what hides more."""
        repository = self._repository
        found = set()
        is_above_operators = False
        for path in self.paths:
            if self.excludes(path):
                continue
            holder = repository.inventory.directory_of(path)
            if holder:
                found.add(holder)
            if (holder is None or holder.path == ".") and repository.tree.is_directory(path):
                is_above_operators = True
        if not is_above_operators:
            return found, []
        inventory = repository.inventory
        found.update(below for below in inventory.directories() if self.has_file(below.path))
        return found, inventory.gaps.in_tree()

    def _find_left_out(self) -> set[str]:
        """In a flat project, leaves out the operators whose definition files were not given."""
        given: dict[OperatorDir, set[str]] = {}
        for path in self.paths:
            if holder := self._repository.inventory.directory_of(path):
                given.setdefault(holder, set()).add(path)
        left_out: set[str] = set()
        for directory, paths in given.items():
            are_sources = all(path.endswith(SOURCE_SUFFIXES) for path in paths)
            if are_sources and not self.has_file(directory.path):
                left_out |= _not_defined_in(
                    paths, self._repository.inventory.operators_in(directory)
                )
        return left_out

    @cached_property
    def operators(self) -> list[Operator]:
        found = self._repository.inventory.operators_of(self.directories)
        return [operator for operator in found if not self.leaves_out(operator.path)]

    def unlisted(self, has_packs: bool) -> set[Problem]:
        """The directories that cannot be listed. Only packs read tests and samples."""
        if has_packs not in self._unlisted:
            layout = self._repository.layout
            self._unlisted[has_packs] = {
                problem
                for path in {*self.paths, *self._directory_paths}
                if layout.tree.is_directory(path)
                for problem in layout.unlisted(path, () if has_packs else NOT_BUILT)
                if not self.excludes(problem.file) and not layout.is_configured_out(problem.file)
            }
        return self._unlisted[has_packs]

    def leaves_out(self, operator: str | None) -> bool:
        """Whether the operator is out of scope, although its directory is in."""
        return operator in self._left_out

    def excludes(self, path: str) -> bool:
        return patterns.matches(path, self._repository.config.check.exclude)

    def has_file(self, path: str) -> bool:
        """Whether the path is one of the given ones, or lies below one. It need not exist."""
        while path not in self._given and "/" in path:
            path = parent(path)
        return self.is_whole or path in self._given

    def checks_file(self, path: str) -> bool:
        return self.has_file(path) and not self.excludes(path)

    def has_operator(self, path: str) -> bool:
        """Like `has_file`. An operator is also in scope if any file of its directory was given."""
        if self.has_file(path):
            return True
        return self.directory_of_operator(path) in self._directory_paths and not self.leaves_out(
            path
        )

    def directory_of_operator(self, path: str) -> str:
        """An operator of a flat project has the path of its file. It need not exist."""
        names = path.split("/")
        for index, name in enumerate(names[:-1]):
            if name in self._repository.layout.host_names:
                return "/".join(names[:index]) or "."
        return path

    @cached_property
    def marked_lists(self) -> MarkedLists:
        return MarkedLists(self._repository)

    @cached_property
    def kernel_options(self) -> dict[str, list[KernelOptions] | Problem]:
        """The entries in scope of each ascendc_config.json, or why the file cannot be read.

        If the file was given, all its entries are in scope. Otherwise only those for the
        operators in scope are.
        """
        return {
            file: self._kernel_options_in(file, types)
            for file, types in self.kernel_option_types.items()
        }

    @cached_property
    def kernel_option_types(self) -> dict[str, set[str]]:
        """Each ascendc_config.json in scope, with the types of the operators that it serves."""
        builds = self._repository.builds
        types: dict[str, set[str]] = {}
        for operator in self.operators:
            if operator.types:
                for file in (KERNEL_OPTIONS, builds.of(operator.directory).kernel_options):
                    types.setdefault(file, set()).update(operator.types)
        files = {KERNEL_OPTIONS, *types, *(builds.of(path).kernel_options for path in self.paths)}
        return {
            file: types.get(file, set())
            for file in sorted(files)
            if file in types or self.checks_file(file)
        }

    def _kernel_options_in(self, file: str, types: set[str]) -> list[KernelOptions] | Problem:
        try:
            entries = read_kernel_options(self._repository.tree, file)
        except Malformed as error:
            return error.problem
        if self.checks_file(file):
            return entries
        return [entry for entry in entries if entry.type in types]

    def operators_for(self, *files: str) -> list[Operator]:
        """The operators to compare with files that serve many operators.

        If one of the files was given, they are all operators. Otherwise they are those in scope.
        """
        if any(map(self.checks_file, files)) and not self.is_whole:
            return self._repository.inventory.operators_of(self._repository.layout.walk())
        return self.operators


def _not_defined_in(files: set[str], operators: list[Operator]) -> set[str]:
    """The paths of the operators that none of the files defines.

    A file that defines nothing may serve every operator, and then the result is empty.
    """
    meant = [operator for operator in operators if any(map(operator.is_defined_in, files))]
    if not files <= {scan.file for operator in meant for scan in operator.scans}:
        return set()
    return {operator.path for operator in operators} - {operator.path for operator in meant}
