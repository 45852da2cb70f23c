"""Tiling in a build that has neither keys nor a table, or that is not recognised."""

import re
from functools import cached_property

from opscan.builds.tiling.picker import Picker
from opscan.cmake import CMAKE_FILE
from opscan.config import CONFIG_FILE
from opscan.facts import Problem
from opscan.layout.directories import way_to
from opscan.tree.paths import is_within, join

_REMEDY = f"describe the build under [[build]] in {CONFIG_FILE}"
# Such a directory is named after an arch or a chip, as arch35 and fused_a5 are.
_FOR_SOME_SOCS = re.compile(r"\d")


class ByNothing(Picker):
    @cached_property
    def problems(self) -> tuple[Problem, ...]:
        return (*self._cmake.tiling_problems, *self._doubts())

    def directories(self, soc: str) -> list[str]:
        return []

    def _doubts(self) -> list[Problem]:
        """To name no directory is only right if none is picked in some other way."""
        host = self._operator.host_dir
        below = {
            file.partition("/")[0]
            for file in self.host_files
            if "/" in file and file.endswith(".cpp")
        }
        names = sorted(filter(_FOR_SOME_SOCS.search, below))
        if not names or self._build.overrides.tiling:
            return []
        if not self._build.is_recognised:
            message = (
                "the build is not recognised, "
                f"so opscan cannot tell which SoCs get {names[0]}/; {_REMEDY}"
            )
            return [Problem(host, 1, message)]
        above = [
            directory
            for directory in reversed(way_to(host))
            if is_within(directory, self._build.directory)
        ]
        files = [*(join(directory, CMAKE_FILE) for directory in above), *self._build.cmake_files]
        named = re.compile(rf"\b(?:{'|'.join(map(re.escape, names))})\b")
        if mention := self._build.files.first(named, files):
            message = f"this picks {mention.text}/ in a way that opscan does not follow; {_REMEDY}"
            return [Problem(mention.file, mention.line, message)]
        return []
