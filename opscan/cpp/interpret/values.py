"""The values that the evaluator computes with.

A `str` is a std::string, an `int` is any integer, bool or enumerator, and None is nullptr.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from tree_sitter import Node

from opscan.cpp.parse.syntax import text
from opscan.cpp.parse.types import AUTO, BRACES, C_ARRAY, Type
from opscan.cpp.preprocess.conditions import Condition, Open
from opscan.cpp.preprocess.integers import Unknown as Unknown

if TYPE_CHECKING:
    from opscan.cpp.parse.program import Class, Function


class CString(str):
    """A `const char*`. Unlike a std::string, it compares by address."""

    __slots__ = ()


class BorrowedString(CString):
    """A `const char*` that points into a std::string or a `char` array, and so changes with it."""

    owner: Cell
    _original: Value

    def __new__(cls, owner: Cell) -> BorrowedString:
        borrowed = super().__new__(cls, owner.value)
        borrowed.owner = owner
        borrowed._original = owner.value
        return borrowed

    @property
    def is_stale(self) -> bool:
        return self.owner.value is not self._original


class EnumValue(int):
    """A value of an enum of the host's library."""

    __slots__ = ()
    enum: str


class Constant(NamedTuple):
    """An enumerator of the host's library whose number is not known."""

    enum: str
    name: str


class HostObject:
    """An object of a class of the host's library. Only the host looks inside it."""

    class_name = ""
    is_watched = False  # Whoever holds a watched object can cause the host's effect.

    def copy(self) -> Value:
        """The result of the copy constructor.

        An object without state can stand for its own copy.
        """
        return self

    def invalidate(self, reason: str) -> None:
        """Takes note that code which is not followed may change the object."""


class Cell:
    """A place that holds a value. References and pointers share cells."""

    __slots__ = ("const", "is_invalid", "type", "value")

    def __init__(self, value: Value, type: Type = AUTO, const: bool = False) -> None:
        self.value = value
        self.type = type
        self.const = const
        self.is_invalid = False  # Code that is not followed may change it at any time.

    @property
    def holds_object(self) -> bool:
        """Whether it holds an object. An object stays the same one, even if its fields change."""
        return isinstance(self.value, (Record, HostObject))

    @property
    def is_buffer(self) -> bool:
        """Whether it is a `char` array that can be changed."""
        return isinstance(self.value, str) and self.type.name == C_ARRAY and not self.const


class Items:
    """An array, container, pair or braced list."""

    __slots__ = ("cells", "type")

    def __init__(self, cells: list[Cell], type: Type) -> None:
        self.cells = cells
        self.type = type

    @property
    def is_braced(self) -> bool:
        """Whether it is a list in braces that has not been given a type yet."""
        return self.type is BRACES

    @property
    def is_c_array(self) -> bool:
        return self.type.name == C_ARRAY


class Pointer:
    """A pointer or an iterator."""

    __slots__ = ("cells", "index")

    def __init__(self, cells: list[Cell], index: int = 0) -> None:
        self.cells = cells
        self.index = index

    def target(self) -> Cell:
        if 0 <= self.index < len(self.cells):
            return self.cells[self.index]
        return Cell(Unknown("it is read past the end of a list"))


class Record:
    """An object of a class that the source defines."""

    __slots__ = ("cls", "dynamic_class", "fields", "host_part", "templates")

    def __init__(self, cls: Class | None, host_part: HostObject | None = None) -> None:
        self.cls = cls  # None if only its base class in the host's library is known.
        self.dynamic_class = cls  # Virtual calls go here. It changes while the constructors run.
        self.host_part = host_part  # What that base class holds, if the host follows this object.
        self.fields: dict[tuple[Class, str], Cell] = {}
        self.templates: dict[Class, dict[str, Cell]] = {}  # The arguments of each class template.


class Scope:
    """The local variables of one block."""

    __slots__ = ("conditions", "parent", "variables")

    def __init__(self, parent: Scope | None = None) -> None:
        self.parent = parent
        self.variables: dict[str, Cell] = {}
        # Of the variables that are declared under an open condition.
        self.conditions: dict[str, Condition] = {}

    def declaring(self, name: str) -> Scope | None:
        """The innermost scope that declares the name."""
        scope: Scope | None = self
        while scope is not None and name not in scope.variables:
            scope = scope.parent
        return scope


def type_key(name: str) -> str:
    """The key of a local alias or type parameter in a scope. Its cell's type is the type meant."""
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
        self.namespace = namespace
        self.owner = owner  # The class of which the function is a method.
        self.this = this
        self.scope = Scope(scope)
        self.result: Cell | None = None

    @property
    def record(self) -> Record | None:
        """The object that `this` points to."""
        if self.this is not None and isinstance(self.this.value, Record):
            return self.this.value
        return None


class Closure:
    """A lambda and its captures."""

    __slots__ = ("copied", "frame", "node")

    def __init__(self, node: Node, frame: Frame, copied: frozenset[str]) -> None:
        self.node = node
        self.frame = frame
        self.copied = copied  # The variables of `frame` that were captured by value.


class Overloads:
    """The functions that a name stands for."""

    __slots__ = ("functions", "template_arguments")

    def __init__(self, functions: list[Function], template_arguments: Node | None = None) -> None:
        self.functions = functions
        self.template_arguments = template_arguments


Scalar = str | int | float | None | Constant | Open | Unknown
Value = Scalar | Items | Pointer | Record | HostObject | Closure | Overloads


def is_braced(value: Value) -> bool:
    return isinstance(value, Items) and value.is_braced


def decayed(value: Value) -> Value:
    """As an operand, an array is a pointer to its first element."""
    if isinstance(value, Items) and value.is_c_array:
        return Pointer(value.cells)
    return value


def unknown_from(value: Value, reason: str) -> Unknown:
    """The result of an operation that failed. If its operand is unknown, that is the real cause."""
    if isinstance(value, Unknown):
        return value
    return Unknown(reason)


def parts_of(value: Value) -> list[Cell]:
    """The cells that a value owns."""
    if isinstance(value, Items):
        return value.cells
    if isinstance(value, Record):
        return list(value.fields.values())
    return []


def reachable(start: Cell) -> Iterator[Cell]:
    """The cell, its parts and whatever they point to."""
    seen = {start}
    waiting = [start]
    while waiting:
        cell = waiting.pop()
        value = cell.value
        yield cell
        if isinstance(value, Closure):
            inner = list(value.frame.scope.variables.values())
        elif isinstance(value, Pointer):
            inner = value.cells
        else:
            inner = parts_of(value)
        unseen = [part for part in inner if part not in seen]
        seen.update(unseen)
        waiting += unseen


def host_object_of(value: Value) -> HostObject | None:
    if isinstance(value, Record):
        return value.host_part
    if isinstance(value, HostObject):
        return value
    return None


def is_watched(value: Value) -> bool:
    host_object = host_object_of(value)
    return host_object is not None and host_object.is_watched


def code_of(value: Value) -> str:
    """The code that could be run by whoever holds this value."""
    if isinstance(value, Closure):
        return text(value.node)
    if isinstance(value, Record) and value.cls and not is_watched(value):
        return value.cls.code
    if isinstance(value, Overloads):
        return " ".join(function.code for function in value.functions)
    return ""
