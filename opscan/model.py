"""The one model that every command asks.

It reads each file once, and only when a question needs it.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from opscan.builds.soc_table import load_table
from opscan.cmake import CMAKE_FILE
from opscan.config import CONFIG_FILE, load_config
from opscan.cpp.scanner import Scanner, command_line_macros
from opscan.definitions.operator import Operator, assemble
from opscan.errors import OpscanError
from opscan.facts import FileScan, Problem
from opscan.layout.directories import (
    DEFINITION_SUFFIX,
    KERNEL_DIR,
    NOT_HOST_CODE,
    Layout,
    OperatorDir,
)
from opscan.layout.gaps import Gaps
from opscan.parallel import Runner
from opscan.tree import Tree, patterns
from opscan.tree.disk import DiskTree
from opscan.tree.local import nearest_directory_with
from opscan.tree.paths import is_within, join, parent
from opscan.tree.suffixes import SOURCE_SUFFIXES

if TYPE_CHECKING:
    from opscan.builds.catalog import Builds
    from opscan.builds.operator_cmake import OperatorCMake


def open_tree(root: str | os.PathLike[str] | None, rev: str | None = None) -> Tree:
    """The files below the root, on disk or at a revision.

    The default root is the nearest directory upwards that has opscan.toml or .git,
    else the current one.
    """
    if root is None:
        root = nearest_directory_with([CONFIG_FILE, ".git"], os.getcwd()) or os.getcwd()
    if rev is not None:
        from opscan.tree.commit import CommitTree

        return CommitTree(root, rev)
    tree = DiskTree(root)
    if not tree.is_directory("."):
        raise OpscanError(f"the root {root} is not a directory")
    return tree


class Repository:
    """Wherever a method takes `experimental`, None stands for both trees."""

    def __init__(
        self,
        tree: Tree,
        defines: Iterable[str] = (),
        undefines: Iterable[str] = (),
        runner: Runner | None = None,
    ) -> None:
        self.tree = tree
        self.root = tree.root
        self._defines = tuple(defines)
        self._undefines = tuple(undefines)
        self.config = load_config(tree)
        self.table = load_table(tree, self.config)
        self.layout = Layout(tree, self.config)
        self.gaps = Gaps(tree, self.layout)
        self.runner = runner or Runner()
        self.macros = command_line_macros(self.config.defines, self.config.undefines)
        self.macros |= command_line_macros(self._defines, self._undefines)
        self.scanner = self.scanner_on(tree)
        self._declared_socs = self._read_declared_socs()
        self._directories: dict[tuple[bool | None, bool], list[OperatorDir]] = {}
        self._operators: dict[str, list[Operator]] = {}
        self._included_names: dict[str, set[str]] = {}
        self._cmake: dict[str, OperatorCMake] = {}

    def on(self, tree: Tree) -> "Repository":
        """The same questions about other files: another revision, or this tree with edits."""
        return Repository(tree, self._defines, self._undefines, self.runner)

    def without_macros(self) -> "Repository":
        """The same files with every condition left open, whatever -D, -U and opscan.toml say."""
        if not self.macros:
            return self
        bare = Repository(self.tree, runner=self.runner)
        bare.macros = {}
        bare.scanner = bare.scanner_on(self.tree)
        return bare

    def scanner_on(self, tree: Tree, undefined: Iterable[str] = ()) -> Scanner:
        """A scanner like this repository's, for edited sources or other macros."""
        macros = self.macros | dict.fromkeys(undefined)
        return Scanner(tree, self.table, self.config.include_dirs, macros, self.layout)

    # The whole tree

    def directories(
        self, experimental: bool | None = None, with_vendored: bool = False
    ) -> list[OperatorDir]:
        """All operator directories. If some may be hidden, that becomes a problem of the layout."""
        found = self.visible_directories(experimental, with_vendored)
        self.layout.problems.update(dict.fromkeys(self.gaps.in_tree(experimental)))
        return found

    def visible_directories(
        self,
        experimental: bool | None = None,
        with_vendored: bool = False,
    ) -> list[OperatorDir]:
        """For a question that is not about all operators.

        A root with none in either tree is an error.
        """
        key = (experimental, with_vendored)
        if key not in self._directories:
            walked = self.layout.walk(experimental, with_vendored)
            found = [directory for directory in walked if self._counts(directory)]
            if not found and (experimental is None or not self.visible_directories()):
                from opscan.lookup.reasons import no_operators

                raise no_operators(self)
            self._directories[key] = found
        return self._directories[key]

    def operators(
        self, experimental: bool | None = None, with_vendored: bool = False
    ) -> list[Operator]:
        """All operators. A directory that only holds another one's kernel is not among them."""
        operators = self.operators_of(self.directories(experimental, with_vendored))
        flat = {
            (parent(operator.directory), operator.name)
            for operator in operators
            if operator.is_flat
        }
        if not flat:
            return operators
        return [
            operator
            for operator in operators
            if operator.has_definition or (parent(operator.directory), operator.name) not in flat
        ]

    def require_definitions(self, experimental: bool | None = None) -> None:
        """Raises OpscanError, with a remedy, if the tree has no definition at all."""
        operators = self.operators(experimental)
        if not any(operator.has_definition or operator.declared_socs for operator in operators):
            from opscan.lookup.reasons import no_definitions

            raise no_definitions(self, experimental)

    # Some directories

    def operators_of(self, directories: Sequence[OperatorDir]) -> list[Operator]:
        """Like `operators_in`, for many directories, which may be scanned in parallel."""
        unread = [directory for directory in directories if directory.path not in self._operators]
        scanned = self.runner.map(self.operators_in, unread, "Scanning")
        for directory, found in zip(unread, scanned, strict=True):
            self._operators[directory.path] = found
        return [
            operator for directory in directories for operator in self._operators[directory.path]
        ]

    def operators_in(self, directory: OperatorDir) -> list[Operator]:
        """The operators that a directory defines, or else one without a definition."""
        if directory.path not in self._operators:
            scans: list[FileScan] = []
            for host in self.layout.host_dirs(directory.path):
                scans += self._scan_host(host, directory.name)
            for problem in self._unread_in(directory):
                scans.append(FileScan(problem.file, problems=(problem,)))
            self._included_names[directory.path] = {
                name for scan in scans for name in scan.looked_up
            }
            host_name = os.path.basename(self.layout.host_dir(directory.path))
            operators = assemble(directory, host_name, scans)
            self._operators[directory.path] = [
                self.with_declared_socs(operator) for operator in operators
            ]
        return self._operators[directory.path]

    def included_names(self, directory: OperatorDir) -> set[str]:
        """The last part of each name that any host code of the directory includes."""
        if directory.path not in self._included_names:
            self._operators.pop(directory.path, None)  # Another process has scanned it.
            self.operators_in(directory)
        return self._included_names[directory.path]

    def owners_of(self, directory: OperatorDir) -> list[Operator]:
        """Like `operators_in`, but also finds a kernel's definition in a neighbour."""
        operators = self.operators_in(directory)
        if any(operator.has_definition for operator in operators):
            return operators
        if KERNEL_DIR not in self.layout.parts_of(directory.path):
            return operators
        category = parent(directory.path)
        everywhere = self.visible_directories(directory.is_experimental)
        neighbours = self.operators_of(
            [other for other in everywhere if parent(other.path) == category]
        )
        defined = [other for other in neighbours if other.is_flat and other.name == directory.name]
        return defined or operators

    def directory_of(self, path: str, in_skipped: bool = False) -> OperatorDir | None:
        """The operator directory that a path belongs to. The path need not exist."""
        return next(filter(self._counts, self.layout.enclosing(path, in_skipped)), None)

    def directories_under(self, path: str) -> list[OperatorDir]:
        """The operator directory that holds a path, or else all those that the path holds."""
        holder = self.directory_of(path)
        if holder is not None and holder.path != ".":
            return [holder]
        below = []
        if self.tree.is_directory(path):
            below = [
                directory
                for directory in self.visible_directories()
                if is_within(directory.path, path)
            ]
            hidden = [
                problem for problem in self.gaps.in_tree(None) if is_within(problem.file, path)
            ]
            self.layout.problems.update(dict.fromkeys(hidden))
        if not below and holder is not None:
            return [holder]
        return below

    # Operators as people name them

    def lookup(self, text: str, experimental: bool) -> list[Operator]:
        """The operators that a name, path, type or group stands for. There may be none."""
        from opscan.lookup.names import lookup

        return lookup(self, text, experimental)

    def find(self, text: str, experimental: bool) -> list[Operator]:
        """Like `lookup`, but raises OpscanError if there are none."""
        from opscan.lookup.names import find

        return find(self, text, experimental)

    def find_all(self, arguments: Sequence[str], experimental: bool) -> dict[str, list[Operator]]:
        """Like `find`, by each name in the arguments. One argument may hold several."""
        if not arguments:
            return {}
        from opscan.lookup.names import split_names

        return {name: self.find(name, experimental) for name in split_names(self, arguments)}

    def named(self, name: str, experimental: bool) -> list[Operator]:
        """The operators of exactly that name. Flat projects may have several."""
        directories = self.visible_directories(experimental)
        found = []
        for directory in directories:
            if directory.name == name:
                found += [
                    operator for operator in self.owners_of(directory) if operator.name == name
                ]
        return found or [
            operator for operator in self.operators_of(directories) if operator.name == name
        ]

    # Builds

    @cached_property
    def builds(self) -> "Builds":
        from opscan.builds.catalog import Builds

        return Builds(self)

    def cmake_files_of(self, directory: str) -> tuple[str, str]:
        """The operator's own CMakeLists.txt, and that of its host directory."""
        return join(directory, CMAKE_FILE), join(self.layout.host_dir(directory), CMAKE_FILE)

    def cmake_of(self, directory: str) -> "OperatorCMake":
        """What the CMake files of an operator directory say."""
        if directory not in self._cmake:
            self._cmake[directory] = self.read_cmake(directory, self.tree)
        return self._cmake[directory]

    def read_cmake(self, directory: str, tree: Tree) -> "OperatorCMake":
        """Like `cmake_of`, for a tree in which the operator's files were edited."""
        from opscan.builds.operator_cmake import read_operator_cmake

        return read_operator_cmake(self, tree, directory)

    def parse_configured_soc(self, typed: str, key: str) -> str:
        """A SoC as the user wrote it under a key of opscan.toml."""
        try:
            return self.table.parse_soc(typed)
        except OpscanError as error:
            raise OpscanError(f"{CONFIG_FILE}: {key}: {error}") from None

    # Scanning

    def sources_read(self, host: str, operator_name: str) -> list[str]:
        """The sources of a host directory in which a definition is looked for."""
        files = list(self.layout.files(host, NOT_HOST_CODE, SOURCE_SUFFIXES))
        if self.config.skip_dirs:
            files = [file for file in files if not self.layout.is_configured_out(parent(file))]
        if f"{host}/{operator_name}{DEFINITION_SUFFIX}" not in files:
            return files
        return [
            file for file in files if not _is_own_tiling_or_shape(file[len(host) :], operator_name)
        ]

    def _scan_host(self, host: str, operator_name: str) -> Iterator[FileScan]:
        for file in self.sources_read(host, operator_name):
            if file.endswith(DEFINITION_SUFFIX):
                yield self.scanner.scan(file)
            else:
                yield self.scanner.scan_if_it_may_define(file)

    def _unread_in(self, directory: OperatorDir) -> list[Problem]:
        """The places in the host directories that could not be read.

        They travel with the operator.
        """
        problems = self.gaps.in_operator(directory.path)
        for problem in self.layout.problems:
            if any(is_within(problem.file, host) for host in self.layout.host_dirs(directory.path)):
                problems.append(problem)
        return problems

    def _counts(self, directory: OperatorDir) -> bool:
        return not directory.is_tentative or bool(self.operators_in(directory))

    def _read_declared_socs(self) -> dict[str, list[str]]:
        declared = {}
        for pattern, socs in self.config.declared_socs.items():
            declared[pattern] = [self.parse_configured_soc(soc, "declared-socs") for soc in socs]
        return declared

    def with_declared_socs(self, operator: Operator) -> Operator:
        """Applies [declared-socs], unless the operator registers a SoC itself."""
        if not self._declared_socs or operator.registrations:
            return operator
        declared = set()
        for pattern, socs in self._declared_socs.items():
            if patterns.matches(operator.path, [pattern]):
                declared.update(socs)
        return operator._replace(declared_socs=frozenset(declared))


def _is_own_tiling_or_shape(path_in_host: str, operator_name: str) -> bool:
    """Most host code is such files, and the build looks for no definition in them."""
    name = path_in_host.rpartition("/")[2]
    if name.endswith(DEFINITION_SUFFIX):
        return False
    if path_in_host.startswith("/op_tiling/"):
        return True
    return name.startswith(operator_name) and ("_tiling" in name or "_infershape" in name)
