"""The state of one evaluation, shared by the modules that give each C++ form its meaning.

Code runs in one of three ways:

- for sure;
- under an *open condition*, which depends only on macros that the build may pass in;
- *in doubt*, where it depends on a value that is unknown. What such code writes becomes unknown.

An exception ends the whole evaluation, so the context managers here do not clean up after one.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from enum import Enum
from typing import NamedTuple

from tree_sitter import Node

from opscan import limits
from opscan.cpp.interpret import operators
from opscan.cpp.interpret.host import Host
from opscan.cpp.interpret.values import (
    Cell,
    Frame,
    Scope,
    Unknown,
    Value,
    code_of,
    host_object_of,
    reachable,
)
from opscan.cpp.parse import syntax
from opscan.cpp.parse.program import Class, Declared, Function, Program
from opscan.cpp.parse.types import Type
from opscan.cpp.preprocess.conditions import Condition, Decisions, Open, Undecided
from opscan.cpp.preprocess.integers import Truth
from opscan.cpp.preprocess.unit import Unit


class Jump(Enum):
    """How a statement leaves the normal flow."""

    CONTINUE = "continue"
    BREAK = "break"
    RETURN = "return"


class _Doubt(NamedTuple):
    """Why the current code may not run at all."""

    reason: str
    until: Jump | None  # It ends where that jump would land, or else with the block that raised it.


class Activation(NamedTuple):
    """A function that has not returned yet."""

    name: str
    body: Node
    call: Node | None  # None if the host called it.


class Statics:
    """The globals, static members and static locals that have been initialised."""

    def __init__(self) -> None:
        self._cells: dict[Declared, Cell] = {}
        self._locals: dict[int, Cell] = {}  # The key is the id of the name's node.

    def get(self, declared: Declared) -> Cell | None:
        return self._cells.get(declared)

    def add(self, declared: Declared, cell: Cell) -> None:
        self._cells[declared] = cell

    def get_local(self, name: Node) -> Cell | None:
        return self._locals.get(name.id)

    def add_local(self, name: Node, declared: Declared, cell: Cell) -> None:
        self._locals[name.id] = cell
        self.add(declared, cell)

    def named(self, names: set[str]) -> list[Cell]:
        return [cell for declared, cell in self._cells.items() if declared.name in names]

    def __contains__(self, cell: Cell) -> bool:
        return cell in self._cells.values()


class Machine(ABC):
    def __init__(
        self,
        program: Program,
        unit: Unit,
        decisions: Decisions,
        host: Host,
        steps: limits.Budget,
        step_budget: int,
    ) -> None:
        """Past `step_budget`, only the loops and calls that may have the host's effect run."""
        self.program = program
        self.unit = unit
        self.host = host
        self.steps = steps
        self.statics = Statics()
        self.frame = Frame(())
        self.stack: list[Activation] = []  # the running functions, outermost first
        self.entered: set[Function] = set()  # the functions that have run
        self.statement: Node | None = None  # the one that was started last
        self.condition: Condition = ()  # the open conditions that the current code stands under
        self.local_types: set[int] = set()  # the id of the node of each one that is declared
        self.write_count = 0
        self.doubtful_writes: set[int] = set()  # the id of each node that has written in doubt
        # The names that unfollowed code mentions, for statics that are made later.
        self.invalid_names: set[str] = set()
        # Whether a lambda or function pointer that may have the host's effect is unknown.
        self.has_invalid_function = False
        self._decisions = decisions
        self._last_step = steps.spent + step_budget
        self._base_condition: Condition = ()
        self._doubts: list[_Doubt] = []

    # Running code.
    # `Interpreter` supplies these, since the handlers that it calls import this module.

    @abstractmethod
    def evaluate(self, expression: Node) -> Cell: ...

    @abstractmethod
    def execute(self, statement: Node) -> Jump | None: ...

    @abstractmethod
    def construct(
        self, cls: Class, written: Type, arguments: Sequence[Cell], at: Node
    ) -> Value: ...

    def evaluate_all(self, expressions: Sequence[Node]) -> list[Cell]:
        """Evaluates arguments or elements.

        If a later one changes an earlier one, that becomes unknown.
        """
        cells = []
        values = []
        for expression in expressions:
            cell = self.evaluate(expression)
            cells.append(cell)
            values.append(cell.value)
        for cell, value in zip(cells, values, strict=True):
            if cell.value is not value:
                self.invalidate(
                    cell, f"it is both read and changed on {self.where(expressions[0])}"
                )
        return cells

    @property
    def is_over_budget(self) -> bool:
        return self.steps.spent > self._last_step

    def where(self, node: Node) -> str:
        _, line = self.unit.place(syntax.row(node))
        return f"line {line}"

    def quote(self, node: Node) -> str:
        """The code and its line, for a message."""
        return f"{syntax.excerpt(node)} on {self.where(node)}"

    # Frames and scopes

    @contextmanager
    def in_frame(self, frame: Frame) -> Iterator[None]:
        outer = self.frame
        self.frame = frame
        yield
        self.frame = outer

    @contextmanager
    def running(self, frame: Frame, activation: Activation) -> Iterator[None]:
        self.stack.append(activation)
        with self.in_frame(frame):
            yield
        self.stack.pop()

    @contextmanager
    def new_scope(self) -> Iterator[Scope]:
        frame = self.frame
        outer = frame.scope
        frame.scope = Scope(outer)
        yield frame.scope
        frame.scope = outer

    @contextmanager
    def at_start_up(self, declared: Declared) -> Iterator[None]:
        """For the initialiser of a global, which runs whatever the current code depends on."""
        outer = self._doubts, self.condition, self._base_condition
        self._doubts = []
        self.start_under(self.unit.condition(syntax.row(declared.node)))
        with self.in_frame(Frame(declared.scope, self.program.classes.get(declared.scope))):
            yield
        self._doubts, self.condition, self._base_condition = outer

    def is_running(self, body: Node) -> bool:
        return any(activation.body == body for activation in self.stack)

    # Open conditions

    def start_under(self, condition: Condition) -> None:
        """Begins a run, all of which stands under this condition."""
        self.condition = condition
        self._base_condition = condition

    def require_unconditional(self) -> None:
        """Goes on only if the current code is part of every build in which this run happens."""
        if self.condition != self._base_condition:
            raise Undecided(self.condition[-1])

    def truth(self, value: Value) -> Truth:
        return operators.truth(value, self._decisions, self.condition)

    @contextmanager
    def assuming(self, *terms: Open) -> Iterator[None]:
        outer = self.condition
        self.condition = (*outer, *terms)
        yield
        self.condition = outer

    def only_if(self, runs: Truth, test: Node, is_taken_if: bool) -> AbstractContextManager[None]:
        """For code that runs only if `test` has the value `is_taken_if`.

        `runs` says whether it has.
        """
        if isinstance(runs, Unknown):
            outcome = "true" if is_taken_if else "false"
            return self.in_doubt(f"{self.quote(test)} is {outcome}, which opscan cannot decide")
        if isinstance(runs, Open):
            return self.assuming(runs)
        return nullcontext()

    # Doubt

    @property
    def doubt(self) -> str | None:
        """None if the current code surely runs. Otherwise the end of "it runs only if ..."."""
        if self._doubts:
            return self._doubts[-1].reason
        return None

    @property
    def doubt_count(self) -> int:
        return len(self._doubts)

    @contextmanager
    def in_doubt(self, reason: str) -> Iterator[None]:
        doubt = _Doubt(reason, None)
        self._doubts.append(doubt)
        yield
        self._doubts = [other for other in self._doubts if other is not doubt]

    def doubt_until(self, jump: Jump, reason: str) -> None:
        """Puts in doubt the code from here to where the jump would land."""
        self._doubts.append(_Doubt(reason, jump))

    def may_have_jumped(self, jump: Jump | None) -> None:
        """The last statement may have made this jump, so the code that it skips is in doubt."""
        if jump and self.statement:
            statement = f"the `{jump.value}` on {self.where(self.statement)}"
            self.doubt_until(jump, f"{statement} is not reached, which opscan cannot decide")

    def land(self, earlier_doubts: int, *jumps: Jump) -> bool:
        """Ends the doubts raised by jumps that would land here. Returns whether there were any."""
        count = len(self._doubts)
        if count > earlier_doubts:
            recent = self._doubts[earlier_doubts:]
            self._doubts[earlier_doubts:] = [doubt for doubt in recent if doubt.until not in jumps]
        return len(self._doubts) != count

    # Writing

    def assign(self, cell: Cell, value: Value, at: Node) -> None:
        self.require_unconditional()
        self.write_count += 1
        if self._doubts:
            self.doubtful_writes.add(at.id)
            reason = f"it is changed on {self.where(at)} only if {self.doubt}"
            self.invalidate(Cell(cell.value), reason)
            self.invalidate(Cell(value), reason)
            value = Unknown(reason)
        if not cell.is_invalid:
            cell.value = value

    def invalidate(self, start: Cell, reason: str) -> None:
        """Makes everything that can be changed through a cell unknown, for the rest of the run."""
        for cell in list(reachable(start)):
            self.steps.spend()
            if cell.const or cell.is_invalid:
                continue
            if cell.holds_object:
                if host_object := host_object_of(cell.value):
                    host_object.invalidate(reason)
                continue
            code = code_of(cell.value)
            if code and self.host.may_have_effect(code):
                self.has_invalid_function = True
            cell.value = Unknown(reason)
            cell.is_invalid = True
