"""The operators on strings, pointers and constants. Those on numbers are in `numbers`."""

from tree_sitter import Node

from opscan.cpp.interpret import numbers
from opscan.cpp.interpret.values import (
    Closure,
    Constant,
    CString,
    Overloads,
    Pointer,
    Unknown,
    Value,
)
from opscan.cpp.parse.syntax import child
from opscan.cpp.preprocess import integers
from opscan.cpp.preprocess.conditions import Condition, Decisions, Open
from opscan.cpp.preprocess.integers import Truth


def symbol_of(operation: Node) -> str:
    """The operator of an expression, with `and` as `&&` and so on."""
    symbol = child(operation, "operator").type
    return integers.ALTERNATIVE_SPELLINGS.get(symbol, symbol)


def truth(value: Value, decisions: Decisions, condition: Condition) -> Truth:
    if isinstance(value, int | Open | Unknown):
        return integers.truth(value, decisions, condition)
    if value is None or isinstance(value, float):
        return bool(value)
    if isinstance(value, CString | Pointer | Closure | Overloads):
        return True
    return Unknown("opscan does not know its truth")


def unary(symbol: str, value: Value) -> Value:
    if isinstance(value, Open | Unknown):
        return integers.unary(symbol, value)
    if isinstance(value, int | float):
        return numbers.unary(symbol, value)
    return integers.not_followed(symbol)


def binary(symbol: str, left: Value, right: Value) -> Value:
    if isinstance(left, int | float) and isinstance(right, int | float):
        return numbers.binary(symbol, left, right)
    if isinstance(left, Unknown):
        return left
    if isinstance(right, Unknown):
        return right
    if isinstance(left, Open) or isinstance(right, Open):
        return _open_operation(symbol, left, right)
    if isinstance(left, str) and isinstance(right, str):
        return _string_operation(symbol, left, right)
    if isinstance(left, Pointer) and isinstance(right, int) and symbol in ("+", "-"):
        offset = right if symbol == "+" else -right
        return Pointer(left.cells, left.index + offset)
    if isinstance(left, Pointer) and isinstance(right, Pointer) and left.cells is right.cells:
        return integers.binary(symbol, left.index, right.index)
    if symbol in ("==", "!=") and (is_equal := _is_equal(left, right)) is not None:
        return is_equal == (symbol == "==")
    return integers.not_followed(symbol)


def _is_equal(left: Value, right: Value) -> bool | None:
    """Compares two constants, or a pointer and nullptr."""
    if isinstance(left, Constant) and isinstance(right, Constant):
        return left == right
    are_pointers = isinstance(left, CString | Pointer | None) and isinstance(
        right, CString | Pointer | None
    )
    if are_pointers and (left is None or right is None):
        return left is right
    return None


def _open_operation(symbol: str, left: Value, right: Value) -> Value:
    left_text = spell(left)
    right_text = spell(right)
    if left_text and right_text:
        return integers.open_operation(symbol, left_text, right_text)
    return integers.not_followed(symbol)


def spell(value: Value) -> str | None:
    """Writes a value as part of an open condition."""
    if isinstance(value, int | Open):
        return integers.spell(value)
    if isinstance(value, Constant):
        return value.name
    if isinstance(value, str):
        return f'"{value}"'
    return None


def _string_operation(symbol: str, left: str, right: str) -> Value:
    if isinstance(left, CString) and isinstance(right, CString):
        if symbol in ("==", "!=") and left != right:
            return symbol == "!="
        return Unknown("it compares the addresses of two C strings, not their text")
    if symbol == "+" and len(left) + len(right) <= integers.LONGEST_TEXT:
        return left + right
    if symbol in integers.COMPARISONS:
        return integers.COMPARISONS[symbol](compare(left, right), 0)
    return integers.not_followed(symbol)


def compare(left: str, right: str) -> int:
    """The sign that `strcmp` gives."""
    return (left > right) - (left < right)
