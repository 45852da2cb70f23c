"""Floating-point numbers. A `float` of Python is a `double`, and a `Single` is a `float`."""

import math
import operator
import struct
from collections.abc import Callable

from opscan.cpp.preprocess import integers
from opscan.cpp.preprocess.integers import Unknown

_OPERATORS: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class Single(float):
    """A number that is rounded to 32 bits."""

    __slots__ = ()

    def __new__(cls, number: float) -> "Single":
        try:
            (rounded,) = struct.unpack("<f", struct.pack("<f", number))
        except OverflowError:
            rounded = math.copysign(math.inf, number)
        return super().__new__(cls, rounded)


def number(literal: str) -> float | None:
    """The value of a decimal floating-point literal, or None if it is no such literal."""
    digits = literal.replace("'", "").lower()
    if "x" in digits or not ("." in digits or "e" in digits):
        return None
    try:
        value = float(digits.rstrip("fl"))
    except ValueError:
        return None
    return Single(value) if digits.endswith("f") else value


def unary(symbol: str, value: float) -> float | Unknown:
    if symbol == "-":
        return type(value)(-value)
    return value if symbol == "+" else integers.not_followed(symbol)


def binary(symbol: str, left: float, right: float) -> float | Unknown:
    """At least one operand is not an integer."""
    is_double = type(left) is float or type(right) is float
    convert = float if is_double else Single
    try:
        result = _OPERATORS[symbol](convert(left), convert(right))
    except (KeyError, ArithmeticError):
        return integers.not_followed(symbol)
    return result if isinstance(result, bool) else convert(result)
