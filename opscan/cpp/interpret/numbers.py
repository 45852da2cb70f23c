"""The numbers that `#if` does not need: fractions, and integers whose width matters.

A `float` of Python is a `double`.
A plain `int` is taken to be 32 bits wide, unless it is too large for that.
"""

import math
import operator
import struct
from collections.abc import Callable

from opscan.cpp.preprocess import integers
from opscan.cpp.preprocess.integers import Unknown, Unsigned

INT32 = range(-(2**31), 2**31)
INT64 = range(-(2**63), 2**63)

_OVERFLOW = Unknown("the number may overflow")
_OPERATORS: dict[str, Callable[..., float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    **integers.COMPARISONS,
}


class Long(int):
    """A signed integer that is known to be 64 bits wide."""

    __slots__ = ()


class Single(float):
    """A `float` of C++, which is rounded to 32 bits."""

    __slots__ = ()

    def __new__(cls, number: float) -> "Single":
        try:
            (rounded,) = struct.unpack("<f", struct.pack("<f", number))
        except OverflowError:
            rounded = math.copysign(math.inf, number)
        return super().__new__(cls, rounded)


def literal(spelling: str) -> float | Unknown:
    """The value of a number in the source. The parser takes a sign as part of it."""
    digits = spelling.replace("'", "").lower()
    if digits[0] in "+-":
        magnitude = literal(digits[1:])
        return magnitude if isinstance(magnitude, Unknown) else unary(digits[0], magnitude)
    if "x" not in digits and ("." in digits or "e" in digits):
        return _fraction(digits)
    value = integers.number(digits)
    if isinstance(value, Unknown | Unsigned):
        return value
    if digits.endswith("l"):
        return Long(value)
    # A hexadecimal or octal literal is unsigned if that saves it from being wider.
    if digits[0] == "0" and value.bit_length() in (32, 64):
        return Unsigned(value)
    return value


def _fraction(digits: str) -> float | Unknown:
    try:
        value = float(digits.rstrip("fl"))
    except ValueError:
        return Unknown(f"opscan cannot read the number {digits:.20}")
    return Single(value) if digits.endswith("f") else value


def unary(symbol: str, value: float) -> float | Unknown:
    if symbol == "+":
        return value
    if isinstance(value, int) and not isinstance(value, Unsigned):
        result = -value if symbol == "-" else ~value
        return Long(result) if _is_long(value) else result
    if isinstance(value, float) and symbol == "-":
        return type(value)(-value)
    return integers.not_followed(symbol)


def binary(symbol: str, left: float, right: float) -> float | Unknown:
    if isinstance(left, int) and isinstance(right, int):
        return _integer_operation(symbol, left, right)
    is_double = type(left) is float or type(right) is float
    convert = float if is_double else Single
    try:
        result = _OPERATORS[symbol](convert(left), convert(right))
    except (KeyError, ArithmeticError):
        return integers.not_followed(symbol)
    return result if isinstance(result, bool) else convert(result)


def _is_long(value: int) -> bool:
    return isinstance(value, Long) or int(value) not in INT32


def _integer_operation(symbol: str, left: int, right: int) -> int | Unknown:
    is_signed = not isinstance(left, Unsigned) and not isinstance(right, Unsigned)
    # The width of a shift is that of its left operand.
    is_long = _is_long(left) or (_is_long(right) and symbol not in ("<<", ">>"))
    if is_signed and is_long and (exact := _exact(symbol, left, right)) is not None:
        return Long(exact) if exact in INT64 else _OVERFLOW
    result = integers.binary(symbol, left, right)
    if not isinstance(result, int):
        assert isinstance(result, Unknown)
        return result
    return _OVERFLOW if is_signed and not is_long and int(result) not in INT32 else result


def _exact(symbol: str, left: int, right: int) -> int | None:
    """The result with no limit on its width, for the operators that can make a large one."""
    if symbol in ("/", "%") and right:
        quotient = abs(left) // abs(right)  # C++ rounds towards zero.
        if (left < 0) != (right < 0):
            quotient = -quotient
        return quotient if symbol == "/" else left - quotient * right
    if symbol == "<<" and 0 <= right < 64:
        return left << right
    if symbol in ("+", "-", "*"):
        return int(_OPERATORS[symbol](left, right))
    return None
