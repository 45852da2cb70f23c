"""string() and math()."""

import operator
import re

from opscan.cmake.builtin_commands import unfollowed
from opscan.cmake.builtin_commands.call import Call, Handlers
from opscan.cmake.expansion import concatenated
from opscan.cmake.paths import ROOT
from opscan.cmake.values import Opaque, Value

# Where each operation names the variable for its result.
_OUTPUT_POSITIONS = {
    **dict.fromkeys(("APPEND", "PREPEND", "CONCAT"), 1),
    **dict.fromkeys(("JOIN", "TOLOWER", "TOUPPER", "STRIP", "LENGTH"), 2),
    **dict.fromkeys(("REPLACE", "FIND", "REGEX MATCH", "REGEX MATCHALL"), 3),
    **dict.fromkeys(("SUBSTRING", "COMPARE", "REGEX REPLACE"), 4),
}
_ONE_OPERATION = re.compile(r"\s*(-?[0-9]{1,9})\s*(?:([-+*])\s*(-?[0-9]{1,9})\s*)?")
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_LONGEST_INSERT = 256


def _string(call: Call) -> None:
    operation = call.text(0) or ""
    if operation == "REGEX":
        operation += f" {call.text(1)}"
    position = _OUTPUT_POSITIONS.get(operation)
    if position is None or not all(operand.is_one_argument for operand in call.operands[:position]):
        unfollowed.step_over(call)
    elif operation in ("APPEND", "PREPEND", "CONCAT"):
        _concatenate(call, operation)
    else:
        texts = call.texts()
        result = None if texts is None else _result(texts)
        call.assign(position, None if result is None else call.value(result))


def _concatenate(call: Call, operation: str) -> None:
    name = call.text(1)
    if operation != "CONCAT" and len(call.operands) < 3:
        return
    # Without quotes, the elements of a list arrive one by one and lose their `;`.
    has_loose_list = any(
        isinstance(operand.value, Opaque) and operand.value.is_list and not operand.is_quoted
        for operand in call.operands[2:]
    )
    if name is None or has_loose_list:
        call.assign(1, None)
        return
    parts: list[Value] = call.values[2:]
    if operation == "APPEND":
        parts.insert(0, call.read(name))
    elif operation == "PREPEND":
        parts.append(call.read(name))
    call.assign(1, concatenated(parts, call.machine.frame.file, call.line))


def _result(texts: list[str]) -> str | None:
    match texts:
        case ["JOIN", glue, _, *inputs] if len(glue) < _LONGEST_INSERT:
            return glue.join(inputs)
        case ["REPLACE", old, new, _, *inputs] if old and len(new) < _LONGEST_INSERT:
            text = "".join(inputs)
            return text.replace(old, new) if ROOT not in text or old.startswith(ROOT) else None
    # The rest count bytes, or depend on where the repository lies.
    if any(ROOT in text or not text.isascii() for text in texts):
        return None
    match texts:
        case ["TOLOWER", text, _]:
            return text.lower()
        case ["TOUPPER", text, _]:
            return text.upper()
        case ["STRIP", text, _]:
            return text.strip(" \t\n\r\f\v")
        case ["LENGTH", text, _]:
            return str(len(text))
        case ["FIND", text, part, _]:
            return str(text.find(part))
        case ["SUBSTRING", text, start, "-1", _] if _is_count(start):
            return text[int(start) :]
        case ["SUBSTRING", text, start, length, _] if _is_count(start) and _is_count(length):
            return text[int(start) :][: int(length)]
    return None


def _is_count(text: str) -> bool:
    return text.isdecimal() and len(text) < 10


def _math(call: Call) -> None:
    """Follows one addition, subtraction or multiplication. Loops over indices need no more."""
    found = _ONE_OPERATION.fullmatch(call.text(2) or "")
    if found is None or len(call.operands) != 3:
        call.assign(1, None)
        return
    left, sign, right = found.groups()
    result = _ARITHMETIC[sign](int(left), int(right)) if sign else int(left)
    call.assign(1, call.value(str(result)))


COMMANDS: Handlers = {"string": _string, "math": _math}
