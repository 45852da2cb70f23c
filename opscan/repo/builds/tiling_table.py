"""The one table that picks the tiling directory of each SoC for a whole build."""

import re
from collections.abc import Mapping, Sequence

from opscan.cmake import Opaque, Script, commands
from opscan.facts import Problem
from opscan.repo.builds.files import BuildFiles

# The variable that holds the directories of the SoC that is being built.
PICKED_VARIABLE = "ARCH_DIRECTORY"

_SOCS = "SOC_VERSION_LIST"
_DIRECTORIES = "ARCH_DIRECTORY_LIST"
_SETS_DIRECTORIES = re.compile(rf"(?i:\bset)\s*\(\s*{_DIRECTORIES}\b")


class TilingTable:
    def __init__(
        self, file: str, line: int, rows: Mapping[str, Sequence[str]], problems: Sequence[Problem] = ()
    ) -> None:
        self.file = file
        self.line = line
        self.rows = rows  # the directories of each SoC
        self.problems = tuple(problems)  # why the rows may be incomplete

    @property
    def socs(self) -> list[str]:
        return list(self.rows)

    def directories(self, soc: str) -> list[str]:
        return list(self.rows.get(soc, ()))


def read_tiling_table(files: BuildFiles) -> TilingTable | None:
    mention = files.first(_SETS_DIRECTORIES)
    if mention is None:
        return None
    script = Script(files.tree)
    for command in commands(files.commands(mention.file), "set"):
        script.run([command], mention.file)
    socs = script.variables.get(_SOCS, ())
    directories = script.variables.get(_DIRECTORIES, ())
    if isinstance(socs, Opaque) or isinstance(directories, Opaque) or len(socs) != len(directories):
        problem = Problem(mention.file, mention.line, f"cannot pair {_DIRECTORIES} with {_SOCS}")
        return TilingTable(mention.file, mention.line, {}, [problem])
    rows = {soc.text: [directory.text] for soc, directory in zip(socs, directories, strict=True)}
    return TilingTable(mention.file, mention.line, rows)
