"""What every way of picking tiling directories can answer."""

from abc import ABC, abstractmethod
from functools import cached_property
from glob import escape

from opscan.builds.build import Build
from opscan.builds.operator_cmake import OperatorCMake
from opscan.definitions.operator import Operator
from opscan.facts import Problem
from opscan.layout.directories import NOT_HOST_CODE
from opscan.model import Repository
from opscan.tree.patterns import glob

TILING_SOURCE = "*_tiling*.cpp"
# Several builds compile every source below this directory, whatever the SoC.
ALWAYS_COMPILED = "op_tiling"


class Picker(ABC):
    def __init__(
        self, repository: Repository, operator: Operator, cmake: OperatorCMake, build: Build
    ) -> None:
        self._repository = repository
        self._operator = operator
        self._cmake = cmake
        self._build = build

    @property
    @abstractmethod
    def problems(self) -> tuple[Problem, ...]:
        """Why `directories` may be incomplete."""

    @abstractmethod
    def directories(self, soc: str) -> list[str]:
        """The directories below the host directory that are picked for a SoC."""

    def may_compile_more(self) -> bool:
        """Whether a directory may be compiled for a SoC for which it is not picked."""
        return True

    def may_add_tiling(self) -> bool:
        """Whether a SoC may get tiling from outside the directories that are picked."""
        return True

    def why_none(self, soc: str, choices: str) -> Problem | None:
        """Why a SoC gets no tiling, at the place to change.

        None if that cannot be said for sure.
        """
        return None

    def holds_tiling(self, directory: str) -> bool:
        """Whether the build finds any tiling in a directory that it has picked."""
        pattern = f"{escape(self._operator.host_dir)}/{directory}/{TILING_SOURCE}"
        return bool(glob(self._repository.tree, pattern))

    @cached_property
    def host_files(self) -> list[str]:
        """The files of the host directory, by their paths within it."""
        host = self._operator.host_dir
        return [
            file.removeprefix(host + "/")
            for file in self._repository.layout.files(host, NOT_HOST_CODE)
        ]
