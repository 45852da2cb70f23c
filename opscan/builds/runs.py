"""The runs of one build's CMake, and what they show about each operator directory."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from opscan.builds.configure import SOC_VARIABLES, Configurer
from opscan.builds.facts import ANYTHING, Call, NamedPath, Source
from opscan.builds.inputs import DEFAULT_INPUTS, Inputs
from opscan.builds.plain_files import PlainFiles, PlainOperator
from opscan.builds.reading import Reading
from opscan.builds.stand_ins import StandIns
from opscan.builds.top_run import TopRun
from opscan.cmake import CMAKE_FILE, Command
from opscan.cmake.evaluator.machine import Machine, Settings
from opscan.cmake.evaluator.program import Programs, conditions_at
from opscan.cmake.evaluator.run import new_machine, run_files, run_text
from opscan.cmake.evaluator.trace import Entry, State, Visit
from opscan.config.builds import BuildConfig
from opscan.facts import Problem
from opscan.layout.directories import DEFINITION_SUFFIX, KERNEL_DIR, Layout, is_experimental
from opscan.layout.roles import Role, is_test_or_example, names_of
from opscan.socs import SocTable
from opscan.tree import Tree
from opscan.tree.paths import is_within, join, parent

_NOT_OWN_CMAKE = names_of(Role.VENDORED, Role.BUILD_OUTPUT)


class Configured(NamedTuple):
    """What one configure does with one operator directory."""

    entry: tuple[str, int] | None  # the file and line that add it; None if it is never entered
    doubt: Problem | None  # why it may not be entered after all, or may be although it was not
    own: Reading  # of its own CMake. If that is never entered, it was run by itself.
    sources: list[Source]  # its own, and those that its CMake takes from other operators
    problems: list[Problem]  # in its own CMake, or in that above it


class Runs:
    """Runs nothing until a question needs it."""

    def __init__(self, layout: Layout, table: SocTable, config: BuildConfig) -> None:
        self._layout = layout
        self._configurer = Configurer(layout, table, config)
        self.socs_compared = self._configurer.socs_compared
        self._top = config.directory
        self._expected: frozenset[str] = frozenset()
        self._tops: dict[object, TopRun] = {}
        self._configured: dict[tuple[str, str, bool], Configured] = {}
        self._written: dict[tuple[str, TopRun], Reading] = {}
        self._stand_ins = {is_open: StandIns(is_open) for is_open in (False, True)}
        self._plain_files = PlainFiles(layout.tree, self._stand_ins[True])
        self._idle_machines: dict[str, Machine] = {}
        self._first_soc: str | None = None

    @property
    def has_top(self) -> bool:
        """Without a top CMakeLists.txt nothing tells which directories are entered."""
        return self._configurer.has_top

    def expect(self, directories: Iterable[str]) -> None:
        """Says which operators will be asked about, so that a run can pass over the others."""
        self._expected = frozenset(directories)

    # For one SoC, with the options at their defaults

    def exactly(self, directory: str, soc: str, edited: Tree | None = None) -> Configured:
        """Runs the build from its top into the directory, as CMake does."""
        if edited is not None:
            return self._inline(directory, soc, Programs(edited))
        if (directory, soc, True) not in self._configured:
            self._configured[directory, soc, True] = self._inline(directory, soc, None)
        return self._configured[directory, soc, True]

    def quickly(self, directory: str, soc: str, edited: Tree | None = None) -> Configured:
        """Like `exactly`, for many directories: each is run by itself from where it is added.

        Ask it only about tiling and kernels. Of those it misses only a source that a directory
        above adds for some SoCs alone.
        """
        if edited is not None:
            return self._resumed(directory, soc, Programs(edited)) or self.exactly(
                directory, soc, edited
            )
        if (directory, soc, False) not in self._configured:
            resumed = self._resumed(directory, soc, self._configurer.programs)
            self._configured[directory, soc, False] = resumed or self.exactly(directory, soc)
        return self._configured[directory, soc, False]

    def under_other_inputs(self, directory: str, soc: str) -> Iterator[tuple[Inputs, Configured]]:
        """Like `exactly`, with the options and the SDK's variables open, and for some devices."""
        experimental = self._is_experimental(directory)
        usual = self._run(soc, experimental, [directory], defers=False).machine
        for inputs in self._configurer.other_inputs(usual, soc):
            yield inputs, self._inline(directory, soc, None, inputs)

    def alone(self, directory: str, soc: str) -> Configured:
        """What the directory's CMake would do if the build entered it by its own CMakeLists.txt."""
        top = self._entries(directory, soc)[0]
        machine = self._resume(directory, top.start_of(directory), None, soc)
        self._run_parts_alone(machine, directory)
        own = Reading(machine.visits, machine)
        return Configured(None, None, own, [], own.problems)

    def is_surely_entered(self, directory: str, soc: str) -> bool:
        """A quick yes. If it is no, ask `exactly`."""
        return any(not entry.doubts for entry in self._entries(directory, soc)[1])

    def top_for(self, soc: str) -> Reading:
        """What a configure does if there are no operators. It is the quickest run."""
        return self._run(soc, False, (), defers=True).outside

    def reaches_operators(self, soc: str, experimental: bool) -> bool:
        top = self._run(soc, experimental, None, defers=True)
        return bool(top.entries or top.sources_by_operator.keys() - {None})

    # With the SoC and the options left open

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
        """Like `open_top`, with the run of one operator that has a definition, if there is one."""
        for found in self._layout.walk(experimental=False):
            directory = found.path
            definition = join(self._layout.host_dir(directory), found.name + DEFINITION_SUFFIX)
            if (
                not is_within(self._top, directory)
                and is_within(directory, self._top)
                and self._layout.tree.is_file(definition)
                and any(map(self._has_cmake, self._parts(directory)))
            ):
                machine = self._run(None, None, [directory], defers=False).machine
                return Reading(machine.visits, machine)
        return self.open_top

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
        files = list(self._layout.files(directory, _NOT_OWN_CMAKE, (CMAKE_FILE,)))
        if not with_plain_tests:
            self._pass_over_plain_tests(machine, directory, files)
        return self._all_files(machine, directory, files)

    def plain(self, directory: str) -> PlainOperator | None:
        """A quick stand-in for `open`, if the operator's files can name no path elsewhere."""
        around = self._configurer.operator_around
        files = list(self._layout.files(directory, _NOT_OWN_CMAKE, (CMAKE_FILE,)))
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
        files = self._layout.files(directory, _NOT_OWN_CMAKE, (CMAKE_FILE,))
        return self._all_files(machine, directory, files)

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

    def written(self, directory: str, soc: str) -> Reading:
        """What the operator's own CMake says in any branch. The directories above run for the SoC.

        It is much quicker than `open` for one operator.
        """
        top, entries = self._entries(directory, soc)
        if (directory, top) not in self._written:
            start = entries[0].state if entries else top.start_of(directory)
            cache = {
                name: value for name, value in start.cache.items() if name not in SOC_VARIABLES
            }
            machine = self._resume(directory, start._replace(cache=cache), top)
            if is_within(self._top, directory):
                self._run_unless_entered(machine, directory)
            for below in dict.fromkeys(
                [*(entry.directory for entry in entries), *self._parts(directory)]
            ):
                self._run_unless_entered(machine, below)
            self._written[directory, top] = Reading(machine.visits, machine)
        return self._written[directory, top]

    def trial(self, text: str, directory: str, soc: str) -> Reading:
        """What commands would do as the CMakeLists.txt of a directory, which need not exist."""
        start = self._run(soc, False, (), defers=True).at_end
        settings = Settings(self._top, is_deferred=lambda below: True)
        machine = new_machine(self._configurer.programs, settings, start)
        run_text(machine, directory, text, join(directory, CMAKE_FILE))
        return Reading(machine.visits, machine)

    # The runs

    @property
    def _open(self) -> TopRun:
        return self._run(None, None, (), defers=True)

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

    def _inline(
        self, directory: str, soc: str, edited: Programs | None, inputs: Inputs = DEFAULT_INPUTS
    ) -> Configured:
        experimental = self._is_experimental(directory)

        def run(focus: Collection[str] | None, defers: bool = False) -> TopRun:
            if edited or inputs is not DEFAULT_INPUTS:
                machine = self._configurer.run(
                    soc, experimental, focus, defers, edited, inputs=inputs
                )
                return TopRun(self._configurer, machine)
            return self._run(soc, experimental, focus, defers)

        is_shared = directory in self._expected and inputs is DEFAULT_INPUTS
        focus = self._expected if is_shared else None
        if not any(self._has_cmake(part) for part in self._parts(directory)):
            top = run(focus, defers=True)  # Only the directories above can compile its files.
        else:
            top = run(focus or [directory])
            own = top.own(directory)
            # Another operator may add this one, or may define a command for it.
            if not own.directories or (own.needs_other_operators and self.has_top):
                top = run(None)
        visits = top.visits_by_operator.get(self._configurer.operator_around(directory), [])
        if is_within(self._top, directory) or (visits and visits[0].entry):
            return self._entered(top, directory, visits)
        start = top.start_of(directory)
        machine = self._resume(directory, start, None, soc, edited)
        self._run_parts_alone(machine, directory)
        own = Reading(machine.visits, machine)
        sources = top.sources_in(directory)
        if not self.has_top:
            sources += self._sources_of(own, directory)
        problems = [*own.problems, *top.problems_above(directory)]
        return Configured(None, top.may_add(directory), own, sources, problems)

    def _entered(self, top: TopRun, directory: str, visits: Sequence[Visit]) -> Configured:
        own = top.own(directory)
        first = min(visits, key=lambda visit: len(visit.doubts))
        entry = (
            (first.entry.origin.step.file, first.entry.origin.step.line)
            if first.entry
            else (join(self._top, CMAKE_FILE), 1)
        )
        doubt = top.machine.unknowns[first.doubts[0]].cause if first.doubts else None
        sources = [*self._sources_of(own, directory), *top.sources_in(directory)]
        problems = [*own.problems, *top.problems_above(directory)]
        return Configured(
            entry, doubt, own, list(dict.fromkeys(sources)), list(dict.fromkeys(problems))
        )

    def _sources_of(self, own: Reading, directory: str) -> list[Source]:
        """Shared code that a macro adds for whichever operator comes first is not among them."""
        return [
            source
            for source in own.sources
            if is_within(source.path, directory)
            or source.path.startswith(ANYTHING)
            or self._configurer.operator_around(parent(source.path))
        ]

    def _entries(self, directory: str, soc: str) -> tuple[TopRun, list[Entry]]:
        """If the SoC has had no say up to a directory, one run of the top serves all SoCs."""
        focus = self._expected if directory in self._expected else None
        experimental = self._is_experimental(directory)
        self._first_soc = self._first_soc or soc
        top = self._run(self._first_soc, experimental, focus, defers=True, ends_early=bool(focus))
        entries = top.entries.get(directory, [])
        if not entries or any(
            entry.state.read_from_cache.intersection(SOC_VARIABLES) for entry in entries
        ):
            top = self._run(soc, experimental, focus, defers=True, ends_early=bool(focus))
        return top, top.entries.get(directory, [])

    def _resumed(self, directory: str, soc: str, programs: Programs) -> Configured | None:
        """None if the operator needs the rest of the build, or the other way round."""
        top, entries = self._entries(directory, soc)
        if not entries or top.sources_in(directory):
            return None
        machine = self._resume(directory, entries[0].state, None, soc, programs)
        machine.targets.update(top.shared_targets)
        for entry in entries:
            machine.variables.current.update(entry.state.variables)
            if entry.directory not in machine.entered:
                run_files(machine, entry.directory, [join(entry.directory, CMAKE_FILE)])
        own = Reading(machine.visits, machine)
        top.learn_targets(directory, machine)
        names_device = "SOC_VERSION" in machine.variables.read_from_cache
        lacks = [
            word.text
            for call in own.calls("no-target")
            if not call.caller
            for word in call.arguments
        ]
        lacks_target = any("tiling" in name or "kernel" in name for name in lacks)
        if own.undefined_calls or lacks_target or names_device or _hands_on_code(machine):
            return None
        first = min(entries, key=lambda entry: len(entry.doubts))
        step = first.event.origin.step
        doubt = machine.unknowns[first.doubts[0]].cause if first.doubts else None
        problems = [*own.problems, *top.problems_above(directory)]
        return Configured(
            (step.file, step.line), doubt, own, self._sources_of(own, directory), problems
        )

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

    def _pass_over_plain_tests(self, machine: Machine, directory: str, files: list[str]) -> None:
        plain: list[str] = []
        is_foreign = machine.settings.is_deferred

        def is_left_out(below: str) -> bool:
            if is_foreign(below) or any(is_within(below, tests) for tests in plain):
                return True
            if below == directory or not is_test_or_example(below.removeprefix(directory + "/")):
                return False
            within = [file for file in files if is_within(file, below)]
            if within and self._plain_files.stay_inside(directory, within, machine):
                plain.append(below)
            return below in plain

        machine.settings = machine.settings._replace(is_deferred=is_left_out)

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


def _hands_on_code(machine: Machine) -> bool:
    """Whether the run leaves tiling or a kernel to a directory above, which may compile it."""
    for visit in machine.visits:
        for event in visit.events:
            is_exported = event.name == "set" and event.arguments[-1] in ("CACHE", "PARENT_SCOPE")
            if is_exported or event.name == "set_property":
                for text in event.arguments:
                    if text.endswith(".cpp") and ("tiling" in text or f"/{KERNEL_DIR}/" in text):
                        return True
    return False
