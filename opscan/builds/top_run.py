"""One run from the top of a build, sorted by operator directory."""

from collections.abc import Iterator
from functools import cached_property

from opscan.builds.configure import Configurer
from opscan.builds.facts import Source
from opscan.builds.reading import Reading
from opscan.cmake.evaluator.machine import Machine
from opscan.cmake.evaluator.trace import Entry, State, Visit
from opscan.facts import Problem
from opscan.tree import patterns
from opscan.tree.paths import is_within, parent
from opscan.tree.patterns import ANYTHING

_ADDING_PROJECTS = ("externalproject_add", "fetchcontent_declare")


class TopRun:
    def __init__(self, configurer: Configurer, machine: Machine) -> None:
        self.machine = machine
        self.at_end = machine.state()._replace(variables=machine.visits[0].variables)
        self.shared_targets: dict[str, str | None] = {}
        self._makers: dict[str, str] = {}
        self._configurer = configurer
        self._readings: dict[Visit, Reading] = {}
        self._own: dict[str, Reading] = {}
        self.entries: dict[str | None, list[Entry]] = {}
        for entry in machine.deferred:
            self.entries.setdefault(configurer.operator_around(entry.directory), []).append(entry)
        self.visits_by_operator: dict[str | None, list[Visit]] = {}
        for visit in machine.visits:
            self.visits_by_operator.setdefault(self._operator_of(visit), []).append(visit)
        self.outside = Reading(self.visits_by_operator[None], machine)

    def _operator_of(self, visit: Visit) -> str | None:
        """A directory of shared code counts for the operator that adds it."""
        operator = self._configurer.operator_around(visit.directory)
        if operator is None and visit.parent:
            return self._operator_of(visit.parent)
        return operator

    def learn_targets(self, directory: str, machine: Machine) -> None:
        """Two operators that both make a target share it. Only the first does so in a configure."""
        for target in machine.targets.keys() - self.at_end.targets.keys():
            if self._makers.setdefault(target, directory) != directory:
                self.shared_targets[target] = None

    def own(self, directory: str) -> Reading:
        if directory not in self._own:
            visits = self.visits_by_operator.get(self._configurer.operator_around(directory), [])
            settled = min((len(visit.doubts) for visit in visits), default=0)
            self._own[directory] = Reading(visits, self.machine, settled)
        return self._own[directory]

    def reading_of(self, visit: Visit) -> Reading:
        if visit not in self._readings:
            self._readings[visit] = Reading([visit], self.machine)
        return self._readings[visit]

    @cached_property
    def sources_by_operator(self) -> dict[str | None, list[Source]]:
        by_operator: dict[str | None, list[Source]] = {}
        for source in self.outside.sources:
            known = source.path.partition("*")[0]
            by_operator.setdefault(self._configurer.operator_around(parent(known)), []).append(
                source
            )
        return by_operator

    def sources_in(self, directory: str) -> list[Source]:
        """The operator's files that the directories outside all operators compile."""
        found = self.sources_by_operator.get(self._configurer.operator_around(directory), [])
        return [source for source in found if is_within(source.path, directory)]

    def problems_above(self, directory: str) -> Iterator[Problem]:
        for visit in self.machine.visits:
            if is_within(parent(directory), visit.directory):
                reading = self.reading_of(visit)
                yield from (*reading.errors, *reading.unfollowed)

    def may_add(self, directory: str) -> Problem | None:
        """Code that was not followed, and that may enter the directory or compile its files."""
        for problem in (*self.outside.errors, *self.outside.unfollowed):
            return problem
        if self._has_cmake(directory):
            for problem in self.machine.visits[0].missing_own_files:
                return problem._replace(message=f"{problem.message}, and it may add operators")
        for visit in self.visits_by_operator[None][1:]:
            if is_within(directory, visit.directory):
                for problem in self.reading_of(visit).missing_includes:
                    return problem
        ways_in = (directory, self._configurer.layout.host_dir(directory))
        for path in self.outside.paths:
            added = parent(path.pattern)
            is_unknown = path.command == "add_subdirectory" and ANYTHING in added
            if path.pattern in ways_in and path.command in self._may_enter_by:
                reason = f"{path.command}() is given this directory, and opscan cannot run that"
                return Problem(path.file, path.line, reason)
            if is_unknown and any(patterns.fits(way, added) for way in ways_in):
                return Problem(path.file, path.line, "cannot tell which directory this adds")
        for source in self.sources_by_operator.get(None, []):
            known = parent(source.path.partition("*")[0])
            if ANYTHING in source.path and is_within(directory, known) and source.doubt:
                return source.doubt
        return None

    def _has_cmake(self, directory: str) -> bool:
        layout = self._configurer.layout
        return any(map(layout.tree.has_entry, layout.cmake_files_of(directory)))

    @cached_property
    def _may_enter_by(self) -> set[str]:
        return {*_ADDING_PROJECTS, *(call.name for call in self.outside.calls_into_sdk)}

    def start_of(self, directory: str) -> State:
        """The state in which an operator is added, or else that of the directory above it."""
        machine = self.machine
        if is_within(self._configurer.top, directory):
            return machine.state()
        state = self._configurer.state_above(machine, directory)
        for entry in machine.deferred:
            if entry.directory == directory:
                return entry.state
        return state
