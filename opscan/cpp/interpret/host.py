"""How a library whose headers are never read plugs into the evaluator.

The host gives that library's names their meaning. It also watches for one effect, such as a call of
a certain method. Code that may have the effect is either followed or reported to the host.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from tree_sitter import Node

from opscan.cpp.interpret.values import Cell, Record, Value
from opscan.cpp.parse.program import Loose
from opscan.cpp.parse.syntax import Name
from opscan.cpp.parse.types import Type


class Call(NamedTuple):
    """A call whose arguments have been evaluated."""

    name: str
    arguments: Sequence[Cell]
    node: Node
    name_node: Node  # In a chain of calls, `node` starts where the chain does.

    @property
    def values(self) -> list[Value]:
        return [argument.value for argument in self.arguments]


class Host(Protocol):
    """A method that returns None leaves the matter to the evaluator."""

    effect: str  # It completes the sentence "this code may ...".
    base_class: str  # The class of the library from which the source's classes derive.
    classes: frozenset[str]
    enums: frozenset[str]

    # The library's names

    def declares(self, type: Type) -> bool:
        """Whether a type is a class or an enum of the library."""

    def claim(self, node: Node) -> Cell | None:
        """The value of a name or of a list in braces, asked before the evaluator looks at it."""

    def constant(self, name: Name) -> Value | None:
        """The value of a name that the source does not declare."""

    def create(self, type: Type, arguments: Sequence[Cell], at: Node) -> Value | None:
        """The value of `Type(arguments)`, for a class or an enum of the library."""

    def call_function(self, call: Call) -> Cell | None:
        """The result of a call by a plain name that the source does not declare."""

    def call_method(self, receiver: Cell, call: Call) -> Cell | None:
        """The result of a method of anything but a `Record`. An assignment is `operator=`."""

    def call_base_method(self, receiver: Cell, record: Record, call: Call) -> Cell:
        """The result of a method or constructor that a record inherits from `base_class`."""

    # Code that is not followed

    def may_have_effect(self, code: str) -> bool:
        """Whether this code, or code that it calls, may have the effect."""

    def runs_itself(self, loose: Loose) -> bool:
        """Whether the host runs this code at file scope itself."""

    def check_unreadable(self, statement: Node) -> None:
        """Sees a statement that cannot be read, and may hold a macro that no file defines."""

    def check_undeclared(self, call: Call) -> None:
        """Sees a call of a name that neither the source nor the evaluator knows."""

    def report(self, node: Node, message: str) -> None:
        """Takes a problem with code that may have the effect."""

    def report_unanswerable(self, row: int, message: str) -> None:
        """Takes a problem with the source itself, such as a header that is missing."""
