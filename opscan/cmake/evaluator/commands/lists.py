"""list()."""

from collections.abc import Callable, Sequence

from opscan.cmake.evaluator import regex
from opscan.cmake.evaluator.commands import outside, strings
from opscan.cmake.evaluator.machine import Action, Machine
from opscan.cmake.evaluator.program import Step
from opscan.cmake.evaluator.unknowns import Value, mark_in
from opscan.cmake.evaluator.values import elements, joined

_LONGEST_SPLIT = 1024  # characters


def _list(machine: Machine, step: Step) -> None:
    arguments = machine.arguments(step)
    if len(arguments) < 2:
        return
    operation, name, *rest = arguments
    value = machine.get(name)
    if operation in _QUERIES and rest:
        if operation == "FIND":
            machine.note_comparison(rest[0], value or "")
        machine.set(rest[-1], _apply(machine, _QUERIES[operation], value or "", rest[:-1]))
    elif operation in ("APPEND", "PREPEND"):
        _extend(machine, operation, name, rest)
    elif operation in ("POP_FRONT", "POP_BACK"):
        _pop(machine, operation, name, rest)
    elif operation == "TRANSFORM":
        _transform(machine, name, rest)
    elif value is not None or operation == "INSERT":
        machine.set(name, _changed(machine, operation, value or "", rest))


def _apply(
    machine: Machine, function: Callable[..., str], value: str, arguments: Sequence[str]
) -> Value:
    def on_elements(text: str, *rest: str) -> str:
        try:
            return function(elements(text), *rest)
        except (IndexError, TypeError, ValueError):
            return machine.unknown("this list() fails")

    return machine.unknowns.apply(on_elements, value, *arguments)


def _extend(machine: Machine, operation: str, name: str, added: Sequence[str]) -> None:
    if not added:
        return
    old = machine.variables.own(name) or ""
    # Splitting keeps the places of the elements, but would take long for a list that only grows.
    parts = elements(old) if len(old) < _LONGEST_SPLIT and "\\" not in old else [old]
    machine.set(name, joined([*parts, *added] if operation == "APPEND" else [*added, *parts]))
    if machine.caller is None:
        machine.record("set", [name, *added])


def _changed(machine: Machine, operation: str, value: str, rest: Sequence[str]) -> Value:
    each = machine.unknowns.for_each_element
    match operation, rest:
        case "REMOVE_ITEM", _ if not mark_in("".join(rest)):
            return each(lambda item: None if item in rest else item, value)
        case "FILTER", [mode, "REGEX", pattern] if not mark_in(pattern):
            return each(lambda item: _filtered(machine, item, mode, pattern), value)
        case "REMOVE_DUPLICATES", []:
            return joined(list(dict.fromkeys(elements(value))))
        case "SORT", _ if mark_in(value):
            return value  # Only the order is lost, and that is not known anyway.
        case _ if operation in _CHANGES:
            return _apply(machine, _CHANGES[operation], value, rest)
    return machine.unknown(f"opscan does not follow this list({operation})")


def _filtered(machine: Machine, item: str, mode: str, pattern: str) -> Value:
    expression = regex.compiled(pattern, item)
    if expression is None:
        mark = machine.unknown("this regular expression is too complex for opscan")
        return machine.unknowns.either([item, None], mark)
    return item if bool(expression.search(item)) == (mode == "INCLUDE") else None


def _pop(machine: Machine, operation: str, name: str, outputs: Sequence[str]) -> None:
    taken, left = (
        (slice(1), slice(1, None)) if operation == "POP_FRONT" else (slice(-1, None), slice(-1))
    )
    for output in outputs or [""]:
        value = machine.get(name) or ""
        if output:
            machine.set(
                output,
                _apply(machine, lambda items: joined(items[taken]), value, ()) if value else None,
            )
        if value:
            machine.set(name, _apply(machine, lambda items: joined(items[left]), value, ()))


def _transform(machine: Machine, name: str, arguments: list[str]) -> None:
    output = name
    if arguments[-2:-1] == ["OUTPUT_VARIABLE"]:
        output, arguments = arguments[-1], arguments[:-2]
    change: Callable[[str], Value]
    match arguments:
        case ["APPEND", text]:
            change = lambda item: item + text  # noqa: E731
        case ["PREPEND", text]:
            change = lambda item: text + item  # noqa: E731
        case ["REPLACE", pattern, replacement] if not mark_in(pattern + replacement):
            change = lambda item: strings.replaced(machine, pattern, replacement, item)  # noqa: E731
        case [operation] if operation in strings.CONVERSIONS:
            change = strings.CONVERSIONS[operation]
        case _:
            outside.step_over(machine, "list", [output])
            return
    machine.set(output, machine.unknowns.for_each_element(change, machine.get(name) or ""))


def _find(items: list[str], item: str) -> str:
    return str(items.index(item)) if item in items else "-1"


def _get(items: list[str], *positions: str) -> str:
    return joined([items[int(position)] for position in positions]) if items else "NOTFOUND"


def _sublist(items: list[str], start: str, length: str) -> str:
    rest = items[int(start) :]
    return joined(rest if length == "-1" else rest[: int(length)])


def _remove_at(items: list[str], *positions: str) -> str:
    removed = {range(len(items))[int(position)] for position in positions}
    return joined([item for position, item in enumerate(items) if position not in removed])


def _insert(items: list[str], position: str, *added: str) -> str:
    return joined([*items[: int(position)], *added, *items[int(position) :]])


def _sort(items: list[str], *settings: str) -> str:
    if not set(settings) <= {"ORDER", "ASCENDING", "DESCENDING"}:
        raise ValueError
    return joined(sorted(items, reverse="DESCENDING" in settings))


_QUERIES: dict[str, Callable[..., str]] = {
    "LENGTH": lambda items: str(len(items)),
    "FIND": _find,
    "GET": _get,
    "JOIN": lambda items, glue: glue.join(items),
    "SUBLIST": _sublist,
}
_CHANGES: dict[str, Callable[..., str]] = {
    "INSERT": _insert,
    "REMOVE_AT": _remove_at,
    "REMOVE_ITEM": lambda items, *removed: joined([item for item in items if item not in removed]),
    "REVERSE": lambda items: joined(items[::-1]),
    "SORT": _sort,
}

ACTIONS: dict[str, Action] = {"list": _list}
