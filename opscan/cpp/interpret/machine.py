"""The state of one evaluation, shared by the modules that give each C++ form its meaning."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from enum import Enum
from typing import NamedTuple

from tree_sitter import Node

from opscan import limits
from opscan.cpp.interpret import arithmetic
from opscan.cpp.interpret.values import Cell, Frame, Unknown, Value, code_of, reachable
from opscan.cpp.opdef.recorder import Recorder, Rows
from opscan.cpp.parse import syntax
from opscan.cpp.parse.program import Class, Declared, Function, Program
from opscan.cpp.parse.types import Type
from opscan.cpp.preprocess.conditions import Condition, Decisions, Open, Undecided
from opscan.cpp.preprocess.unit import Unit

_PATIENCE = 20_000


class Jump(Enum):
    """How a statement leaves the normal flow."""

    CONTINUE = "continue"
    BREAK = "break"
    RETURN = "return"


class Doubt(NamedTuple):
    """Why the code at hand may not run at all."""

    reason: str
    until: Jump | None  # ends where that jump would land; None: with the block that raised it


class Machine(ABC):
    def __init__(self, program: Program, unit: Unit, decisions: Decisions, steps: limits.Budget) -> None:
        self.program, self.unit, self.decisions, self.steps = program, unit, decisions, steps
        self.recorder = Recorder(unit)
        self.frame = Frame(())
        self.context: Condition = ()  # the open conditions that the code at hand stands under
        self.base_context: Condition = ()  # those that the whole definition stands under
        self.doubts: list[Doubt] = []
        self.doubtful_writes: set[int] = set()
        self.statics: dict[Declared, Cell] = {}  # globals, static members and static locals
        self.static_locals: dict[int, Declared] = {}  # by the node of their name
        self.lost_names: set[str] = set()  # mentioned by code that was not followed
        self.pruned_names: set[str] = set()  # of the variables whose declarations were left out
        self.local_types: set[int] = set()  # the nodes of those that were added to the program
        self.writes = 0
        self.entered: set[Function] = set()
        self.running: list[Node] = []  # the bodies of the functions that have not returned yet
        self.statement: Node | None = None  # the latest one, to place a problem that ends the evaluation
        self.has_lost_registering_code = False  # a lambda or function pointer that can register became unknown
        self._first_step = steps.spent
        self.patience = _PATIENCE  # in steps; past it, loops and calls that cannot register are not followed

    @abstractmethod
    def evaluate(self, expression: Node) -> Cell: ...

    @abstractmethod
    def execute(self, statement: Node) -> Jump | None: ...

    @abstractmethod
    def construct(self, of: Class, written: Type, arguments: Sequence[Cell], at: Node) -> Value: ...

    def evaluate_all(self, expressions: Sequence[Node]) -> list[Cell]:
        """Arguments or elements. They are variables, not copies, so a later one must not change an earlier one."""
        evaluated = [(cell := self.evaluate(each), cell.value) for each in expressions]
        for cell, value in evaluated:
            if cell.value is not value:
                self.lose(cell, f"it is both read and changed on {self.where(expressions[0])}")
        return [cell for cell, _ in evaluated]

    @property
    def is_impatient(self) -> bool:
        return self.steps.spent - self._first_step > self.patience

    def truth(self, value: Value) -> arithmetic.Truth:
        return arithmetic.truth(value, self.decisions, self.context)

    def where(self, node: Node) -> str:
        return f"line {self.unit.place(syntax.row(node))[1]}"

    def report(self, node: Node, message: str) -> None:
        """A problem, unless a comment gives the answer."""
        rows = Rows(syntax.row(node), syntax.last_row(node))
        self.recorder.undecided(rows, self.context, message)

    def assign(self, cell: Cell, value: Value, at: Node) -> None:
        if self.context != self.base_context:
            raise Undecided(self.context[-1])
        self.writes += 1
        if self.doubts:
            self.doubtful_writes.add(at.id)
            reason = f"it is changed on {self.where(at)} only if {self.doubts[-1].reason}"
            self.lose(Cell(cell.value), reason)
            self.lose(Cell(value), reason)
            value = Unknown(reason)
        if not cell.lost:
            cell.value = value

    def lose(self, cell: Cell, reason: str) -> None:
        """Makes unknown, for good, all that can be changed through a cell."""
        for each in list(reachable(cell)):
            self.steps.spend()
            if not each.const and not each.lost and not each.holds_identity:
                if (code := code_of(each.value)) and self.program.can_register(code):
                    self.has_lost_registering_code = True
                each.value, each.lost = Unknown(reason), True

    @contextmanager
    def in_doubt(self, reason: str) -> Iterator[None]:
        doubt = Doubt(reason, None)
        self.doubts.append(doubt)
        yield
        self.doubts = [each for each in self.doubts if each is not doubt]

    @contextmanager
    def assuming(self, *terms: Open) -> Iterator[None]:
        outer = self.context
        self.context = (*outer, *terms)
        yield
        self.context = outer

    def only_if(self, holds: arithmetic.Truth, test: Node, is_taken_if: bool) -> AbstractContextManager[None]:
        """For code that runs only if `test` is true, or only if it is false. `holds` is whether it does run."""
        if isinstance(holds, Unknown):
            outcome = "true" if is_taken_if else "false"
            return self.in_doubt(
                f"{syntax.excerpt(test)} on {self.where(test)} is {outcome}, which opscan cannot decide"
            )
        return self.assuming(holds) if isinstance(holds, Open) else nullcontext()

    def maybe(self, jump: Jump | None) -> None:
        """After a jump that may or may not have been made, the code that it would skip is in doubt."""
        if jump and self.statement:
            reason = f"the `{jump.value}` on {self.where(self.statement)} is not reached, which opscan cannot decide"
            self.doubts.append(Doubt(reason, jump))

    def land(self, since: int, *jumps: Jump) -> bool:
        """Ends the doubts raised by jumps that would have landed here. Returns whether there were any."""
        before = len(self.doubts)
        if before > since:
            self.doubts[since:] = [each for each in self.doubts[since:] if each.until not in jumps]
        return len(self.doubts) != before
