"""Finds the operators of a tree. It scans each directory once, when a question needs it."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from opscan.cpp.scanner import Scanner
from opscan.definitions.operator import Operator, assemble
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
from opscan.tree import patterns
from opscan.tree.paths import is_within, parent
from opscan.tree.suffixes import COMPILED, SOURCE_SUFFIXES


class Census(NamedTuple):
    operators: list[Operator]  # each with its own problems
    hidden: list[Problem]  # the places that may hide more


class _Scanned(NamedTuple):
    operators: list[Operator]
    included_names: frozenset[str]  # also those of the sources that define nothing


class Inventory:
    """Wherever a method takes `experimental`, None stands for both trees."""

    def __init__(
        self,
        layout: Layout,
        scanner: Scanner,
        runner: Runner,
        declared_socs: Mapping[str, Sequence[str]],
        kernel_socs: Callable[[str], frozenset[str]],
    ) -> None:
        self.layout = layout
        self.tree = layout.tree
        self.gaps = Gaps(layout)
        self.scanner = scanner
        self.runner = runner
        self._declared_socs = declared_socs
        self._kernel_socs = kernel_socs
        self._written: dict[str, _Scanned] = {}
        self._scanned: dict[str, _Scanned] = {}  # with the SoCs that only the build tells
        self._directories: dict[tuple[bool | None, bool], list[OperatorDir]] = {}

    # The whole tree

    def directories(
        self, experimental: bool | None = None, with_vendored: bool = False
    ) -> list[OperatorDir]:
        """All operator directories that can be seen. `gaps` tells what may hide more."""
        key = (experimental, with_vendored)
        if key not in self._directories:
            self._directories[key] = list(filter(self.counts, self.layout.walk(*key)))
        return self._directories[key]

    def census(self, experimental: bool | None = None, with_vendored: bool = False) -> Census:
        """The answer to a question about all operators."""
        return Census(
            self.operators(experimental, with_vendored),
            self.gaps.in_tree(experimental, with_vendored),
        )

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

    # Some directories

    def operators_of(
        self, directories: Sequence[OperatorDir], meanwhile: Callable[[], object] = lambda: None
    ) -> list[Operator]:
        """Like `operators_in`, for many directories, which may be scanned in parallel."""
        unread = [directory for directory in directories if directory.path not in self._scanned]
        results = self.runner.map(self._scan, unread, "Scanning", meanwhile=meanwhile)
        for directory, scanned in zip(unread, results, strict=True):
            self._scanned[directory.path] = scanned
        return [operator for directory in directories for operator in self.operators_in(directory)]

    def operators_in(self, directory: OperatorDir) -> list[Operator]:
        """The operators that a directory defines, or else one without a definition."""
        return self._scan(directory).operators

    def operators_as_written(self, directory: OperatorDir) -> list[Operator]:
        """Like `operators_in`, but it runs no CMake, so `built_socs` stays empty."""
        return self._read(directory).operators

    def included_names(self, directory: OperatorDir) -> frozenset[str]:
        """The last part of each name that any host code of the directory includes."""
        return (self._scanned.get(directory.path) or self._read(directory)).included_names

    def owners_of(self, directory: OperatorDir) -> list[Operator]:
        """Like `operators_in`, but also finds a kernel's definition in a neighbour."""
        operators = self.operators_in(directory)
        if any(operator.has_definition for operator in operators):
            return operators
        if KERNEL_DIR not in self.layout.parts_of(directory.path):
            return operators
        category = parent(directory.path)
        everywhere = self.directories(directory.is_experimental)
        neighbours = self.operators_of(
            [other for other in everywhere if parent(other.path) == category]
        )
        defined = [other for other in neighbours if other.is_flat and other.name == directory.name]
        return defined or operators

    def directory_of(self, path: str, in_skipped: bool = False) -> OperatorDir | None:
        """The operator directory that a path belongs to. The path need not exist."""
        return next(filter(self.counts, self.layout.enclosing(path, in_skipped)), None)

    def directories_under(self, path: str) -> list[OperatorDir]:
        """The operator directory that holds a path, or else all those that the path holds."""
        holder = self.directory_of(path)
        if holder is not None and holder.path != ".":
            return [holder]
        below = []
        if self.tree.is_directory(path):
            below = [found for found in self.directories() if is_within(found.path, path)]
        if not below and holder is not None:
            return [holder]
        return below

    # Scanning

    def sources_read(self, host: str, operator_name: str) -> list[str]:
        """The sources of a host directory in which a definition is looked for."""
        files = list(self.layout.files(host, NOT_HOST_CODE, SOURCE_SUFFIXES))
        if self.layout.config.skip_dirs:
            files = [file for file in files if not self.layout.is_configured_out(parent(file))]
        if f"{host}/{operator_name}{DEFINITION_SUFFIX}" not in files:
            return files
        return [
            file for file in files if not _is_own_tiling_or_shape(file[len(host) :], operator_name)
        ]

    def _scan(self, directory: OperatorDir) -> _Scanned:
        if directory.path not in self._scanned:
            written = self._read(directory)
            operators = list(map(self._with_built_socs, written.operators))
            if self.layout.has_only_archs(directory.path):
                # Templates look the same, and only the build tells them apart.
                operators = [operator for operator in operators if operator.socs]
            self._scanned[directory.path] = _Scanned(operators, written.included_names)
        return self._scanned[directory.path]

    def _read(self, directory: OperatorDir) -> _Scanned:
        if directory.path not in self._written:
            scans: list[FileScan] = []
            for host in self.layout.host_dirs(directory.path):
                scans += self._scan_host(host, directory.name)
            for problem in self.gaps.in_operator(directory.path):
                scans.append(FileScan(problem.file, problems=(problem,)))
            host_name = os.path.basename(self.layout.host_dir(directory.path))
            self._written[directory.path] = _Scanned(
                list(map(self.with_declared_socs, assemble(directory, host_name, scans))),
                frozenset(name for scan in scans for name in scan.looked_up),
            )
        return self._written[directory.path]

    def _scan_host(self, host: str, operator_name: str) -> Iterator[FileScan]:
        for file in self.sources_read(host, operator_name):
            if file.endswith(DEFINITION_SUFFIX):
                yield self.scanner.scan(file)
            else:
                yield self.scanner.scan_if_it_may_define(file)

    def counts(self, directory: OperatorDir) -> bool:
        is_sure = not directory.is_tentative and not self.layout.has_only_archs(directory.path)
        return is_sure or bool(self.operators_in(directory))

    def _with_built_socs(self, operator: Operator) -> Operator:
        """A kernel with no definition has the SoCs for which the build compiles it."""
        if operator.has_definition or operator.declared_socs:
            return operator
        places = self.layout.kernel_dirs(operator.directory)
        if not any(file for place in places for file in self.layout.files(place, endings=COMPILED)):
            return operator
        return operator._replace(built_socs=self._kernel_socs(operator.directory))

    def with_declared_socs(self, operator: Operator) -> Operator:
        """Applies [declared-socs], unless the operator registers a SoC itself."""
        if not self._declared_socs or operator.registrations:
            return operator
        declared: set[str] = set()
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
