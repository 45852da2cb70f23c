"""The steps by which a change reaches operators: includes, calls, CMake, scripts and submodules."""

import os
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum, auto
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

from opscan.affected.cmake_needs import CMakeNeeds
from opscan.affected.config_changes import operators_with_changed_socs
from opscan.affected.declarations import Declarations
from opscan.affected.dependencies import Dependencies
from opscan.affected.file_kinds import FileKinds
from opscan.affected.include_graph import IncludeGraph
from opscan.affected.kernel_options import operators_with_changed_options
from opscan.affected.named_files import NamedFiles
from opscan.affected.narrowing import socs_served
from opscan.affected.registrations import Registrations
from opscan.affected.shared_build import SharedBuild
from opscan.affected.submodules import Submodules
from opscan.affected.work import WorkKind
from opscan.cmake import CMAKE_FILE, is_cmake_file
from opscan.config import CONFIG_FILE
from opscan.definitions.operator import Operator
from opscan.definitions.ownership import Ownership
from opscan.facts import Problem
from opscan.layout.directories import OperatorDir
from opscan.lookup.marked_lists import MarkedLists
from opscan.model import Repository
from opscan.tree import patterns, suffixes
from opscan.tree.changes import Changes
from opscan.tree.paths import is_within, parent
from opscan.tree.roles import Role, is_in_tests, is_test_or_example, names_of, shared_directory

if TYPE_CHECKING:
    from opscan.affected.samples import Samples
    from opscan.affected.scripts import Runner, Scripts

_TEST_DIRS = names_of(Role.TEST)


class Kind(IntEnum):
    CHANGE = auto()  # a path that the change names, or a script that runs one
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
    # What the change asks of the operators at the end of this route. If it is None,
    # their own files tell that. A file has TEST if it only calls what changed.
    work: WorkKind | None = None


Step = tuple[Node, str]  # where the change goes next, and the words that `--why` prints for it


