"""The runs of one build's CMake for one SoC, and what they show about an operator directory."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from opscan.builds.configure import SOC_VARIABLES
from opscan.builds.facts import EXPORTING, Source
from opscan.builds.inputs import DEFAULT_INPUTS, Inputs
from opscan.builds.open_runs import OpenRuns
from opscan.builds.reading import Reading
from opscan.builds.run_steps import pass_over_tests
from opscan.builds.top_run import TopRun
from opscan.cmake import CMAKE_FILE
from opscan.cmake.evaluator.machine import Machine, Settings
from opscan.cmake.evaluator.program import Programs
from opscan.cmake.evaluator.run import new_machine, run_files, run_text
from opscan.cmake.evaluator.trace import Entry, Visit
from opscan.config.builds import BuildConfig
from opscan.facts import Problem
from opscan.layout.directories import KERNEL_DIR, Layout
from opscan.socs import SocTable
from opscan.tree import Tree
from opscan.tree.paths import is_within, join, parent
from opscan.tree.patterns import ANYTHING


class Configured(NamedTuple):
    """What one configure does with one operator directory."""

    entry: tuple[str, int] | None  # the file and line that add it; None if it is never entered
    doubt: Problem | None  # why it may not be entered after all, or may be although it was not
    own: Reading  # of its own CMake. If that is never entered, it was run by itself.
    sources: list[Source]  # its own, and those that its CMake takes from other operators
    problems: list[Problem]  # in its own CMake, or in that above it


class Runs(OpenRuns):
    """All kinds of run. Nothing runs until a question needs it."""

    def __init__(self, layout: Layout, table: SocTable, config: BuildConfig) -> None:
        super().__init__(layout, table, config)
        self._configured: dict[tuple[str, str, bool], Configured] = {}
        self._written: dict[tuple[str, TopRun], Reading] = {}
        self._first_soc: str | None = None

    def forget(self, directory: str) -> None:
        """Frees the runs of single operators, and this one's files. A whole tree has many."""
        self._configurer.programs.forget(directory)
        self._configured.clear()
        self._written.clear()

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

    def written(self, directory: str, soc: str) -> Reading:
        """What the operator's own CMake says in any branch. The directories above run for the SoC.

        Its tests and samples are left out. It is much quicker than `open` for one operator.
        """
        top, entries = self._entries(directory, soc)
        if (directory, top) not in self._written:
            start = entries[0].state if entries else top.start_of(directory)
            cache = {
                name: value for name, value in start.cache.items() if name not in SOC_VARIABLES
            }
            machine = self._resume(directory, start._replace(cache=cache), top)
            pass_over_tests(machine, directory)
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


def _hands_on_code(machine: Machine) -> bool:
    """Whether the run leaves tiling or a kernel to a directory above, which may compile it."""
    for visit in machine.visits:
        for event in visit.events:
            is_exported = event.name == "set" and event.arguments[-1] in EXPORTING
            if is_exported or event.name == "set_property":
                for text in event.arguments:
                    if text.endswith(".cpp") and ("tiling" in text or f"/{KERNEL_DIR}/" in text):
                        return True
    return False
