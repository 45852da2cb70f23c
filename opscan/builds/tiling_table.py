"""The one table that picks the tiling directory of each SoC for a whole build."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property

from opscan.builds.files import BuildFiles, Mention
from opscan.builds.macros import block_at
from opscan.builds.tiling_macro import SOC_VARIABLE
from opscan.cmake import Command, Script
from opscan.facts import Problem

# The variable that holds the directories of the SoC that is being built.
PICKED_VARIABLE = "ARCH_DIRECTORY"

_SOCS = "SOC_VERSION_LIST"
_DIRECTORIES = "ARCH_DIRECTORY_LIST"
_SETS_DIRECTORIES = re.compile(rf"(?i:\bset)\s*\(\s*{_DIRECTORIES}\b")
_BLOCKS = ("if", "foreach", "while", "function", "macro", "block")
# These would run the rest of the build, or end the run early.
_NOT_RUN = ("include", "add_subdirectory", "return")


class TilingTable:
    """A table whose rows are given."""

    def __init__(self, file: str, line: int, rows: Mapping[str, Sequence[str]]) -> None:
        self.file = file
        self.line = line
        self._given = rows

    @property
    def rows(self) -> Mapping[str, Sequence[str]]:
        return self._given

    @property
    def socs(self) -> list[str]:
        return list(self.rows)

    @property
    def problems(self) -> list[Problem]:
        """Why the rows may be incomplete."""
        return []

    def directories(self, soc: str) -> list[str]:
        return list(self.rows.get(soc, ()))


class _TableInCMake(TilingTable):
    def __init__(self, files: BuildFiles, mention: Mention) -> None:
        super().__init__(mention.file, mention.line, {})
        self._files = files
        self._picked: dict[str, list[str]] = {}

    @cached_property
    def rows(self) -> Mapping[str, Sequence[str]]:
        script = self._run(None)
        socs = script.texts(_SOCS) or []
        directories = script.texts(_DIRECTORIES) or []
        rows: dict[str, list[str]] = {}
        if len(socs) == len(directories):
            for soc, directory in zip(socs, directories, strict=True):
                rows.setdefault(soc, [directory])
        return rows

    @property
    def problems(self) -> list[Problem]:
        if self.rows:
            return []
        message = (
            f"cannot pair {_DIRECTORIES} with {_SOCS}; "
            "spell both out with set(), with one directory "
            "for each SoC, or give tiling-table under [[build]] in opscan.toml"
        )
        return [Problem(self.file, self.line, message)]

    def directories(self, soc: str) -> list[str]:
        """The SoC's row, and what the code below the table adds to it."""
        if soc not in self.rows:
            return []
        if soc not in self._picked:
            added = self._run(soc).texts(PICKED_VARIABLE) or []
            self._picked[soc] = list(dict.fromkeys(filter(None, [*self.rows[soc], *added])))
        return list(self._picked[soc])

    def _run(self, soc: str | None) -> Script:
        given = {SOC_VARIABLE: soc} if soc else {}
        script = Script(
            self._files.tree, given=given, is_sealed=soc is not None, top=self._files.directory
        )
        script.run(self._commands, self.file)
        return script

    @cached_property
    def _commands(self) -> list[Command]:
        """The table's file, as far as it sets the table or picks from it."""
        commands = self._files.commands(self.file)
        end = 0  # of the last statement that is needed
        start = 0
        while start < len(commands):
            statement = commands[start : start + 1]
            if commands[start].name in _BLOCKS:
                statement = block_at(commands, start)
            start += len(statement)
            texts = [argument.text for command in statement for argument in command.arguments]
            if any(PICKED_VARIABLE in text or _SOCS in text for text in texts):
                end = start
        return [command for command in commands[:end] if command.name not in _NOT_RUN]


def read_tiling_table(files: BuildFiles) -> TilingTable | None:
    if mention := files.first(_SETS_DIRECTORIES):
        return _TableInCMake(files, mention)
    return None
