"""Starts runs of one build's CMake, for a SoC or with everything left open."""

import os
from collections.abc import Collection, Iterable, Sequence
from functools import cache, cached_property

from opscan.builds.inputs import DEFAULT_INPUTS, Inputs, variables_from_outside
from opscan.builds.reading import ASSUMED_FILE
from opscan.cmake import CMAKE_FILE
from opscan.cmake.evaluator.commands.functions import FALLBACK, OVERRIDE
from opscan.cmake.evaluator.machine import Machine, Settings
from opscan.cmake.evaluator.program import Programs
from opscan.cmake.evaluator.run import first_state, new_machine, run_files, run_text
from opscan.cmake.evaluator.trace import State
from opscan.config.builds import BuildConfig
from opscan.layout.directories import Layout, usual_definition, way_to
from opscan.socs import SocTable, devices_of
from opscan.tree.local import read_input
from opscan.tree.paths import is_within, join, parent

SOC_VARIABLES = ("ASCEND_COMPUTE_UNIT", "SOC_VERSION")
MODULE_MACROS = ("add_all_modules_sources", "add_modules_sources", "add_modules_sources_with_soc")

_EXPERIMENTAL_OPTION = "ENABLE_EXPERIMENTAL"
_ARCH_VARIABLE = "OPSCAN_ARCH"


