"""Which of an operator's tiling the build compiles for each SoC."""

import os
from fnmatch import fnmatchcase
from glob import escape

from opscan.cmake import CMAKE_FILE, Invocation, Opaque
from opscan.facts import Problem
from opscan.repo.layout import NOT_HOST_CODE
from opscan.repo.operator import Operator
from opscan.repo.operator_cmake import TILING_DIR, OperatorCMake
from opscan.repo.repository import Repository
from opscan.tree.paths import is_within
from opscan.tree.patterns import glob

_TILING_SOURCE = "*_tiling*.cpp"
_HEADER_SUFFIXES = (".h", ".hpp")
# Several builds compile every source below this directory, whatever the SoC.
_ALWAYS_COMPILED = "op_tiling"


class Tiling:
    """The tiling of one operator. Pass `cmake` to ask about an edit of its CMake files."""

    def __init__(self, repository: Repository, operator: Operator, cmake: OperatorCMake | None = None) -> None:
        self._repository = repository
        self._operator = operator
        self._cmake = cmake or repository.cmake_of(operator.directory)

    @property
    def problems(self) -> tuple[Problem, ...]:
        """Why `directories` may be incomplete."""
        return self._cmake.tiling_problems

    def directories(self, soc: str) -> list[str]:
        """The directories below the host directory that the build picks for a SoC."""
        return self._cmake.tiling_dirs(soc, self._repository.table)

    def socs_compiling(self, file: str) -> frozenset[str] | None:
        """The registered SoCs for which a file is compiled. None unless it is tiling for some only."""
        operator = self._operator
        if not file.startswith(operator.host_dir + "/"):
            return None
        directory, name = os.path.split(file.removeprefix(operator.host_dir + "/"))
        is_tiling = name.endswith(_HEADER_SUFFIXES) or fnmatchcase(name, _TILING_SOURCE)
        if not is_tiling or not directory or is_within(directory, _ALWAYS_COMPILED):
            return None
        if self.problems or self._cmake.by_hand:
            return None
        if any(file == scan.file or file in scan.headers for scan in operator.scans):
            return None
        socs = set()
        for soc in operator.socs:
            for picked in self.directories(soc):
                if "$" in picked or is_within(directory, os.path.normpath(picked)):
                    socs.add(soc)
        return frozenset(socs) or None

    def missing(self) -> dict[str, Problem]:
        """The registered SoCs that get no tiling at all. Empty if that cannot be judged."""
        if self._operator.is_flat or not self._cmake.calls or self.problems:
            return {}
        choices = self._choices()
        if not choices:
            return {}
        missing = {}
        for soc in sorted(self._operator.socs):
            if not any(self._holds_tiling(picked) for picked in self.directories(soc)):
                missing[soc] = self._lack(soc, " or ".join(choices))
        return missing

    def _choices(self) -> list[str]:
        """The directories with tiling. Empty if some tiling may be compiled without being picked."""
        host = self._operator.host_dir
        below_host = self._repository.layout.files(host, NOT_HOST_CODE)
        files = [file.removeprefix(host + "/") for file in below_host]
        directories = set()
        for file in files:
            directory, name = os.path.split(file)
            if is_within(directory, _ALWAYS_COMPILED) and name.endswith(".cpp"):
                return []
            if fnmatchcase(name, _TILING_SOURCE):
                directories.add(directory)
        if "" in directories or any(map(_may_add_tiling, self._cmake.by_hand)):
            return []
        # A directory with a CMake file of its own may add itself.
        if any(f"{directory}/{CMAKE_FILE}" in files for directory in directories):
            return []
        return sorted(directories)

    def _holds_tiling(self, directory: str) -> bool:
        pattern = f"{escape(self._operator.host_dir)}/{directory}/{_TILING_SOURCE}"
        return any(glob(self._repository.tree, pattern))

    def _lack(self, soc: str, choices: str) -> Problem:
        call = self._cmake.calls[0]
        if picked := self.directories(soc):
            cause = f"its {TILING_DIR} {', '.join(picked)} holds no {_TILING_SOURCE}; pair it with {choices}"
        elif soc not in self._repository.table:
            cause = "no key names it; correct the SoC's name in the definition"
        else:
            cause = f"no key names it; add it to {call.keyword_name}, and its directory ({choices}) to {TILING_DIR}"
        message = f"{soc} is registered, but the build compiles no tiling for it, as {cause}"
        if call.keys:
            return Problem(call.keys[0].file, call.keys[0].line, message)
        return Problem(call.file, call.line, message)


def _may_add_tiling(call: Invocation) -> bool:
    return any(isinstance(argument, Opaque) or "tiling" in argument.text.lower() for argument in call.arguments)
