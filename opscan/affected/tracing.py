"""The steps by which a change reaches operators: includes, calls, CMake and submodules."""

import os
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from opscan.affected.cmake_needs import CMakeNeeds
from opscan.affected.config_changes import operators_with_changed_socs
from opscan.affected.declarations import Declarations
from opscan.affected.dependencies import Dependencies
from opscan.affected.include_graph import IncludeGraph
from opscan.affected.kernel_options import operators_with_changed_options
from opscan.affected.named_files import NamedFiles
from opscan.affected.narrowing import socs_served
from opscan.affected.submodules import Submodules
from opscan.cmake import CMAKE_FILE, is_cmake_file
from opscan.config import CONFIG_FILE
from opscan.definitions.operator import Operator
from opscan.definitions.ownership import Ownership
from opscan.facts import Problem
from opscan.layout.directories import OperatorDir
from opscan.layout.roles import is_test_or_example, shared_directory
from opscan.lookup.marked_lists import MarkedLists
from opscan.model import Repository
from opscan.tree import patterns, suffixes
from opscan.tree.changes import Changes
from opscan.tree.paths import is_within, parent


class Kind(Enum):
    CHANGE = auto()  # a path that the change names
    FILE = auto()  # a file that changed, or that includes or calls what changed
    CALLER = auto()  # an operator's file that declares or calls that operator's changed code
    MODULE = auto()  # a directory that others can name in DEPENDENCIES
    DIRECTORY = auto()  # an operator directory whose CMake takes in what changed
    OPERATOR = auto()


class Node(NamedTuple):
    kind: Kind
    path: str
    name: str = ""  # of an operator, since one file may define several
    # The SoCs for which a module or a directory is sure to stay the same.
    spared_socs: frozenset[str] = frozenset()


Step = tuple[Node, str]  # where the change goes next, and the words that `--why` prints for it


