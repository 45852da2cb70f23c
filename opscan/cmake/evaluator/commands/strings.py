"""string(), math() and separate_arguments()."""

import ast
import operator
import re
from collections.abc import Callable
from functools import partial

from opscan import limits
from opscan.cmake.evaluator import regex
from opscan.cmake.evaluator.commands import outside
from opscan.cmake.evaluator.conditions import set_matches
from opscan.cmake.evaluator.machine import Action, Machine
from opscan.cmake.evaluator.program import Step
from opscan.cmake.evaluator.unknowns import Value

CONVERSIONS: dict[str, Callable[[str], str]] = {
    "TOLOWER": str.lower,
    "TOUPPER": str.upper,
    "STRIP": str.strip,
}
_TOO_COMPLEX = "this regular expression is too complex for opscan"
_IN_REPLACEMENT = re.compile(r"\\(.)")
_OPERATORS: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: lambda left, right: int(left / right),
    ast.Mod: lambda left, right: left - int(left / right) * right,
}
_LEADING_ZEROS = re.compile(r"\b0+(?=\d)")
_LONGEST_EXPRESSION = 200


def _string(machine: Machine, step: Step) -> None:
    arguments = machine.arguments(step)
    apply = machine.unknowns.apply
    value: Value
    match arguments:
        case ["APPEND" | "PREPEND", _]:
            return
        case ["APPEND", name, *texts]:
            value = (machine.variables.own(name) or "") + "".join(texts)
        case ["PREPEND", name, *texts]:
            value = "".join(texts) + (machine.variables.own(name) or "")
        case ["CONCAT", name, *texts]:
            value = "".join(texts)
        case ["JOIN", glue, name, *texts]:
            value = glue.join(texts)
        case [operation, text, name] if operation in CONVERSIONS:
            value = apply(CONVERSIONS[operation], text)
        case ["LENGTH", text, name]:
            value = apply(lambda known: str(len(known.encode(errors="replace"))), text)
        case ["REPLACE", old, new, name, *texts]:
            value = apply(_replaced_plainly, "".join(texts), old, new)
        case ["SUBSTRING", text, start, length, name]:
            value = apply(partial(_substring, machine), text, start, length)
        case ["FIND", text, part, name, *reverse]:
            value = apply(lambda a, b: str(a.rfind(b) if reverse else a.find(b)), text, part)
        case ["REGEX", "REPLACE", pattern, replacement, name, *texts]:
            value = apply(partial(replaced, machine), pattern, replacement, "".join(texts))
        case ["REGEX", "MATCH" | "MATCHALL" as mode, pattern, name, *texts]:
            value = apply(partial(_matched, machine, mode), pattern, "".join(texts))
        case _:
            outside.step_over(machine, "string", arguments[1:])
            return
    machine.set(name, value)


def _replaced_plainly(text: str, old: str, new: str) -> str:
    _check_length(text.count(old) * len(new))
    return text.replace(old, new) if old else text


def _check_length(length: int) -> None:
    if length > limits.FILE_BYTES:
        raise limits.LimitExceeded("the length of a value", limits.FILE_BYTES)


def _substring(machine: Machine, text: str, start: str, length: str) -> str:
    try:
        return text[int(start) :] if length == "-1" else text[int(start) :][: int(length)]
    except ValueError:
        return machine.unknown("this string() fails")


def replaced(machine: Machine, pattern: str, replacement: str, text: str) -> str:
    expression = regex.compiled(pattern, text)
    if expression is None:
        return machine.unknown(_TOO_COMPLEX)

    def filled(match: re.Match[str]) -> str:
        groups = dict(zip("0123456789", [match[0], *match.groups("")], strict=False))
        meanings = {**groups, "n": "\n", "\\": "\\"}
        return _IN_REPLACEMENT.sub(lambda sign: meanings.get(sign[1], ""), replacement)

    # CMake searches what is left as a new text, so `^` matches again after each replacement.
    done = ""
    while text and (match := expression.search(text)) and match[0]:
        done += text[: match.start()] + filled(match)
        text = text[match.end() :]
        machine.spend(1 + len(text) // 1000)
        _check_length(len(done))
    return done + text


def _matched(machine: Machine, mode: str, pattern: str, text: str) -> str:
    expression = regex.compiled(pattern, text)
    if expression is None:
        return machine.unknown(_TOO_COMPLEX)
    if mode == "MATCHALL":
        return ";".join(match[0] for match in expression.finditer(text))
    match = expression.search(text)
    set_matches(machine, [match[0], *match.groups("")] if match else [])
    return match[0] if match else ""


def _math(machine: Machine, step: Step) -> None:
    def computed(expression: str) -> str:
        try:
            text = _LEADING_ZEROS.sub("", expression.strip())
            if len(text) <= _LONGEST_EXPRESSION:
                return str(_number(ast.parse(text, mode="eval").body))
        except (SyntaxError, ValueError, ArithmeticError):
            pass
        return machine.unknown("opscan does not follow this math()")

    match machine.arguments(step):
        case ["EXPR", name, expression]:
            machine.set(name, machine.unknowns.apply(computed, expression))
        case arguments:
            outside.step_over(machine, "math", arguments[1:2])


def _number(node: ast.expr) -> int:
    match node:
        case ast.Constant(value=int(number)):
            return number
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -_number(operand)
        case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_number(left), _number(right))
    raise ValueError


def _separate_arguments(machine: Machine, step: Step) -> None:
    match machine.arguments(step):
        case [name]:
            machine.set(name, (machine.get(name) or "").replace(" ", ";"))
        case [name, _, text] if not set(text) & set("\"'\\"):
            machine.set(name, ";".join(text.split()))
        case arguments:
            outside.step_over(machine, step.name, arguments[:1])


ACTIONS: dict[str, Action] = {
    "string": _string,
    "math": _math,
    "separate_arguments": _separate_arguments,
}
