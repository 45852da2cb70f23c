"""The steps that all runs of one build's CMake are made of."""

from collections.abc import Callable, Collection, Iterable
from functools import partial

from opscan.builds.configure import SOC_VARIABLES, Configurer
from opscan.builds.stand_ins import StandIns
from opscan.builds.top_run import TopRun
from opscan.cmake import CMAKE_FILE
from opscan.cmake.evaluator.machine import Machine, Settings
from opscan.cmake.evaluator.program import Programs
from opscan.cmake.evaluator.run import new_machine, run_files
from opscan.cmake.evaluator.trace import State
from opscan.config.builds import BuildConfig
from opscan.facts import Problem
from opscan.layout.directories import KERNEL_DIR, Layout, is_experimental
from opscan.socs import SocTable
from opscan.tree.paths import is_within, join
from opscan.tree.roles import is_test_or_example


class RunSteps:
    """Runs the top of the build once for each question, and goes on from there in an operator."""

    def __init__(self, layout: Layout, table: SocTable, config: BuildConfig) -> None:
        self._layout = layout
        self._configurer = Configurer(layout, table, config)
        self.socs_compared = self._configurer.socs_compared
        self._top = config.directory
        self._expected: frozenset[str] = frozenset()
        self._tops: dict[object, TopRun] = {}
        self._stand_ins = {is_open: StandIns(is_open) for is_open in (False, True)}

    @property
    def has_top(self) -> bool:
        """Without a top CMakeLists.txt nothing tells which directories are entered."""
        return self._configurer.has_top

    @property
    def unread(self) -> list[Problem]:
        """The CMake files that the runs so far have needed, and could not read."""
        return self._configurer.programs.unread

    def faults_in(self, file: str) -> list[Problem]:
        """Why a CMake file that exists cannot be run."""
        self._configurer.programs.load(file)
        return [problem for problem in self.unread if problem.file == file]

    def expect(self, directories: Iterable[str]) -> None:
        """Says which operators will be asked about, so that a run can pass over the others."""
        self._expected = frozenset(directories)

    def _run(
        self,
        soc: str | None,
        experimental: bool | None,
        focus: Collection[str] | None,
        defers: bool,
        ends_early: bool = False,
    ) -> TopRun:
        key = (soc, experimental, None if focus is None else frozenset(focus), defers, ends_early)
        if key not in self._tops:
            machine = self._configurer.run(soc, experimental, focus, defers, ends_early=ends_early)
            self._tops[key] = TopRun(self._configurer, machine)
        return self._tops[key]

    def _is_experimental(self, directory: str) -> bool:
        return is_experimental(directory.removeprefix(self._top))

    def _resume(
        self,
        directory: str,
        start: State,
        summarising: TopRun | None,
        soc: str | None = None,
        programs: Programs | None = None,
    ) -> Machine:
        """A machine for one operator's files. With no SoC, the run is open."""
        own = self._configurer.operator_around(directory)
        settings = Settings(
            self._top,
            is_open=soc is None,
            is_deferred=lambda below: self._configurer.operator_around(below) not in (own, None),
            watched=soc,
        )
        if summarising and own:
            stand_ins = self._stand_ins[summarising.machine.settings.is_open]
            skip = partial(stand_ins.skip, directory, summarising.at_end)
            settings = settings._replace(stand_in=skip)
        if soc and not start.read_from_cache.intersection(SOC_VARIABLES):
            start = start._replace(cache=start.cache | self._configurer.given(soc))
        return new_machine(programs or self._configurer.programs, settings, start)

    def _parts(self, directory: str) -> list[str]:
        """The directories through which a build may enter an operator."""
        return [directory, self._layout.host_dir(directory), join(directory, KERNEL_DIR)]

    def _has_cmake(self, directory: str) -> bool:
        return CMAKE_FILE in self._layout.entries(directory)[1]

    def _run_parts_alone(self, machine: Machine, directory: str) -> None:
        """The host directory counts only if the operator's own file calls no macro."""
        own, host, kernel = self._parts(directory)
        self._run_unless_entered(machine, own)
        if not any(event.definition for visit in machine.visits for event in visit.events):
            self._run_unless_entered(machine, host)
        self._run_unless_entered(machine, kernel)

    def _run_unless_entered(self, machine: Machine, directory: str) -> None:
        """Runs a directory of an operator, with the variables of the nearest one above it."""
        if directory in machine.entered or not self._has_cmake(directory):
            return
        above = [visit for visit in machine.visits if is_within(directory, visit.directory)]
        nearest = max(above, key=lambda visit: len(visit.directory), default=None)
        inherited = nearest.variables if nearest else machine.variables.current
        machine.variables.push(dict(inherited))
        if not machine.settings.is_deferred(directory):
            run_files(machine, directory, [join(directory, CMAKE_FILE)])
        machine.variables.pop()


def pass_over_tests(
    machine: Machine, directory: str, is_spare: Callable[[str], bool] = lambda tests: True
) -> None:
    """Keeps a run out of an operator's tests and samples, as far as they can be spared."""
    is_foreign = machine.settings.is_deferred

    def is_left_out(below: str) -> bool:
        is_test = is_within(below, directory) and is_test_or_example(below, directory)
        return is_foreign(below) or (is_test and is_spare(below))

    machine.settings = machine.settings._replace(is_deferred=is_left_out)
