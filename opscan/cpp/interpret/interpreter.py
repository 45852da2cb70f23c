"""The machine that runs code: it sends each syntax node to the handler for its kind."""

from collections.abc import Sequence

from tree_sitter import Node

from opscan import limits
from opscan.cpp.interpret import construction
from opscan.cpp.interpret.expressions import EXPRESSIONS
from opscan.cpp.interpret.loops import LOOPS
from opscan.cpp.interpret.machine import Jump, Machine
from opscan.cpp.interpret.statements import STATEMENTS
from opscan.cpp.interpret.switch import run_switch
from opscan.cpp.interpret.unfollowed_code import skip
from opscan.cpp.interpret.values import BorrowedString, Cell, Unknown, Value
from opscan.cpp.parse import syntax
from opscan.cpp.parse.program import Class
from opscan.cpp.parse.syntax import excerpt
from opscan.cpp.parse.types import Type

_STATEMENTS = STATEMENTS | LOOPS | {"switch_statement": run_switch}


class Interpreter(Machine):
    _depth = 0

    def evaluate(self, expression: Node) -> Cell:
        self._descend()
        handler = EXPRESSIONS.get(expression.type, skip)
        cell = handler(self, expression)
        if type(cell.value) is BorrowedString and cell.value.is_stale:
            cell.value = Unknown("it points into a string that has changed since")
        self._depth -= 1
        return cell

    def execute(self, statement: Node) -> Jump | None:
        self._descend()
        self.statement = statement
        kind = statement.type
        jump = None
        if statement.has_error and kind != "compound_statement":
            self.unit.require_uniform(syntax.row(statement), syntax.last_row(statement))
            self.host.check_unreadable(statement)
            skip(self, statement, f"{excerpt(statement)} has a syntax error or an unknown macro")
        elif kind in _STATEMENTS:
            jump = _STATEMENTS[kind](self, statement)
        else:
            self.host.check_unreadable(statement)
            skip(self, statement)
        self._depth -= 1
        return jump

    def construct(self, cls: Class, written: Type, arguments: Sequence[Cell], at: Node) -> Value:
        self._descend()
        value = construction.construct(self, cls, written, arguments, at)
        self._depth -= 1
        return value

    def _descend(self) -> None:
        self.steps.spend()
        self._depth += 1
        if self._depth > limits.NESTING:
            raise limits.TooDeep()