class Tracer:
    def __init__(self, repository: Repository, changes: Changes) -> None:
        self._repository = repository
        self._changes = changes
        self.ownership = Ownership(repository.inventory, repository.builds)
        self._lists = MarkedLists(repository)
        self._list_files = self._lists.files
        self._shared = SharedBuild(repository)
        cmake = CMakeNeeds(repository)
        self._named_files = NamedFiles(repository, self.ownership, cmake)
        self.dependencies = Dependencies(repository, self.ownership, cmake)
        self.includes = IncludeGraph(repository, self.ownership, cmake, self._shared)
        self.registrations = Registrations(repository, self.ownership, changes)
        self.file_kinds = FileKinds(repository, self.ownership, self.includes, self.registrations)
        self._declarations = Declarations(repository, self.ownership, self.includes)
        self.submodules = Submodules(repository, changes, self.includes)
        self.operators: dict[Node, Operator] = {}  # those that were reached
        self.doubts: dict[Problem, set[Node]] = {}  # each with the nodes that it led to
        documentation = repository.config.ci.documentation
        self.is_documentation = cache(lambda file: patterns.matches(file, documentation))
        self._below_cache: dict[str, list[OperatorDir]] = {}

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
                return self._from_file(node)
            case Kind.CALLER:
                return self._from_caller(node.path)
            case Kind.MODULE:
                return self._from_module(node)
            case Kind.DIRECTORY:
                return self._from_directory(node)
            case Kind.OPERATOR:
                return ()

    def steps_to_samples(self, file: str) -> list[Step]:
        """For a file that reaches no operator: some jobs that compile it, if the build does."""
        if self.ownership.holder(file):
            return []
        build = self._shared.taking(file)
        is_test = is_in_tests(file)
        if is_test and (build or file.endswith((*suffixes.CODE, CMAKE_FILE))):
            nodes = [self._node_of(one, WorkKind.TEST) for one in self._samples.named_in(file)]
            if nodes:
                return [(node, "a test that is named after the operator") for node in nodes]
        if not build:
            return []
        if steps := self._from_harness(file):
            return steps
        work = WorkKind.BUILD if is_cmake_file(file) else WorkKind.HOST
        if is_test:
            work = WorkKind.TEST
        words = "the build compiles it for no operator, so this one is the sample"
        return [(self._node_of(one, work), words) for one in self._samples.for_file(build, file)]

    def _from_change(self, path: str) -> Iterator[Step]:
        is_code = path.endswith(suffixes.CODE)
        if self.is_documentation(path) and not is_code:
            return
        repository = self._repository
        everything = repository.inventory.directories()
        if built := repository.builds.built_with(path):
            yield from self._operators_in(built, WorkKind.BUILD, "every build reads it")
            if len(built) == len(everything) and not is_code:
                return
        if path in self._list_files:
            words = "it lists what is built for each SoC"
            yield from self._operators_in(everything, WorkKind.BUILD, words)
        if path == CONFIG_FILE:
            for operator, words in operators_with_changed_socs(repository, self._changes):
                yield self._node_of(operator, WorkKind.KERNEL), words
        if path == repository.builds.of(path).kernel_options:
            for operator, words in operators_with_changed_options(repository, self._changes, path):
                yield self._node_of(operator, WorkKind.KERNEL), words
            return
        if self._may_be_run(path):
            steps = list(self._to_commands(path))
            yield from steps
            rebuilt = {node.path for node, _ in steps if node.work is WorkKind.BUILD}
            if (
                len(rebuilt) >= len(everything)
                and len(repository.builds.all) == 1
                and not self.ownership.holder(path)
            ):
                return
        yield Node(Kind.FILE, path), ""
        for submodule in self.submodules.moved_by(path):
            yield from self._from_submodule(submodule)
        if is_cmake_file(path):
            yield from self._from_cmake_above(path)
        if not self.ownership.holder(path):
            yield from self._from_harness(path)
        if not built and self._may_be_run(path):
            yield from self._to_scripts(path)

    def _may_be_run(self, file: str) -> bool:
        """Of an operator's files, only a script may be run from elsewhere."""
        if file.endswith((*suffixes.CODE, CMAKE_FILE)):
            return False
        holder = self.ownership.holder(file)
        return holder is None or holder.path == "." or file.endswith(suffixes.SCRIPTS)

    def _to_commands(self, file: str) -> Iterator[Step]:
        holder = self.ownership.holder(file)
        if holder and is_test_or_example(file):
            return  # The build runs it for that operator's tests alone.
        for command in self._scripts.commands_with(file):
            assert command.build
            directories: Sequence[OperatorDir]
            directories = self._repository.builds.directories_of(command.build)
            work = WorkKind.TEST if command.is_for_tests else WorkKind.BUILD
            if command.is_for_tests:
                directories = self._with_tests(directories)
            steps = self._operators_in(directories, work, _run_by(command))
            yield from self._in_doubt(command.doubt, steps)

    def _to_scripts(self, file: str) -> Iterator[Step]:
        for script in self._scripts.scripts_with(file):
            step = Node(Kind.CHANGE, script.file), _run_by(script)
            yield from self._in_doubt(script.doubt, [step])

    def _from_harness(self, file: str) -> list[Step]:
        served = self._shared.harness_of(file)
        if served is None or not (self._shared.taking(file) or self.includes.is_mentioned(file)):
            return []
        if self._samples.named_in(file):
            return []  # It is the test of that operator, and no part of the harness.
        directories = self._with_tests(self._below(served))
        return self._operators_in(directories, WorkKind.TEST, "the tests are built with it")

    def _with_tests(self, directories: Sequence[OperatorDir]) -> Sequence[OperatorDir]:
        """If none has tests of its own, those of any may be kept elsewhere."""
        entries = self._repository.layout.entries
        return [
            found for found in directories if not _TEST_DIRS.isdisjoint(entries(found.path)[0])
        ] or directories

    def _in_doubt(self, doubt: Problem | None, steps: list[Step]) -> list[Step]:
        if doubt:
            self.doubts.setdefault(doubt, set()).update(node for node, _ in steps)
        return steps

    # An ordinary change needs neither of these, and should not wait for their imports.

    @cached_property
    def _scripts(self) -> "Scripts":
        from opscan.affected.scripts import Scripts

        return Scripts(
            self._repository, self.ownership, lambda file: any(self._named_files.uses_of(file))
        )

    @cached_property
    def _samples(self) -> "Samples":
        from opscan.affected.samples import Samples

        return Samples(self._repository, self._lists)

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
            words = f"a submodule that the CMake of {user} names"
            yield Node(Kind.DIRECTORY, user, work=WorkKind.KERNEL), words

    def _from_cmake_above(self, file: str) -> Iterator[Step]:
        directory = parent(file)
        if directory != ".":
            yield from self._operators_in(
                self._below(directory), WorkKind.BUILD, "it builds the operators below it"
            )
        if os.path.basename(file) == CMAKE_FILE:
            served = self._served_by_shared(file)
            yield from self._operators_in(
                served, WorkKind.BUILD, "it builds shared code that the operator may link"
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
        shared = file.endswith(suffixes.HOST_SOURCES) and self._shared_directory(file)
        if not shared:
            return False
        # No operator calls the plugins for other frameworks.
        if "framework" in file.split("/"):
            return False
        if not self._repository.tree.is_file(f"{shared}/{CMAKE_FILE}") and not self._shared.taking(
            file
        ):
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

    def _from_file(self, node: Node) -> Iterator[Step]:
        file = node.path
        if not self.is_documentation(file):
            for operator in self.ownership.of(file):
                yield self._node_of(operator, node.work), ""
        for includer in self.includes.includers(file):
            step = node._replace(path=includer), f"included by {includer}"
            yield from self._in_doubt(self.includes.doubts.get((includer, file)), [step])
        holder = self.ownership.holder(file)
        for path, words in self._declarations.ways_to_callers(file):
            target = node._replace(path=path)
            if holder and self.ownership.holder(path) != holder:
                target = target._replace(work=WorkKind.TEST)
            elif self._belongs_to_one_operator(file):
                # Its own files are selected anyway, and its tiling may be for some SoCs only.
                target = Node(Kind.CALLER, path)
            yield target, words
        for operator, work in self.registrations.served_by(file):
            yield self._node_of(operator, node.work or work), f"registers code for {operator.name}"
        if not node.work and self._is_linked_without_header(file):
            words = "shared code that the operator may link"
            yield from self._operators_in(self._served_by_shared(file), WorkKind.HOST, words)
        if not self.is_documentation(file):
            yield from self._through_cmake(file, node.work)

    def _from_caller(self, file: str) -> Iterator[Step]:
        holder = self.ownership.holder(file)

        def node_of(path: str) -> Node:
            if self.ownership.holder(path) == holder:
                return Node(Kind.CALLER, path)
            return Node(Kind.FILE, path, work=WorkKind.TEST)

        for includer in self.includes.includers(file):
            yield node_of(includer), f"included by {includer}"
        for path, words in self._declarations.ways_to_callers(file):
            yield node_of(path), words

    def _through_cmake(self, file: str, work: WorkKind | None) -> Iterator[Step]:
        uses = list(self._named_files.uses_of(file))
        in_doubt = self._named_files.in_doubt
        if not file.endswith(suffixes.COMPILED) or is_test_or_example(file):
            in_doubt = {}
        as_read = work or (self._work_of_named(file) if uses or in_doubt else None)
        for use in uses:
            words = f"named in {use.cmake_file}"
            if is_test_or_example(use.cmake_file):
                yield Node(Kind.FILE, use.cmake_file), words
            else:
                yield Node(Kind.DIRECTORY, use.user, work=as_read), words
        for user, doubt in in_doubt.items():
            if not is_within(file, user):
                words = f"perhaps a source that {doubt.file}:{doubt.line} computes"
                yield from self._in_doubt(
                    doubt, [(Node(Kind.DIRECTORY, user, work=as_read), words)]
                )
        module = self.dependencies.module_of(file)
        if module and (self.dependencies.dependents_of(module) or self.dependencies.in_doubt):
            work = work or self._work_of_module(module, file)
            yield (
                Node(Kind.MODULE, module, "", self._spared_socs(file), work),
                f"built into {module}",
            )

    def _work_of_named(self, file: str) -> WorkKind:
        if not file.endswith(suffixes.CODE) and not self.ownership.holder(file):
            if self._repository.builds.built_with(file):
                return WorkKind.BUILD
            if not is_cmake_file(file) and any(
                not each.is_for_tests for each in self._scripts.commands_with(file)
            ):
                return WorkKind.BUILD
        return self.file_kinds.of(file)

    def _work_of_module(self, module: str, file: str) -> WorkKind:
        """Another operator has jobs of its own. Shared code is compiled by those who name it."""
        if self.ownership.holder(file) or not self._repository.tree.is_directory(module):
            return WorkKind.TEST
        if file.endswith(suffixes.HEADERS):
            return WorkKind.TEST  # The includes tell who reads it.
        if is_cmake_file(file):
            return WorkKind.BUILD
        # The header of a source tells who calls it.
        return WorkKind.HOST if self._declarations.headers_of(file) else self.file_kinds.of(file)

    def _from_module(self, module: Node) -> Iterator[Step]:
        for dependent, words in self.dependencies.dependents_of(module.path).items():
            yield module._replace(kind=Kind.DIRECTORY, path=dependent), words
        for dependent, doubt in self.dependencies.in_doubt.items():
            if dependent != module.path:
                words = (
                    f"perhaps in the DEPENDENCIES of {dependent}, "
                    f"which {doubt.file}:{doubt.line} computes"
                )
                step = module._replace(kind=Kind.DIRECTORY, path=dependent), words
                yield from self._in_doubt(doubt, [step])

    def _from_directory(self, directory: Node) -> Iterator[Step]:
        if holder := self.ownership.holder(directory.path):
            yield from self._operators_in([holder], directory.work, "")
        yield directory._replace(kind=Kind.MODULE, work=WorkKind.TEST), ""

    def _operators_in(
        self, directories: Sequence[OperatorDir], work: WorkKind | None, words: str
    ) -> list[Step]:
        return [
            (self._node_of(operator, work), words)
            for operator in self._repository.inventory.operators_of(directories)
        ]

    def _node_of(self, operator: Operator, work: WorkKind | None) -> Node:
        node = Node(Kind.OPERATOR, operator.path, operator.name, work=work)
        self.operators[node] = operator
        return node

    def _below(self, directory: str) -> list[OperatorDir]:
        if directory not in self._below_cache:
            self._below_cache[directory] = [
                found
                for found in self._repository.inventory.directories()
                if is_within(parent(found.path), directory)
            ]
        return self._below_cache[directory]

    def _belongs_to_one_operator(self, file: str) -> bool:
        holder = self.ownership.holder(file)
        return holder is not None and len(self._repository.inventory.operators_in(holder)) == 1

    def _spared_socs(self, file: str) -> frozenset[str]:
        """The SoCs of the file's operator for which the file is not built."""
        owners = self.ownership.of(file)
        if len(owners) != 1:
            return frozenset()
        return owners[0].socs - socs_served(self._repository, owners[0], file)


def _run_by(runner: "Runner") -> str:
    return f"{'perhaps ' if runner.doubt else ''}run or read by {runner.file}:{runner.line}"