class Configurer:
    def __init__(self, layout: Layout, table: SocTable, config: BuildConfig) -> None:
        self.layout = layout
        self.top = config.directory
        self.programs = Programs(layout.tree)
        self._table = table
        self._config = config
        self.operator_around = cache(self._operator_around)
        self._is_operator = cache(self._looks_like_operator)

    @cached_property
    def has_top(self) -> bool:
        return self.layout.tree.has_entry(join(self.top, CMAKE_FILE))

    def _operator_around(self, path: str) -> str | None:
        """The innermost operator directory that is or holds a directory, if it is below the top."""
        above, name = parent(path), path.rpartition("/")[2]
        if above != path and (
            name in self.layout.parts_of(above) or not self.layout.parts_of(path)
        ):
            return self.operator_around(above)
        for directory in self.layout.enclosing(path)[:1]:
            if not is_within(self.top, directory.path):
                return directory.path
        return None

    def _looks_like_operator(self, directory: str) -> bool:
        # One look for its definition tells most operators, and is quicker than a listing.
        if self.layout.tree.has_entry(usual_definition(directory)):
            return True
        return (
            bool(self.layout.parts_of(directory)) and self.operator_around(directory) == directory
        )

    def run(
        self,
        soc: str | None,
        experimental: bool | None,
        focus: Collection[str] | None,
        defers: bool,
        programs: Programs | None = None,
        *,
        ends_early: bool = False,
        inputs: Inputs = DEFAULT_INPUTS,
    ) -> Machine:
        """Runs the build from its top. With no SoC, that and every option are left open.

        The run passes over the operators that are not in `focus`.
        If it `defers`, it only notes how it would enter each of the others.
        If it `ends_early`, it skips what the top does after it has added those.
        """
        on_the_way = {step for directory in focus or () for step in way_to(directory)}

        def is_hidden(directory: str) -> bool:
            return (
                focus is not None and directory not in on_the_way and self._is_operator(directory)
            )

        def is_deferred(directory: str) -> bool:
            operator = self.operator_around(directory)
            return operator is not None and (defers or is_hidden(operator))

        def is_done(machine: Machine) -> bool:
            if not ends_early or not focus or not machine.deferred:
                return False
            added = {self.operator_around(entry.directory) for entry in machine.deferred}
            return added.issuperset(focus)

        settings = Settings(
            self.top,
            soc is None,
            is_hidden,
            is_deferred,
            is_done=is_done,
            watched=soc,
            open_names=inputs.unknown,
        )
        given = self.given(soc) if soc else {}
        if experimental is not None:
            given[_EXPERIMENTAL_OPTION] = "ON" if experimental else "OFF"
        machine = self._run_top(programs or self.programs, settings, given)
        # SOC_VERSION often holds the name of a device. Give the one that the build asks for.
        if soc and (device := inputs.device or self._device_name(machine, soc)):
            machine = self._run_top(machine.programs, settings, given | {"SOC_VERSION": device})
        return machine

    def given(self, soc: str) -> dict[str, str]:
        """What the command line sets in order to build for a SoC."""
        return {**dict.fromkeys(SOC_VARIABLES, soc), _ARCH_VARIABLE: self._table.arch_of(soc) or ""}

    def socs_compared(self, texts: Iterable[str]) -> dict[str, str]:
        """The SoC that each of these operands or regular expressions names."""
        names = (
            part.strip("^$.*()") for text in texts for part in text.replace("|", ";").split(";")
        )
        return {
            name: soc
            for name in names
            if name[:1].isalpha() and (soc := self._table.find_soc(name))
        }

    def other_inputs(self, machine: Machine, soc: str) -> list[Inputs]:
        """Other inputs under which the configure of this run could go another way."""
        others = [Inputs(variables_from_outside(machine))]
        # A pattern such as "910B[1-4]" fits only the name of a device.
        if "SOC_VERSION" in machine.variables.read_from_cache and not self._spellings(machine, soc):
            names = [name for device in devices_of(soc) for name in (device, device.lower())]
            others += [Inputs(device=name) for name in names]
        return others

    def _device_name(self, machine: Machine, soc: str) -> str | None:
        return next((name for name in self._spellings(machine, soc) if name != soc), None)

    def _spellings(self, machine: Machine, soc: str) -> list[str]:
        """The names for the SoC that a run has compared its own with."""
        events = (event for visit in machine.visits for event in visit.events)
        pairs = (event.arguments for event in events if event.name == "compare")
        compared = [right if left == soc else left for left, right in pairs]
        return [name for name, meant in self.socs_compared(compared).items() if meant == soc]

    def _run_top(self, programs: Programs, settings: Settings, given: dict[str, str]) -> Machine:
        given = {"OPSCAN_READING": self._config.tiling_keys or "mixed", **given}
        start = first_state(self.top, given)._replace(definitions=self._assumed.definitions)
        machine = new_machine(programs, settings, start)
        run_files(machine, self.top, self._top_files)
        return machine

    @cached_property
    def _top_files(self) -> Sequence[str]:
        """A part of a build may have its macros, and no CMakeLists.txt that includes them."""
        if self.has_top:
            return [join(self.top, CMAKE_FILE)]
        return list(self.layout.files(join(self.top, "cmake"), endings=(".cmake",)))

    @cached_property
    def _assumed(self) -> State:
        machine = new_machine(self.programs, Settings(self.top), first_state(self.top, {}))
        text = read_input(os.path.join(os.path.dirname(__file__), "assumed.cmake"), "the macros")
        run_text(machine, self.top, text, ASSUMED_FILE)
        (definition,) = machine.definitions.values()
        prefix = OVERRIDE if self._config.tiling_keys else FALLBACK
        return machine.state()._replace(
            definitions={prefix + name: definition for name in MODULE_MACROS}
        )

    def state_above(self, machine: Machine, directory: str) -> State:
        """The state from which a directory is run by itself.

        It is that of the nearest directory above. One that the run has not entered is run now.
        """
        above = parent(directory)
        while above != self.top and not self.layout.tree.has_entry(join(above, CMAKE_FILE)):
            above = parent(above)
        if above not in machine.entered:
            self.run_alone(machine, above)
        visit = next(visit for visit in machine.visits if visit.directory == above)
        return machine.state()._replace(variables=visit.variables)

    def run_alone(self, machine: Machine, directory: str) -> None:
        """Goes on with a run that has ended, in a directory that it has not entered."""
        inherited = self.state_above(machine, directory).variables
        machine.variables.push(dict(inherited))
        run_files(machine, directory, [join(directory, CMAKE_FILE)])
        machine.variables.pop()
