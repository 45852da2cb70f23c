"""Literals and operators, shared by `#if` and the evaluator."""

import operator
import re
from collections.abc import Callable

from tree_sitter import Node

from opscan.cpp.interpret.values import Arch, Closure, CString, Overloads, Pointer, Unknown, Value
from opscan.cpp.parse.syntax import child
from opscan.cpp.preprocess.conditions import Condition, Decisions, Open, settle

Truth = bool | Open | Unknown

_ALTERNATIVE_SPELLINGS = {"and": "&&", "or": "||", "not": "!", "not_eq": "!=", "bitand": "&", "bitor": "|", "xor": "^"}
_LONGEST_STRING = 4096
_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{1,2}|[0-7]{1,3}|.)")
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r"}
_COMPARISONS: dict[str, Callable[[int, int], bool]] = {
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
    "/": lambda left, right: int(left / right),
    "%": lambda left, right: left - right * int(left / right),
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": lambda left, right: left << min(right, 64),
    ">>": operator.rshift,
}


class Unsigned(int):
    """An unsigned number. It wraps at a width that opscan does not track, so it must never meet a negative one."""

    __slots__ = ()


class _Tested(Open):
    """Whether an open value is true: 0 or 1, whatever number the value is."""

    __slots__ = ()


NOT_FOUND = Unsigned(2**64 - 1)  # std::string::npos


def symbol_of(operation: Node) -> str:
    """The operator of an expression, with `and` as `&&` and so on."""
    symbol = child(operation, "operator").type
    return _ALTERNATIVE_SPELLINGS.get(symbol, symbol)


def number(literal: str) -> int | Unknown:
    digits = literal.replace("'", "").lower().rstrip("ulz")
    try:
        value = int(digits, 8 if re.fullmatch(r"-?0\d+", digits) else 0)
    except ValueError:
        return Unknown(f"{literal:.20} is not a whole number")
    return Unsigned(value) if "u" in literal.lower() else value


def unquote(literal: str) -> str:
    """The content of a string or character literal."""
    content = literal[literal.index(literal[-1]) + 1 : -1]
    return _ESCAPE.sub(_unescape, content) if "\\" in content else content


def character(literal: str) -> int | Unknown:
    content = unquote(literal)
    return ord(content) if len(content) == 1 and content.isascii() else Unknown("it is not an ASCII character")


def _unescape(escape: re.Match[str]) -> str:
    code = escape[1]
    if code[0] in "01234567":
        return chr(int(code, 8))
    return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, code)


def truth(value: Value, decisions: Decisions, context: Condition) -> Truth:
    if isinstance(value, Open):
        settled = settle(value, decisions, context)
        return _Tested(*settled) if isinstance(settled, Open) else settled
    if value is None or isinstance(value, int):
        return bool(value)
    if isinstance(value, CString | Pointer | Closure | Overloads):
        return True
    return value if isinstance(value, Unknown) else Unknown("opscan does not know its truth")


def negation(value: Truth) -> Truth:
    if isinstance(value, bool):
        return not value
    return value.negated() if isinstance(value, Open) else value


def logical(symbol: str, left: Truth, right: Truth) -> Truth:
    """`&&` or `||`. One side can settle it even if the other is unknown."""
    decisive = symbol == "||"
    if left is decisive or right is decisive:
        return decisive
    if isinstance(left, bool) or isinstance(right, bool):
        return right if isinstance(left, bool) else left
    if isinstance(left, Open) and isinstance(right, Open):
        return _unless_huge(left.joined(symbol, right))
    return left if isinstance(left, Unknown) else right


def _unless_huge(term: Open) -> Open | Unknown:
    return term if len(term.text) <= _LONGEST_STRING else Unknown("the condition is too long to carry")


def unary(symbol: str, value: Value) -> Value:
    if isinstance(value, int) and (symbol == "+" or not isinstance(value, Unsigned)):
        return {"-": -value, "+": value, "~": ~value}[symbol]
    if isinstance(value, Open):
        return Open.of(f"{symbol}{spell(value)}", compound=True)
    return _not_followed(symbol, value)


def binary(symbol: str, left: Value, right: Value) -> Value:
    if isinstance(left, int) and isinstance(right, int):
        return _numbers(symbol, left, right)
    if isinstance(left, Open) or isinstance(right, Open):
        first, second = spell(left), spell(right)
        if first and second:
            return _unless_huge(Open.of(f"{first} {symbol} {second}", compound=True))
    elif isinstance(left, str) and isinstance(right, str):
        return _strings(symbol, left, right)
    elif isinstance(left, Pointer) and isinstance(right, int) and symbol in "+-":
        return Pointer(left.cells, _ARITHMETIC[symbol](left.index, right))
    elif isinstance(left, Pointer) and isinstance(right, Pointer) and left.cells is right.cells:
        return _numbers(symbol, left.index, right.index)
    elif symbol in ("==", "!="):
        if isinstance(left, Arch) and isinstance(right, Arch):
            return (left == right) == (symbol == "==")
        if (left is None or right is None) and all(
            isinstance(each, CString | Pointer | None) for each in (left, right)
        ):
            return (left is right) == (symbol == "==")
    return _not_followed(symbol, left, right)


def spell(value: Value) -> str | None:
    """A value as part of an open condition."""
    if isinstance(value, Open):
        return f"({value.operand} != 0)" if isinstance(value, _Tested) else value.operand
    if isinstance(value, Arch):
        return value.name.upper()
    if isinstance(value, int):
        return str(int(value))
    return f'"{value}"' if isinstance(value, str) else None


def _numbers(symbol: str, left: int, right: int) -> Value:
    unsigned = isinstance(left, Unsigned) or isinstance(right, Unsigned)
    if unsigned and min(left, right) < 0:
        return Unknown("it mixes negative and unsigned numbers")
    if symbol in _COMPARISONS:
        return _COMPARISONS[symbol](left, right)
    try:
        result = _ARITHMETIC[symbol](left, right)
    except (KeyError, ArithmeticError, ValueError):
        return _not_followed(symbol)
    if abs(result) >= 2**32 or (unsigned and result < 0):
        return Unknown("the number may overflow")
    return Unsigned(result) if unsigned else result


def _strings(symbol: str, left: str, right: str) -> Value:
    if isinstance(left, CString) and isinstance(right, CString):
        if symbol in ("==", "!=") and left != right:
            return symbol == "!="
        return Unknown("it compares the addresses of two C strings, not their text")
    if symbol == "+" and len(left) + len(right) <= _LONGEST_STRING:
        return left + right
    if symbol in _COMPARISONS:
        return _COMPARISONS[symbol](compare(left, right), 0)
    return _not_followed(symbol)


def compare(left: str, right: str) -> int:
    return (left > right) - (left < right)


def _not_followed(symbol: str, *operands: Value) -> Unknown:
    known_cause = next((each for each in operands if isinstance(each, Unknown)), None)
    return known_cause or Unknown(f"opscan does not follow this use of `{symbol}`")
