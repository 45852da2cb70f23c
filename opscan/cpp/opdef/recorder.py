"""Collects what an evaluation finds, with places, and applies `opscan: socs=` comments."""

from typing import NamedTuple

from opscan.cpp.preprocess.conditions import Condition
from opscan.cpp.preprocess.unit import Unit
from opscan.facts import Problem, Step

_HINT_ADVICE = "a comment `// opscan: socs=...` on the call can give the answer"


class Rows(NamedTuple):
    first: int
    last: int


class Call(NamedTuple):
    """A registration as written, before the SoC table is applied. Paths are absolute."""

    type: str
    name: str
    kind: str  # "soc", "arch", or "hint" for a name that a person typed in a comment
    file: str
    line: int
    via: tuple[Step, ...]
    repeat: int  # tells apart calls that are the same in all else, such as in a loop


class Recorder:
    def __init__(self, unit: Unit) -> None:
        self._unit = unit
        self.type = ""  # of the definition that is being constructed
        self.trail: list[tuple[str, Rows]] = []  # the helpers that are running, and where each was called
        self.calls: dict[Call, Condition] = {}
        self.problems: dict[Problem, None] = {}
        self.configs_count = False  # whether making a config for a SoC counts as registering it
        self._repeats: dict[Call, int] = {}

    def decided(self, rows: Rows, condition: Condition, kind: str, name: str) -> None:
        if not self._apply_hint(rows, condition):
            self._record(rows.first, condition, kind, name)

    def undecided(self, rows: Rows, condition: Condition, message: str, *enclosing: Rows) -> None:
        """A problem, unless a comment on these rows, on the enclosing ones or on a helper's call answers it."""
        places = (rows, *enclosing, *(call for _, call in reversed(self.trail)))
        has_owner = bool(self.type) or self.configs_count  # a comment cannot answer for a type that was not found
        if not (has_owner and any(self._apply_hint(each, condition) for each in places)):
            self.problem(rows.first, f"{message}; {_HINT_ADVICE}")

    def problem(self, row: int, message: str) -> None:
        self.problems[Problem(*self._unit.place(row), message)] = None

    def _apply_hint(self, rows: Rows, condition: Condition) -> bool:
        if not self._unit.hints:
            return False
        for row in range(rows.first, rows.last + 1):
            if (names := self._unit.hints.get(self._unit.place(row))) is not None:
                for name in names:
                    self._record(row, condition, "hint", name)
                return True
        return False

    def _record(self, row: int, condition: Condition, kind: str, name: str) -> None:
        via = []
        for helper, at in (*((helper, rows.first) for helper, rows in self.trail), ("", row)):
            via += [Step(each, *self._unit.place(at)) for each in (self._unit.macro_at.get(at), helper) if each]
        call = Call(self.type, name, kind, *self._unit.place(row), tuple(via), 0)
        repeat = self._repeats.get(call, 0)
        self._repeats[call] = repeat + 1
        if not repeat or kind != "hint":
            self.calls[call._replace(repeat=repeat) if repeat else call] = condition
