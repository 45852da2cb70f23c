"""Tiling that one table picks for the whole build, as in ops-transformer."""

import os
from fnmatch import fnmatchcase
from typing import NamedTuple

from opscan.builds.build import Build
from opscan.builds.operator_cmake import OperatorCMake, run_operator_cmake
from opscan.builds.tiling.picker import TILING_SOURCE, Picker
from opscan.builds.tiling_macro import SOC_VARIABLE
from opscan.builds.tiling_table import PICKED_VARIABLE, TilingTable
from opscan.cmake import Elements, Invocation, Script, Word, words_in
from opscan.definitions.operator import Operator
from opscan.facts import Problem
from opscan.model import Repository
from opscan.tree.paths import is_within, parent

_BY_HAND = "target_sources"


class _Outcome(NamedTuple):
    """What an operator's CMake does for one SoC."""

    calls: list[Invocation]  # of the macros that add its sources
    directories: set[str]
    other_tiling: list[str]  # sources from outside those directories, as patterns
    problems: list[Problem]


class ByTable(Picker):
    """Runs the operator's CMake for each SoC, since that may read the table itself."""

    def __init__(
        self,
        repository: Repository,
        operator: Operator,
        cmake: OperatorCMake,
        build: Build,
        table: TilingTable,
    ) -> None:
        super().__init__(repository, operator, cmake, build)
        self._table = table
        self._outcomes: dict[str, _Outcome] = {}

    @property
    def problems(self) -> tuple[Problem, ...]:
        """Those of the registered SoCs, and of any other that has been asked about."""
        socs = sorted({*self._operator.socs, *self._outcomes})
        of_socs = [problem for soc in socs for problem in self._outcome(soc).problems]
        return (*self._cmake.errors, *self._cmake.hidden_calls, *self._table.problems, *of_socs)

    def directories(self, soc: str) -> list[str]:
        return sorted(self._outcome(soc).directories)

    def may_compile_more(self) -> bool:
        patterns = [
            pattern for soc in self._operator.socs for pattern in self._outcome(soc).other_tiling
        ]
        return any("*" in parent(pattern) or "**" in pattern for pattern in patterns)

    def may_add_tiling(self) -> bool:
        return any(self._outcome(soc).other_tiling for soc in self._operator.socs)

    def holds_tiling(self, directory: str) -> bool:
        """These builds also search the subdirectories."""
        names = [os.path.basename(file) for file in self.host_files if is_within(file, directory)]
        return any(fnmatchcase(name, TILING_SOURCE) for name in names)

    def why_none(self, soc: str, choices: str) -> Problem | None:
        calls = self._outcome(soc).calls
        row = self._table.directories(soc)
        # The build stops at a SoC without a row, before it comes to any operator.
        if not calls or not row:
            return None
        cause = (
            f"the build's table ({self._table.file}:{self._table.line}) gives it {', '.join(row)}"
        )
        if self._takes_table(calls):
            cause += (
                f", which holds no {TILING_SOURCE}; add tiling there, "
                f"or set {self._variable(soc)} to {choices}"
            )
        else:
            cause += f", and this file adds no tiling for that; add some, such as that in {choices}"
        return Problem(calls[0].file, calls[0].line, cause)

    def _variable(self, soc: str) -> str:
        """The variable in which the operator names more directories for a SoC."""
        return f"{self._operator.name}_{soc}_arch_directory"

    def _takes_table(self, calls: list[Invocation]) -> bool:
        return not self._build.has_macro_for_table or any(
            self._build.reads_table(call.name) for call in calls
        )

    def _outcome(self, soc: str) -> _Outcome:
        if soc not in self._outcomes:
            self._outcomes[soc] = self._run(soc)
        return self._outcomes[soc]

    def _run(self, soc: str) -> _Outcome:
        row = self._table.directories(soc)
        given = {SOC_VARIABLE: soc, PICKED_VARIABLE: ";".join(row)}
        wanted = [*self._build.source_macros, _BY_HAND]
        script = run_operator_cmake(
            self._repository, self._cmake.tree, self._operator.directory, wanted, given
        )
        calls = [call for call in script.invocations if call.name != _BY_HAND]
        outcome = _Outcome(calls, set(), [], [])
        own_rows = [values for name, values in script.assignments if name == self._variable(soc)]
        if own_rows or self._takes_table(calls):
            outcome.directories.update(row)
            for values in own_rows:
                _add_directories(outcome, self._variable(soc), values)
            for call in calls:
                outcome.directories.update(self._added_by_macro(call, given))
        for call in script.invocations:
            if call.name == _BY_HAND:
                self._add_sources(outcome, call)
        return outcome

    def _added_by_macro(self, call: Invocation, given: dict[str, str]) -> set[str]:
        """A macro may add a directory of its own.

        It is only run for an operator that has that directory.
        """
        present = {name for file in self.host_files for name in file.split("/")[:-1]}
        definitions = self._build.definitions
        added: set[str] = set()
        for macro in definitions.named(call.name):
            appending = [command for command in macro.commands if command.name == "list"]
            appended = (argument.text for command in appending for argument in command.arguments)
            if present.isdisjoint(appended):
                continue
            script = Script(
                self._cmake.tree, given=given, is_sealed=True, top=self._build.directory
            )
            for helper in definitions.with_helpers(macro):
                script.run(helper.commands, helper.file)
            script.call(
                call.name,
                *(word.text for word in words_in(call.arguments)),
                directory=call.directory,
            )
            for name, values in script.assignments:
                if name.endswith(PICKED_VARIABLE):
                    added.update(word.text for word in words_in(values))
        return added & present

    def _add_sources(self, outcome: _Outcome, call: Invocation) -> None:
        """The name of the target, the first argument, often tells that these are tiling."""
        host = self._operator.host_dir
        is_for_tiling = any("tiling" in word.text for word in words_in(call.arguments[:1]))
        for argument in call.arguments[1:]:
            patterns = (argument.text,) if isinstance(argument, Word) else argument.globs
            for pattern in patterns:
                path = call.path_of(pattern) or pattern
                if not path.endswith((".cpp", "*")):
                    continue
                if not (is_for_tiling or "**" in path or "tiling" in os.path.basename(path)):
                    continue
                directory = parent(path)
                if directory.startswith(host + "/") and "*" not in directory:
                    outcome.directories.add(directory.removeprefix(host + "/"))
                else:
                    outcome.other_tiling.append(path)


def _add_directories(outcome: _Outcome, variable: str, values: Elements) -> None:
    for value in values:
        if isinstance(value, Word):
            outcome.directories.add(value.text)
        else:
            message = f"cannot tell {variable}: {value.reason}; spell the list out with set()"
            outcome.problems.append(Problem(value.file, value.line, message))
