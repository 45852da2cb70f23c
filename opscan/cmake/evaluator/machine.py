"""Runs commands. The modules in commands/ say what each of them does."""

from collections.abc import Callable, Collection, Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

from opscan import limits
from opscan.cmake import CMAKE_FILE
from opscan.cmake.evaluator.program import Parts, Programs, Reference, Step, Template, parts_of
from opscan.cmake.evaluator.trace import Entry, Event, State, Visit
from opscan.cmake.evaluator.unknowns import Unknown, Value, mark_in
from opscan.cmake.evaluator.values import elements
from opscan.cmake.evaluator.variables import Variables
from opscan.facts import Problem
from opscan.tree.paths import join

_BYTES_PER_STEP = 2048  # Work on long values counts as more steps.


class Jump(IntEnum):
    """How a command ends the code around it. A later one leaves more behind."""

    CONTINUE = 1
    BREAK = 2
    RETURN = 3


Action = Callable[["Machine", Step], Jump | None]
Branch = Callable[[], Jump | None]


class Settings(NamedTuple):
    """What differs between two runs of one build."""

    top: str
    is_open: bool = False  # whether the command line may give any variable
    is_hidden: Callable[[str], bool] = lambda directory: False  # from wildcards
    is_deferred: Callable[[str], bool] = lambda directory: False  # to a run of its own
    # For a call that need not run, this gives the variables that it may set.
    stand_in: Callable[["Machine", Event], Collection[str] | None] = lambda machine, call: None
    # The run may end after any command of its first file for which this is true.
    is_done: Callable[["Machine"], bool] = lambda machine: False
    watched: str | None = None  # Each comparison with this text is recorded.
    open_names: Collection[str] = ()  # the variables that are left open in any case