class Tracer:
    def __init__(self, repository: Repository, changes: Changes) -> None:
        self._repository = repository
        self._changes = changes
        self.ownership = Ownership(repository.inventory, repository.builds)
        self._list_files = MarkedLists(repository).files
        cmake = CMakeNeeds(repository)
        self._named_files = NamedFiles(repository, self.ownership, cmake)
        self.dependencies = Dependencies(repository, self.ownership, cmake)
        self.includes = IncludeGraph(repository, self.ownership, cmake)
        self._declarations = Declarations(repository, self.ownership, self.includes)
        self.submodules = Submodules(repository, changes, self.includes)
        self.operators: dict[Node, Operator] = {}  # those that were reached
        self.doubts: set[Problem] = set()

    def is_documentation(self, file: str) -> bool:
        return patterns.matches(file, self._repository.config.ci.documentation)

    def steps_from(self, nodes: Sequence[Node]) -> Iterator[tuple[Node, Node, str]]:
        # Asking for all their operators at once lets the scan use several cores.
        holders = {self.ownership.holder(node.path) for node in nodes if node.kind is Kind.FILE}
        self._repository.inventory.operators_of(sorted(filter(None, holders)))
        for node in nodes:
            for target, words in self._steps(node):
                yield node, target, words

    def _steps(self, node: Node) -> Iterable[Step]:
        match node.kind:
            case Kind.CHANGE:
                return self._from_change(node.path)
            case Kind.FILE:
                return self._from_file(node.path)
            case Kind.CALLER:
                return self._from_caller(node.path)
            case Kind.MODULE:
                return self._from_module(node)
            case Kind.DIRECTORY:
                return self._from_directory(node)
            case Kind.OPERATOR:
                return ()

    def _from_change(self, path: str) -> Iterator[Step]:
        if self.is_documentation(path) and not path.endswith(suffixes.CODE):
            return
        repository = self._repository
        if built := repository.builds.built_with(path):
            yield from self._operators_in(built, "every build reads it")
            if len(built) == len(repository.inventory.directories()):
                return
        if path in self._list_files:
            yield from self._operators_in(
                repository.inventory.directories(), "it lists what is built for each SoC"
            )
        if path == CONFIG_FILE:
            for operator, words in operators_with_changed_socs(repository, self._changes):
                yield self._node_of(operator), words
        if path == repository.builds.of(path).kernel_options:
            for operator, words in operators_with_changed_options(repository, self._changes, path):
                yield self._node_of(operator), words
            return
        yield Node(Kind.FILE, path), ""
        for submodule in self.submodules.moved_by(path):
            yield from self._from_submodule(submodule)
        if is_cmake_file(path):
            yield from self._from_cmake_above(path)
        elif self._is_linked_without_header(path):
            yield from self._operators_in(
                self._served_by_shared(path), "shared code that the operator may link"
            )

    def _from_submodule(self, submodule: str) -> Iterator[Step]:
        for file in self._repository.layout.files(submodule):
            if not self.is_documentation(file):
                yield Node(Kind.FILE, file), f"a submodule with {file}"
        for includer, name in self.submodules.includes_of_absent_files(submodule):
            yield (
                Node(Kind.FILE, includer),
                f"a submodule that may provide {name}, included by {includer}",
            )
        for user in self._named_files.users_of_directory(submodule):
            yield Node(Kind.DIRECTORY, user), f"a submodule that the CMake of {user} names"

    def _from_cmake_above(self, file: str) -> Iterator[Step]:
        directory = parent(file)
        if directory != ".":
            yield from self._operators_in(
                self._below(directory), "it builds the operators below it"
            )
        if os.path.basename(file) == CMAKE_FILE:
            served = self._served_by_shared(file)
            yield from self._operators_in(
                served, "it builds shared code that the operator may link"
            )

    def _shared_directory(self, file: str) -> str | None:
        """The directory of shared code for a file that is neither a test nor an operator's."""
        if is_test_or_example(file) or self.ownership.holder(file):
            return None
        return shared_directory(file)

    def _served_by_shared(self, file: str) -> list[OperatorDir]:
        if shared := self._shared_directory(file):
            return self._below(parent(shared))
        return []

    def _is_linked_without_header(self, file: str) -> bool:
        """Whether common/ compiles the source, and no header leads from it to an operator."""
        shared = self._shared_directory(file)
        if shared is None or not file.endswith(suffixes.HOST_SOURCES):
            return False
        # No operator calls the plugins for other frameworks.
        is_plugin = "framework" in file.split("/")
        if is_plugin or not self._repository.tree.is_file(f"{shared}/{CMAKE_FILE}"):
            return False
        reached = [file, *self._declarations.headers_of(file)]
        seen = set(reached)
        for path in reached:
            if self.ownership.holder(path):
                return False
            includers = [
                includer for includer in self.includes.includers(path) if includer not in seen
            ]
            seen.update(includers)
            reached += includers
        return True

    def _from_file(self, file: str) -> Iterator[Step]:
        if not self.is_documentation(file):
            for operator in self.ownership.of(file):
                yield self._node_of(operator), ""
        for includer in self.includes.includers(file):
            yield Node(Kind.FILE, includer), f"included by {includer}"
        # An operator's own files are selected anyway, and its tiling may be for some SoCs only.
        kind = Kind.CALLER if self._belongs_to_one_operator(file) else Kind.FILE
        for header in self._declarations.headers_of(file):
            yield Node(kind, header), f"implements {header}"
        if not self.is_documentation(file):
            yield from self._through_cmake(file)

    def _from_caller(self, file: str) -> Iterator[Step]:
        holder = self.ownership.holder(file)
        for includer in self.includes.includers(file):
            kind = Kind.CALLER if self.ownership.holder(includer) == holder else Kind.FILE
            yield Node(kind, includer), f"included by {includer}"
        for header in self._declarations.headers_of(file):
            yield Node(Kind.CALLER, header), f"implements {header}"

    def _through_cmake(self, file: str) -> Iterator[Step]:
        for use in self._named_files.uses_of(file):
            if is_test_or_example(use.cmake_file):
                yield Node(Kind.FILE, use.cmake_file), f"named in {use.cmake_file}"
            else:
                yield Node(Kind.DIRECTORY, use.user), f"named in {use.cmake_file}"
        if file.endswith(suffixes.COMPILED) and not is_test_or_example(file):
            for user, doubt in self._named_files.in_doubt.items():
                if not is_within(file, user):
                    self.doubts.add(doubt)
                    yield (
                        Node(Kind.DIRECTORY, user),
                        f"perhaps a source that {doubt.file}:{doubt.line} computes",
                    )
        module = self.dependencies.module_of(file)
        if module and (self.dependencies.dependents_of(module) or self.dependencies.in_doubt):
            yield (
                Node(Kind.MODULE, module, spared_socs=self._spared_socs(file)),
                f"built into {module}",
            )

    def _from_module(self, module: Node) -> Iterator[Step]:
        for dependent, words in self.dependencies.dependents_of(module.path).items():
            yield module._replace(kind=Kind.DIRECTORY, path=dependent), words
        for dependent, doubt in self.dependencies.in_doubt.items():
            if dependent != module.path:
                self.doubts.add(doubt)
                words = (
                    f"perhaps in the DEPENDENCIES of {dependent}, "
                    f"which {doubt.file}:{doubt.line} computes"
                )
                yield module._replace(kind=Kind.DIRECTORY, path=dependent), words

    def _from_directory(self, directory: Node) -> Iterator[Step]:
        if holder := self.ownership.holder(directory.path):
            yield from self._operators_in([holder], "")
        yield directory._replace(kind=Kind.MODULE), ""

    def _operators_in(self, directories: Sequence[OperatorDir], words: str) -> list[Step]:
        return [
            (self._node_of(operator), words)
            for operator in self._repository.inventory.operators_of(directories)
        ]

    def _node_of(self, operator: Operator) -> Node:
        node = Node(Kind.OPERATOR, operator.path, operator.name)
        self.operators[node] = operator
        return node

    def _below(self, directory: str) -> list[OperatorDir]:
        return [
            found
            for found in self._repository.inventory.directories()
            if is_within(parent(found.path), directory)
        ]

    def _belongs_to_one_operator(self, file: str) -> bool:
        holder = self.ownership.holder(file)
        return holder is not None and len(self._repository.inventory.operators_in(holder)) == 1

    def _spared_socs(self, file: str) -> frozenset[str]:
        """The SoCs of the file's operator for which the file is not built."""
        owners = self.ownership.of(file)
        if len(owners) != 1:
            return frozenset()
        return owners[0].socs - socs_served(self._repository, owners[0], file)
