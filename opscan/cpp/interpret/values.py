"""The values that the evaluator computes with.

A `str` is a std::string, an `int` any integer, bool or enumerator, and None is nullptr.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from tree_sitter import Node

from opscan.cpp.parse.syntax import text
from opscan.cpp.parse.types import AUTO, Type
from opscan.cpp.preprocess.conditions import Condition, Open

if TYPE_CHECKING:
    from opscan.cpp.parse.program import Class, Function


class CString(str):
    """A `const char*`. Unlike a std::string, it compares by address."""

    __slots__ = ()


class Unknown(NamedTuple):
    """The honest third answer."""

    reason: str


class Arch(NamedTuple):
    name: str  # as the SoC table spells it


class SdkObject(NamedTuple):
    """An object of the SDK. Its methods change none of their arguments."""

    role: str


CORE = SdkObject("the definition's AICore()")
DESCRIPTION = SdkObject("an input, output, attribute or config")


class Cell:
    """A place that holds a value. References and pointers share cells."""

    __slots__ = ("const", "lost", "type", "value")

    def __init__(self, value: Value, type: Type = AUTO, const: bool = False) -> None:
        self.value, self.type, self.const = value, type, const
        self.lost = False  # code that the evaluator cannot see may change it at any time

    @property
    def holds_identity(self) -> bool:
        """Whether it holds an object that stays itself whatever is done to it. Its fields may still change."""
        return isinstance(self.value, Record | SdkObject)


class Items:
    """An array, container, pair or braced list."""

    __slots__ = ("cells", "type")

    def __init__(self, cells: list[Cell], type: Type) -> None:
        self.cells, self.type = cells, type


class Pointer:
    """A pointer or an iterator."""

    __slots__ = ("cells", "index")

    def __init__(self, cells: list[Cell], index: int = 0) -> None:
        self.cells, self.index = cells, index

    def target(self) -> Cell:
        inside = 0 <= self.index < len(self.cells)
        return self.cells[self.index] if inside else Cell(Unknown("it is read past the end of a list"))


class Record:
    """An object of a class that the file defines."""

    __slots__ = ("fields", "is_definition", "of", "stage", "templates")

    def __init__(self, of: Class | None, is_definition: bool = False) -> None:
        self.of = self.stage = of  # virtual calls go to `stage`, the class whose constructor is running
        self.is_definition = is_definition  # the very object that OP_ADD makes
        self.fields: dict[tuple[Class, str], Cell] = {}
        self.templates: dict[Class, dict[str, Cell]] = {}


class Scope:
    """The local variables of one block."""

    __slots__ = ("conditions", "parent", "variables")

    def __init__(self, parent: Scope | None = None) -> None:
        self.parent = parent
        self.variables: dict[str, Cell] = {}
        self.conditions: dict[str, Condition] = {}  # of the variables declared under an open condition

    def holder(self, name: str) -> Scope | None:
        scope: Scope | None = self
        while scope is not None and name not in scope.variables:
            scope = scope.parent
        return scope


def type_key(name: str) -> str:
    """A local alias or a template's type parameter stands among the variables under this key, as its cell's type."""
    return f"type {name}"


class Frame:
    """What names mean within one running function."""

    __slots__ = ("namespace", "owner", "result", "scope", "this")

    def __init__(
        self,
        namespace: tuple[str, ...],
        owner: Class | None = None,
        this: Cell | None = None,
        scope: Scope | None = None,
    ) -> None:
        self.namespace, self.owner, self.this = namespace, owner, this
        self.scope = Scope(scope)
        self.result: Cell | None = None


class Closure:
    __slots__ = ("copied", "frame", "node")

    def __init__(self, node: Node, frame: Frame, copied: frozenset[str]) -> None:
        self.node, self.frame = node, frame
        self.copied = copied  # the variables of `frame` that were captured by value


class Overloads:
    """The functions that a name stands for."""

    __slots__ = ("functions", "template_arguments")

    def __init__(self, functions: list[Function], template_arguments: Node | None = None) -> None:
        self.functions, self.template_arguments = functions, template_arguments


Value = str | int | None | Arch | Open | Unknown | SdkObject | Items | Pointer | Record | Closure | Overloads


def parts_of(value: Value) -> list[Cell]:
    """The cells that a value owns."""
    if isinstance(value, Items):
        return value.cells
    return list(value.fields.values()) if isinstance(value, Record) else []


def reachable(cell: Cell) -> Iterator[Cell]:
    """The cell, its parts and whatever they point to."""
    seen, waiting = {cell}, [cell]
    while waiting:
        cell = waiting.pop()
        value = cell.value
        yield cell
        if isinstance(value, Closure):
            inner = list(value.frame.scope.variables.values())
        else:
            inner = value.cells if isinstance(value, Pointer) else parts_of(value)
        new = [each for each in inner if each not in seen]
        seen.update(new)
        waiting += new


def gives_access_to_definition(value: Value) -> bool:
    return value is CORE or (isinstance(value, Record) and value.is_definition)


def code_of(value: Value) -> str:
    """The code that could be run by whoever holds this value."""
    if isinstance(value, Closure):
        return text(value.node)
    if isinstance(value, Record) and value.of and not value.is_definition:
        return value.of.code
    return " ".join(each.code for each in value.functions) if isinstance(value, Overloads) else ""
