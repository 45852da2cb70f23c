"""Spares a run the calls of the build's large macros, where only an operator's own words matter.

Each macro is run once, with unknown arguments in an unknown directory. That summary covers all that
any call of it can do.
"""

import re
from collections.abc import Collection
from typing import NamedTuple

from opscan.builds.dependencies import DEPENDENCIES, DEPENDS_SUFFIX, TAKES_ONLY_DEPENDENCIES
from opscan.builds.facts import Word
from opscan.builds.keys import KERNEL_SOCS, TILING_DIR
from opscan.builds.reading import COMPILING, Reading
from opscan.cmake.evaluator.machine import Machine, Settings
from opscan.cmake.evaluator.run import new_machine, run_text
from opscan.cmake.evaluator.trace import Event, State
from opscan.tree.paths import is_within, join

# What follows these keywords is asked about. A macro that makes them of other words must run.
_KEYWORDS = (DEPENDENCIES, TILING_DIR, KERNEL_SOCS, "KERNEL_SRC")
_CLIMBS = re.compile(r"(?:\A|\*\*/)\.\./")
_ARGUMENTS = " ${OPSCAN_ANYTHING}" * 8


class Summary(NamedTuple):
    reading: Reading
    keywords: Collection[str]
    variables: Collection[str]  # that it may set for its caller
    is_enough: bool


class StandIns:
    def __init__(self, is_open: bool) -> None:
        self._is_open = is_open
        self.summaries: dict[tuple[str, int], Summary] = {}  # by the place of the definition

    def skip(
        self, operator: str, top: State, machine: Machine, call: Event
    ) -> Collection[str] | None:
        """The variables that a call in an operator's files may set, or None if it must run."""
        definition = call.definition
        if definition is None or is_within(definition.file, operator):
            return None
        # Only the macro knows where such a path starts.
        if any(".." in text and not text.startswith("/") for text in call.arguments):
            return None
        key = (definition.file, definition.line)
        if key not in self.summaries:
            self.summaries[key] = self._summarise(top, machine, call)
        summary = self.summaries[key]
        if not summary.is_enough:
            return None
        call.keywords = summary.keywords
        is_named = any(not name.isascii() for name in summary.variables)
        return [*summary.variables, *(call.arguments if is_named else ())]

    def _summarise(self, start: State, caller: Machine, call: Event) -> Summary:
        # The summary must not depend on which operator happens to call first.
        start = start._replace(definitions=caller.definitions, unknowns=caller.unknowns, targets={})
        top = caller.settings.top
        settings = Settings(top, self._is_open, is_deferred=lambda directory: True)
        machine = new_machine(caller.programs, settings, start)
        machine.step = call.step
        anything = machine.unknown(f"{call.name}() may be given anything")
        machine.variables.set("OPSCAN_ANYTHING", anything)
        before = dict(machine.variables.current)
        visit = run_text(machine, join(top, anything), f"{call.name}({_ARGUMENTS})", call.step.file)
        after = visit.variables
        changed = [name for name in after if after[name] != before.get(name)]
        reading = Reading([visit], machine)
        own, *inner = visit.events
        passed_on = {word for event in inner for word in (*event.keywords, *event.arguments)}
        if reading.calls(TAKES_ONLY_DEPENDENCIES) or reading.assignments(DEPENDS_SUFFIX):
            passed_on.add(DEPENDENCIES)
        # Only a run tells where a path ends that climbs out of the caller's directory.
        climbs = self._is_open and any(_CLIMBS.search(word.text) for word in _compiled(reading))
        is_enough = passed_on.intersection(_KEYWORDS) <= set(own.keywords)
        return Summary(
            reading,
            own.keywords,
            [name for name in changed if not name.startswith("CMAKE_CURRENT_")],
            is_enough=is_enough and not climbs and not reading.errors,
        )


def _compiled(reading: Reading) -> list[Word]:
    calls = reading.calls(*COMPILING)
    return [word for call in calls for word in call.arguments]
