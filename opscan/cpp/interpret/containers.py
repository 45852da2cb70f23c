"""What braces and arguments mean for a container, and the keys of sets and maps."""

from collections.abc import Sequence

from opscan.cpp.interpret.lookup import resolve
from opscan.cpp.interpret.machine import Machine
from opscan.cpp.interpret.values import (
    Arch,
    Cell,
    CString,
    Items,
    Pointer,
    Record,
    Unknown,
    Value,
)
from opscan.cpp.opdef import sdk
from opscan.cpp.parse import types
from opscan.cpp.parse.types import BRACES, C_ARRAY, Type


def is_braced(value: Value) -> bool:
    return isinstance(value, Items) and value.type is BRACES


def listed(arguments: Sequence[Cell]) -> list[Cell] | None:
    """The elements, if the arguments are a list in braces or a pair of iterators."""
    match [each.value for each in arguments]:
        case [Items() as braced] if braced.type is BRACES:
            return braced.cells
        case [Pointer() as first, Pointer() as last] if first.cells is last.cells:
            return first.cells[first.index : last.index]
    return None


def starts_with_count(m: Machine, container: Type, cells: list[Cell]) -> bool:
    """Whether the braces hold a length, as in `std::vector<std::string>{2}`, since a number is no element."""
    element, of = resolve(m, container.argument(0))
    takes_no_number = (
        of is not None or element.path[0] == "ge" or element.name in types.STRINGS | types.CONTAINERS | sdk.CLASSES
    )
    is_sized = container.name in ("vector", "list", "deque") and len(cells) in (1, 2)
    return is_sized and isinstance(cells[0].value, int) and (takes_no_number or element.pointer)


def is_whole_list(m: Machine, container: Type, only: Items) -> bool:
    """Whether the one thing in braces is the list itself, as in `{{"a", "b"}}` for an array, and not an element."""
    element, of = resolve(m, container.argument(0))
    if only.type is not BRACES:
        return only.type.name == container.name and element.name != container.name
    is_composite = of is not None or element.name in types.CONTAINERS
    return container.name == "array" and (not is_composite or all(is_braced(each.value) for each in only.cells))


def omits_braces(m: Machine, element: Type, sources: Sequence[Cell]) -> bool:
    row, of = resolve(m, element)
    is_text = row.name == C_ARRAY and row.argument(0).name == "char" and not row.argument(0).pointer
    is_aggregate = not m.program.members(of, of.name) if of else row.name in (C_ARRAY, "array") and not is_text
    return is_aggregate and not row.pointer and not all(isinstance(each.value, Items | Record) for each in sources)


def key_of(entry: Cell, container: Type) -> Value:
    value = entry.value
    return value.cells[0].value if container.name in types.MAPS and isinstance(value, Items) and value.cells else value


def keyed(items: Items) -> Value:
    """A set or map: each key once, and in order where opscan knows the order."""
    entries: dict[Value, Cell] = {}
    for each in items.cells:
        key = key_of(each, items.type)
        if isinstance(key, CString) or not isinstance(key, str | int | Arch):
            return key if isinstance(key, Unknown) else Unknown("opscan cannot compare the keys of the set or map")
        entries.setdefault(key, each)
    order = sorted(entries, key=lambda key: (key, "") if isinstance(key, int) else (0, str(key)))
    return Items([entries[key] for key in order], items.type)
