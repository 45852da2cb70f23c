"""Collects registrations and problems with their places, and applies `opscan: socs=` comments."""

from collections.abc import Sequence
from typing import NamedTuple

from opscan.cpp.preprocess.conditions import Condition
from opscan.cpp.preprocess.unit import Unit
from opscan.facts import Problem, Step


class Rows(NamedTuple):
    first: int
    last: int


class HelperCall(NamedTuple):
    """A function that is running, and where it was called."""

    name: str
    rows: Rows


class Call(NamedTuple):
    """A registration as it is written, before the SoC table is applied."""

    type: str
    name: str
    kind: str  # It is "soc", "arch", or "hint" for a name that a person typed in a comment.
    file: str
    line: int
    via: tuple[Step, ...]
    repeat: int  # It tells apart calls that are otherwise the same, such as those of a loop.


class Recorder:
    def __init__(self, unit: Unit, is_extension: bool = False) -> None:
        self._unit = unit
        # In an extension module, making a config for a SoC registers it.
        self.is_extension = is_extension
        self.type = ""  # The definition that is being constructed.
        self.advice = "; a comment `// opscan: socs=...` on the call can give the answer"
        self.ai_core_users: set[str] = set()  # The types whose constructors call `AICore()`.
        self.calls: dict[Call, Condition] = {}
        self.problems: dict[Problem, None] = {}
        self._repeats: dict[Call, int] = {}

    def decided(
        self,
        rows: Rows,
        condition: Condition,
        kind: str,
        name: str,
        helpers: Sequence[HelperCall] = (),
    ) -> list[Call]:
        """Records a registration, or what a comment on it says instead.

        `helpers` are outermost first.
        """
        hinted = self._apply_hint(rows, condition, helpers)
        if hinted is not None:
            return hinted
        return [self._record(rows.first, condition, kind, name, helpers)]

    def undecided(
        self,
        rows: Rows,
        condition: Condition,
        message: str,
        helpers: Sequence[HelperCall] = (),
        chain_start: int | None = None,
    ) -> list[Call]:
        """Records a problem, unless a comment answers it.

        Returns the registrations that the comment gives.

        The comment may be on these rows, where their chain of calls starts, or on a helper's call.
        """
        places = [rows]
        if chain_start is not None:
            places.append(Rows(chain_start, chain_start))
        places += [helper.rows for helper in reversed(helpers)]
        # A comment cannot answer for a type that was not found.
        if not self.type and not self.is_extension:
            self.problem(rows.first, message)
            return []
        for place in places:
            if (hinted := self._apply_hint(place, condition, helpers)) is not None:
                return hinted
        self.problem(rows.first, message + self.advice)
        return []

    def problem(self, row: int, message: str) -> None:
        self.problems[Problem(*self._unit.place(row), message)] = None

    def _apply_hint(
        self, rows: Rows, condition: Condition, helpers: Sequence[HelperCall]
    ) -> list[Call] | None:
        """Records what a comment on these rows says. Returns None if there is no comment."""
        if not self._unit.hints:
            return None
        for row in range(rows.first, rows.last + 1):
            names = self._unit.hints.get(self._unit.place(row))
            if names is not None:
                return [self._record(row, condition, "hint", name, helpers) for name in names]
        return None

    def _record(
        self, row: int, condition: Condition, kind: str, name: str, helpers: Sequence[HelperCall]
    ) -> Call:
        file, line = self._unit.place(row)
        call = Call(self.type, name, kind, file, line, self._route(row, helpers), repeat=0)
        repeat = self._repeats.get(call, 0)
        self._repeats[call] = repeat + 1
        if repeat:
            call = call._replace(repeat=repeat)
        if not repeat or kind != "hint":
            self.calls[call] = condition
        return call

    def _route(self, row: int, helpers: Sequence[HelperCall]) -> tuple[Step, ...]:
        """The macros and helpers through which the call on this row is reached."""
        unit = self._unit
        steps = []
        for helper in helpers:
            helper_row = helper.rows.first
            if macro := unit.macro_at.get(helper_row):
                steps.append(Step(macro, *unit.place(helper_row)))
            steps.append(Step(helper.name, *unit.place(helper_row)))
        if macro := unit.macro_at.get(row):
            steps.append(Step(macro, *unit.place(row)))
        return tuple(steps)
