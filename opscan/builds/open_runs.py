"""The runs in which the SoC and the options are unknown, so that every branch counts."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from opscan.builds.facts import Call, NamedPath
from opscan.builds.plain_files import PlainFiles, PlainOperator
from opscan.builds.reading import Reading
from opscan.builds.run_steps import RunSteps, pass_over_tests
from opscan.builds.top_run import TopRun
from opscan.cmake import CMAKE_FILE, Command
from opscan.cmake.evaluator.machine import Machine
from opscan.cmake.evaluator.program import Programs, conditions_at
from opscan.config.builds import BuildConfig
from opscan.facts import Problem
from opscan.layout.directories import DEFINITION_SUFFIX, Layout
from opscan.socs import SocTable
from opscan.tree import Tree
from opscan.tree.paths import is_within, join, parent
from opscan.tree.roles import NOT_OWN, is_test_or_example


class OpenRuns(RunSteps):
    def __init__(self, layout: Layout, table: SocTable, config: BuildConfig) -> None:
        super().__init__(layout, table, config)
        self._plain_files = PlainFiles(layout.tree, self._stand_ins[True])
        self._idle_machines: dict[str, Machine] = {}

    @cached_property
    def open_top(self) -> Reading:
        """All that the build may do in the directories that are no operator's."""
        return self._open.outside

    @property
    def open_top_directory(self) -> Reading:
        """The part of `open_top` that the top CMakeLists.txt and the files it includes do."""
        return self._open.reading_of(self._open.machine.visits[0])

    @cached_property
    def open_with_operator(self) -> Reading:
        """Like `open_top`, with the run of one operator."""
        return self.with_one_operator(None)

    def with_one_operator(self, soc: str | None) -> Reading:
        """A run with one operator that has a definition, if any has. With no SoC it is open."""
        for directory in self.usual_operators():
            machine = self._run(soc, False if soc else None, [directory], defers=False).machine
            return Reading(machine.visits, machine)
        return self.open_top

    def usual_operators(self) -> Iterator[str]:
        """The built-in operator directories that have CMake and a `<name>_def.cpp`."""
        for found in self._layout.walk(experimental=False):
            directory = found.path
            definition = join(self._layout.host_dir(directory), found.name + DEFINITION_SUFFIX)
            if (
                not is_within(self._top, directory)
                and is_within(directory, self._top)
                and self._layout.tree.is_file(definition)
                and any(map(self._has_cmake, self._parts(directory)))
            ):
                yield directory

    def conditions_around(self, call: Call) -> list[Command]:
        """The if() and elseif() that are tested on the way to a call, within its file."""
        steps = self._configurer.programs.load(call.file)
        return [] if isinstance(steps, Problem) else conditions_at(steps, call.line)

    def may_enter(self, directory: str) -> bool:
        """Whether any SoC and any options make the build enter the directory."""
        return directory in self._run(None, None, [directory], defers=True).entries

    def open_paths(self, directory: str) -> list[NamedPath]:
        """All that the directories above an operator may name, with that operator in sight."""
        return self._run(None, None, [directory], defers=True).outside.paths

    def names_anything_in(self, directory: str) -> bool:
        """Whether the build may compile or enter a part of a directory of an inner build."""
        paths = self.open_top.paths if self.has_top else []
        return any(is_within(path.pattern, directory) for path in paths)

    def open(self, directory: str, *, with_plain_tests: bool = True) -> Reading:
        """All that any CMake file in the directory may do, with those of its tests.

        Most calls of the build's macros are not run here. `summary` tells what they may do.
        Plain tests are those that can name nothing outside their operator.
        """
        top = self._open
        machine = self._resume(directory, top.start_of(directory), top)
        files = self._cmake_files_in(directory)
        if not with_plain_tests:
            self._pass_over_plain_tests(machine, directory, files)
        return self._all_files(machine, directory, files)

    def plain(self, directory: str) -> PlainOperator | None:
        """A quick stand-in for `open`, if the operator's files can name no path elsewhere."""
        around = self._configurer.operator_around
        files = self._cmake_files_in(directory)
        if is_within(self._top, directory):
            return None
        if any(around(parent(file)) != directory for file in files if not is_test_or_example(file)):
            return None
        # The machine only tells what is inherited, so it serves all operators that inherit that.
        top = self._open
        key = directory if directory in top.entries else parent(directory)
        if key not in self._idle_machines:
            self._idle_machines[key] = self._resume(directory, top.start_of(directory), top)
        return self._plain_files.operator(directory, files, self._idle_machines[key])

    def open_in_full(
        self, directory: str, edited: Tree | None = None, soc: str | None = None
    ) -> Reading:
        """Like `open`, but every macro is run. With a SoC, only the options are left open."""
        start = self._open.start_of(directory)
        if soc:
            start = start._replace(variables=start.variables | self._configurer.given(soc))
        programs = Programs(edited) if edited else None
        machine = self._resume(directory, start, None, None, programs)
        return self._all_files(machine, directory, self._cmake_files_in(directory))

    def _cmake_files_in(self, directory: str) -> list[str]:
        return list(self._layout.files(directory, NOT_OWN, (CMAKE_FILE,)))

    def _all_files(self, machine: Machine, directory: str, files: Iterable[str]) -> Reading:
        for below in map(parent, files):
            if self._configurer.operator_around(below) == self._configurer.operator_around(
                directory
            ):
                self._run_unless_entered(machine, below)
        return Reading(machine.visits, machine)

    def above(self, directory: str) -> list[Reading]:
        """The open run of each directory above an operator, also of one that is never entered."""
        self._open.start_of(directory)
        machine = self._open.machine
        return [
            self._open.reading_of(visit)
            for visit in machine.visits
            if is_within(directory, visit.directory)
        ]

    def summary(self, call: Call) -> Reading | None:
        """All that a call in `open` may do, if it was not run. `**` stands for its directory."""
        summary = self._stand_ins[True].summaries.get(call.definition or ("", 0))
        return summary.reading if summary and summary.is_enough else None

    @property
    def _open(self) -> TopRun:
        return self._run(None, None, (), defers=True)

    def _pass_over_plain_tests(self, machine: Machine, directory: str, files: list[str]) -> None:
        plain: list[str] = []

        def is_plain(tests: str) -> bool:
            if any(is_within(tests, above) for above in plain):
                return True
            within = [file for file in files if is_within(file, tests)]
            if within and self._plain_files.stay_inside(directory, within, machine):
                plain.append(tests)
            return tests in plain

        pass_over_tests(machine, directory, is_plain)