class Machine:
    def __init__(
        self,
        programs: Programs,
        settings: Settings,
        start: State,
        actions: Mapping[str, Action],
        other: Action,
    ) -> None:
        self.programs = programs
        self.settings = settings
        self.unknowns = start.unknowns.copy()
        self.variables = Variables(
            self.unknowns, settings.is_open, settings.open_names, join(settings.top, CMAKE_FILE)
        )
        self.variables.cache.update(start.cache)
        self.definitions = dict(start.definitions)
        self.targets = dict(start.targets)
        self.policy_version = start.policy_version
        self.visits: list[Visit] = []
        self.deferred: list[Entry] = []
        self.entered: set[str] = set()
        self.visit = Visit(settings.top, None, None, ())  # the current one
        self.step: Step  # the current one
        self.caller: Event | None = None
        self.substitutions: Mapping[str, str] = {}
        self.active_files: list[str] = []
        self.steps_left = limits.CMAKE_STEPS
        self._actions = actions
        self._other = other
        self._pending: dict[int, Jump] = {}  # by region; the jump that may have skipped it

    def state(self) -> State:
        variables = self.variables
        return State(
            dict(variables.current),
            dict(variables.cache),
            dict(self.definitions),
            dict(self.targets),
            self.policy_version,
            self.unknowns,
            frozenset(variables.read_from_cache),
        )

    def run(self, steps: Sequence[Step]) -> Jump | None:
        self.spend(len(steps) + 1)
        actions, other = self._actions, self._other
        for step in steps:
            self.step = step
            if jump := actions.get(step.name, other)(self, step):
                return jump
        return None

    def spend(self, steps: int) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise limits.LimitExceeded("evaluation", limits.CMAKE_STEPS, "steps")

    # Arguments

    def arguments(self, step: Step) -> list[str]:
        """The arguments as the command receives them. The caller must not change the list."""
        templates = step.templates or step.prepare()
        if step.constants is not None:
            return step.constants
        found: list[str] = []
        for template in templates:
            found += self.expand(template) if template.constants is None else template.constants
        return found

    def expand(self, template: Template) -> Sequence[str]:
        text = self._text_of(template.parts)
        if len(text) > _BYTES_PER_STEP:
            self.spend(len(text) // _BYTES_PER_STEP)
            if len(text) > limits.FILE_BYTES:
                raise limits.LimitExceeded("the length of a value", limits.FILE_BYTES)
        if template.is_quoted:
            return (text,)
        if ";" in text:
            return [element for element in elements(text) if element]
        return (text,) if text else ()

    def _text_of(self, parts: Parts) -> str:
        text = ""
        for part in parts:
            if not isinstance(part, str):
                kind, name = part
                # Most references are to a plain variable of this scope.
                is_plain = not kind and isinstance(name, str) and name not in self.substitutions
                value = self.variables.current.get(name) if is_plain else None  # type: ignore[arg-type]
                part = self._value_of(part) if value is None else value
            text = text + part if text else part
        return text

    def _value_of(self, reference: Reference) -> str:
        kind, name = reference
        if not isinstance(name, str):
            name = self._text_of(name)
        if kind == "ENV":
            return self.environment(name)
        if kind == "CACHE":
            self.variables.read_from_cache.add(name)
            return self.variables.cache.get(name) or ""
        if name in self.substitutions and name is reference.name:
            return self._substituted(self.substitutions[name])
        return self.get(name) or ""

    def _substituted(self, argument: str) -> str:
        """A macro's argument takes the place of its name before the command is expanded."""
        if "${" not in argument and "\\" not in argument:
            return argument
        substitutions, self.substitutions = self.substitutions, {}
        text = self._text_of(parts_of(argument))
        self.substitutions = substitutions
        return text

    # Variables

    def get(self, name: str) -> Value:
        if name.isascii():
            return self.variables.get(name)
        return self.unknowns.apply(self.variables.get, name)

    def set(self, name: str, value: Value, level: int = -1) -> None:
        mark = mark_in(name)
        if mark is None:
            self.variables.set(name, value, level)
            return
        for (possible,) in self.unknowns.readings([name]):
            either = self.unknowns.either([self.variables.own(possible), value], mark)
            self.variables.set(possible, either, level)

    def environment(self, name: str) -> str:
        value = self.variables.cache.get(f"ENV{{{name}}}")
        return self.unknown(f"{name} comes from the environment") if value is None else value

    # The trace

    def problem(self, message: str) -> Problem:
        return Problem(self.step.file, self.step.line, message)

    def unknown(self, reason: str) -> str:
        """A mark for text that the current command cannot tell."""
        return self.unknowns.mark(Unknown(self.problem(reason)))

    def record(self, name: str, arguments: Sequence[str]) -> Event:
        event = Event(name, arguments, self.step, self.variables.doubts, self.caller)
        self.visit.events.append(event)
        return event

    def note_comparison(self, left: str, right: str) -> None:
        """Records what the watched text is compared with, or in an open run any unknown text."""
        watched = self.settings.watched
        if watched in (left, right) or (self.settings.is_open and mark_in(left + right)):
            self.record("compare", (left, right))

    # Conditions that are not decided

    def fork(self, branches: Sequence[Branch], mark: str) -> Jump | None:
        """Runs each branch from the same state, and goes on with what any of them may leave.

        If only some of them jump, what follows may not run. That region ends in `land`.
        """
        variables = self.variables
        outcomes = []
        jumps = []
        possible_jumps = []
        for branch in branches:
            variables.begin_region(mark)
            depth = len(variables.doubts)
            jumps.append(branch())
            possible_jumps += self._end_regions(depth)
            outcomes.append(variables.undo_region())
        variables.merge(outcomes, mark)
        if len({*jumps, *possible_jumps}) == 1:
            return jumps[0]
        self._may_skip(max(filter(None, jumps + possible_jumps)), mark)
        return None

    def land(self, depth: int, reach: Jump | None) -> None:
        """Marks the place where jumps up to `reach` end. `depth` counts the regions around it."""
        if len(self.variables.doubts) > depth:
            mark = self.variables.doubts[-1]
            furthest = max(filter(None, self._end_regions(depth)), default=None)
            if furthest and furthest > (reach or 0):
                self._may_skip(furthest, mark)

    def _may_skip(self, jump: Jump, mark: str) -> None:
        self.variables.begin_region(mark)
        self._pending[len(self.variables.doubts)] = jump

    def _end_regions(self, depth: int) -> list[Jump | None]:
        variables = self.variables
        jumps = []
        while len(variables.doubts) > depth:
            mark = variables.doubts[-1]
            jumps.append(self._pending.pop(len(variables.doubts), None))
            variables.merge([variables.undo_region(), {}], mark)
        return jumps
