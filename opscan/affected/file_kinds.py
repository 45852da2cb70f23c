"""Tells whether a file has a part in building kernels. In doubt, it has."""

import posixpath
import re

from opscan.affected.include_graph import IncludeGraph
from opscan.affected.registrations import Registrations
from opscan.affected.work import WorkKind
from opscan.builds.tiling_sources import is_tiling
from opscan.cmake import is_cmake_file
from opscan.definitions.operator import Operator
from opscan.definitions.ownership import Ownership
from opscan.layout.directories import AI_CPU_DIR, KERNEL_DIR
from opscan.model import Repository
from opscan.tree import patterns, suffixes
from opscan.tree.roles import is_test_or_example

_HOST_PARTS = frozenset({"op_api", "op_graph", "framework", AI_CPU_DIR})
_HOST_NAME = re.compile(r"infer_?(?:shape|datatype)|_proto\.|\Aaclnn_|fallback")
_KERNEL_TARGET = re.compile(r"tiling|kernel|opmaster")


class FileKinds:
    def __init__(
        self,
        repository: Repository,
        ownership: Ownership,
        includes: IncludeGraph,
        registrations: Registrations,
    ) -> None:
        self._repository = repository
        self._ownership = ownership
        self._includes = includes
        self._registrations = registrations
        self._added_by_hand: dict[str, list[str]] = {}

    def of_own(self, operator: Operator, file: str) -> WorkKind:
        """For the file itself. Ask again for each file that includes it."""
        if is_test_or_example(file, operator.directory):
            return WorkKind.TEST
        if any(file == scan.file or file in scan.headers for scan in operator.scans):
            return WorkKind.KERNEL
        if file.endswith(suffixes.HEADERS) and file.startswith(operator.host_dir + "/"):
            includers = self._includes.includers(file)
            if not all(map(is_test_or_example, includers)):
                return WorkKind.HOST  # The sources that include it tell the rest.
        kind = self.of(file)
        if kind is WorkKind.HOST and file.endswith(suffixes.COMPILED):
            added = self._for_kernels(operator.directory)
            if any(patterns.fits(file, pattern) for pattern in added):
                return WorkKind.KERNEL
        return kind

    def of(self, file: str) -> WorkKind:
        """For an operator that compiles or reads the file, wherever that is."""
        holder = self._ownership.holder(file)
        *directories, name = file.removeprefix(f"{holder.path}/" if holder else "").split("/")
        if is_cmake_file(file) or KERNEL_DIR in directories:
            return WorkKind.KERNEL
        is_source = file.endswith(suffixes.HOST_SOURCES)
        if is_source and self._registrations.has_tiling(file):
            return WorkKind.KERNEL
        if not _HOST_PARTS.isdisjoint(directories):
            return WorkKind.HOST
        if not is_source or is_tiling(file) or self._repository.layout.is_kernel(file):
            return WorkKind.KERNEL
        return WorkKind.HOST if holder is None or _HOST_NAME.search(name) else WorkKind.KERNEL

    def _for_kernels(self, directory: str) -> list[str]:
        """The sources that the operator's CMake puts into a target for tiling or kernels."""
        if directory not in self._added_by_hand:
            runs = self._repository.builds.of(directory).runs
            self._added_by_hand[directory] = [
                source.path
                for source in runs.open(directory, with_plain_tests=False).sources
                if _KERNEL_TARGET.search(source.target.lower())
                and "aicpu" not in source.target.lower()
                and not is_test_or_example(posixpath.relpath(source.file, directory))
            ]
        return self._added_by_hand[directory]
