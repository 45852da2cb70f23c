"""Which of an operator's tiling the build compiles for each SoC.

Each way in which a build picks tiling has a module: `by_keys`, `by_table` and `by_nothing`.
"""

import os
from fnmatch import fnmatchcase
from functools import cached_property

from opscan.builds.operator_cmake import OperatorCMake
from opscan.builds.tiling.by_keys import ByKeys
from opscan.builds.tiling.by_nothing import ByNothing
from opscan.builds.tiling.by_table import ByTable
from opscan.builds.tiling.picker import ALWAYS_COMPILED, TILING_SOURCE, Picker
from opscan.cmake import CMAKE_FILE
from opscan.definitions.operator import Operator
from opscan.facts import Problem
from opscan.model import Repository
from opscan.tree.paths import is_within
from opscan.tree.suffixes import HEADERS


class Tiling:
    """The tiling of one operator. Pass `cmake` to ask about an edit of its CMake files."""

    def __init__(
        self, repository: Repository, operator: Operator, cmake: OperatorCMake | None = None
    ) -> None:
        self._repository = repository
        self._operator = operator
        self._cmake = cmake or repository.cmake_of(operator.directory)

    @property
    def problems(self) -> tuple[Problem, ...]:
        """Why `directories` may be incomplete."""
        build = self._repository.builds.of(self._operator.directory)
        return (*self._picker.problems, *build.files.problems)

    def directories(self, soc: str) -> list[str]:
        """The directories below the host directory that the build picks for a SoC."""
        return self._picker.directories(soc)

    def socs_compiling(self, file: str) -> frozenset[str] | None:
        """The registered SoCs for which a file is compiled.

        None unless it is tiling for some only.
        """
        operator = self._operator
        if not file.startswith(operator.host_dir + "/"):
            return None
        directory, name = os.path.split(file.removeprefix(operator.host_dir + "/"))
        is_tiling = name.endswith(HEADERS) or fnmatchcase(name, TILING_SOURCE)
        if not is_tiling or not directory or is_within(directory, ALWAYS_COMPILED):
            return None
        if any(file == scan.file or file in scan.headers for scan in operator.scans):
            return None
        if self.problems or self._picker.may_compile_more():
            return None
        socs = set()
        for soc in operator.socs:
            for picked in self.directories(soc):
                if "$" in picked or is_within(directory, os.path.normpath(picked)):
                    socs.add(soc)
        return frozenset(socs) or None

    def missing(self) -> dict[str, Problem]:
        """The registered SoCs that get no tiling at all. Empty if that cannot be judged."""
        if self._operator.is_flat or not self._operator.registrations:
            return {}
        choices = self._choices()
        if not choices or self.problems or self._picker.may_add_tiling():
            return {}
        missing = {}
        for soc in sorted(self._operator.socs):
            if any(self._picker.holds_tiling(picked) for picked in self.directories(soc)):
                continue
            if cause := self._picker.why_none(soc, " or ".join(choices)):
                message = (
                    f"{soc} is registered, "
                    f"but the build compiles no tiling for it, as {cause.message}"
                )
                missing[soc] = cause._replace(message=message)
        return missing

    @cached_property
    def _picker(self) -> Picker:
        repository = self._repository
        build = repository.builds.of(self._operator.directory)
        has_keys = any(call.keys or call.directories for call in self._cmake.calls)
        if build.tiling_table and (not has_keys or build.overrides.tiling):
            return ByTable(repository, self._operator, self._cmake, build, build.tiling_table)
        may_take_keys = bool(self._cmake.calls) and build.own_tiling.value != "none"
        if has_keys or may_take_keys or build.tiling.value == "keys":
            return ByKeys(repository, self._operator, self._cmake, build)
        return ByNothing(repository, self._operator, self._cmake, build)

    def _choices(self) -> list[str]:
        """The directories with tiling.

        Empty if some tiling may be compiled without being picked.
        """
        files = self._picker.host_files
        directories = set()
        for file in files:
            directory, name = os.path.split(file)
            if is_within(directory, ALWAYS_COMPILED) and name.endswith(".cpp"):
                return []
            if fnmatchcase(name, TILING_SOURCE):
                directories.add(directory)
        # A directory with a CMake file of its own may add itself.
        cmake_files = (f"{directory}/{CMAKE_FILE}" for directory in directories)
        if "" in directories or any(file in files for file in cmake_files):
            return []
        return sorted(directories)
