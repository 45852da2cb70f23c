"""Literals and operators on integers and truth values, which `#if` and the evaluator share.

A value is an `int`, an `Open` value that only the build knows, or `Unknown`.
"""

import operator
import re
from collections.abc import Callable
from typing import NamedTuple

from opscan.cpp.preprocess.conditions import Condition, Decisions, Open, settle

LONGEST_TEXT = 4096  # of a string or an open condition that is carried along

ALTERNATIVE_SPELLINGS = {
    "and": "&&",
    "or": "||",
    "not": "!",
    "compl": "~",
    "not_eq": "!=",
    "bitand": "&",
    "bitor": "|",
    "xor": "^",
}
COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    # C++ rounds a quotient towards zero, and Python's `//` rounds it down.
    "/": lambda left, right: int(left / right),
    "%": lambda left, right: left - right * int(left / right),
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": lambda left, right: left << min(right, 64),
    ">>": operator.rshift,
}
_ESCAPE = r"\\(x[0-9a-fA-F]{1,2}|[0-7]{1,3}|.)"
_ESCAPED_LETTERS = {"n": "\n", "t": "\t", "r": "\r"}


class Unknown(NamedTuple):
    """A value that could not be determined, and the reason."""

    reason: str


class Unsigned(int):
    """An unsigned number. Its width is not tracked, so it must never meet a negative number."""

    __slots__ = ()


class _Tested(Open):
    """Whether an open value is true. That is 0 or 1, whatever number the value is."""

    __slots__ = ()


Integer = int | Open | Unknown
Truth = bool | Open | Unknown


def number(literal: str) -> int | Unknown:
    digits = literal.replace("'", "").lower().rstrip("ulz")
    is_octal = re.fullmatch(r"-?0\d+", digits)
    try:
        value = int(digits, 8 if is_octal else 0)
    except ValueError:
        return Unknown(f"{literal:.20} is not a whole number")
    if "u" in literal.lower():
        return Unsigned(value)
    return value


def character(literal: str) -> int | Unknown:
    content = unquote(literal)
    if len(content) == 1 and content.isascii():
        return ord(content)
    return Unknown("it is not an ASCII character")


def unquote(literal: str) -> str:
    """Return the content of a string or character literal."""
    quote = literal[-1]
    content = literal[literal.index(quote) + 1 : -1]
    if "\\" in content:
        return re.sub(_ESCAPE, _unescape, content)
    return content


def _unescape(escape: re.Match[str]) -> str:
    code = escape[1]
    if code[0] in "01234567":
        return chr(int(code, 8))
    if len(code) > 1:
        return chr(int(code[1:], 16))
    return _ESCAPED_LETTERS.get(code, code)


def truth(value: Integer, decisions: Decisions, context: Condition) -> Truth:
    if isinstance(value, Unknown):
        return value
    if isinstance(value, int):
        return bool(value)
    settled = settle(value, decisions, context)
    if isinstance(settled, Open):
        return _Tested(*settled)
    return settled


def negation(value: Truth) -> Truth:
    if isinstance(value, bool):
        return not value
    if isinstance(value, Open):
        return value.negated()
    return value


def logical(symbol: str, left: Truth, right: Truth) -> Truth:
    """Apply `&&` or `||`. One side can settle the result even if the other is unknown."""
    decisive = symbol == "||"
    if left is decisive or right is decisive:
        return decisive
    if isinstance(left, bool):
        return right
    if isinstance(right, bool) or isinstance(left, Unknown):
        return left
    if isinstance(right, Unknown):
        return right
    return _unless_too_long(left.joined(symbol, right))


def unary(symbol: str, value: Integer) -> Integer:
    """Apply `+`, `-` or `~`."""
    if isinstance(value, Unknown):
        return value
    if isinstance(value, Open):
        return Open.of(f"{symbol}{spell(value)}", compound=True)
    if symbol == "+":
        return value
    if isinstance(value, Unsigned):
        return not_followed(symbol)
    return -value if symbol == "-" else ~value


def binary(symbol: str, left: Integer, right: Integer) -> Integer:
    """Apply an arithmetic, bitwise or comparison operator."""
    if isinstance(left, Unknown):
        return left
    if isinstance(right, Unknown):
        return right
    if isinstance(left, Open) or isinstance(right, Open):
        return open_operation(symbol, spell(left), spell(right))

    is_unsigned = isinstance(left, Unsigned) or isinstance(right, Unsigned)
    if is_unsigned and min(left, right) < 0:
        return Unknown("it mixes negative and unsigned numbers")
    if symbol in COMPARISONS:
        return COMPARISONS[symbol](left, right)
    try:
        result = _ARITHMETIC[symbol](left, right)
    except (KeyError, ArithmeticError, ValueError):
        return not_followed(symbol)
    if abs(result) >= 2**32 or (is_unsigned and result < 0):
        return Unknown("the number may overflow")
    return Unsigned(result) if is_unsigned else result


def spell(value: int | Open) -> str:
    """Write a value as an operand in an open condition."""
    if isinstance(value, _Tested):
        return f"({value.operand} != 0)"
    if isinstance(value, Open):
        return value.operand
    return str(int(value))


def open_operation(symbol: str, left: str, right: str) -> Open | Unknown:
    """Return the result of an operator on two spelled operands, of which at least one is open."""
    return _unless_too_long(Open.of(f"{left} {symbol} {right}", compound=True))


def not_followed(symbol: str) -> Unknown:
    return Unknown(f"opscan does not follow this use of `{symbol}`")


def _unless_too_long(term: Open) -> Open | Unknown:
    if len(term.text) > LONGEST_TEXT:
        return Unknown("the condition is too long to carry")
    return term
