"""What braces and arguments mean for a container, and the keys of sets and maps."""

from collections.abc import Sequence

from opscan.cpp.interpret.machine import Machine
from opscan.cpp.interpret.type_lookup import resolve
from opscan.cpp.interpret.values import (
    Cell,
    Constant,
    CString,
    EnumValue,
    Items,
    Pointer,
    Record,
    Value,
    decayed,
    is_braced,
    unknown_from,
)
from opscan.cpp.parse import types
from opscan.cpp.parse.types import C_ARRAY, Type

KEYED = types.SETS | types.MAPS
RESIZABLE = frozenset({"vector", "list", "deque"})


def listed_elements(arguments: Sequence[Cell]) -> list[Cell] | None:
    """The elements, if the arguments are a list in braces or a pair of iterators."""
    match [decayed(argument.value) for argument in arguments]:
        case [Items() as items] if items.is_braced:
            return items.cells
        case [Pointer() as first, Pointer() as last] if first.cells is last.cells:
            return first.cells[first.index : last.index]
    return None


def starts_with_count(machine: Machine, container: Type, cells: list[Cell]) -> bool:
    """Whether braces hold a length, as in `std::vector<std::string>{2}`, where 2 is no element."""
    element, cls = resolve(machine, container.argument(0))
    if container.name not in RESIZABLE or len(cells) not in (1, 2):
        return False
    first = cells[0].value
    if not isinstance(first, int) or isinstance(first, EnumValue):
        return False
    if cls is not None or element.pointer or machine.host.declares(element):
        return True
    return element.name in types.STRINGS | types.CONTAINERS


def is_iterator_pair(machine: Machine, container: Type, cells: list[Cell]) -> bool:
    """Whether braces hold a range, as in `std::vector<std::string>{other.begin(), other.end()}`."""
    element = resolve(machine, element_type(container)).type
    if container.name not in RESIZABLE | KEYED or element.pointer or element.name == "auto":
        return False
    return len(cells) == 2 and all(isinstance(decayed(cell.value), Pointer) for cell in cells)


def is_whole_list(machine: Machine, container: Type, only: Items) -> bool:
    """Whether the one thing in braces is the whole list, as in `{{"a", "b"}}` for an array."""
    element = resolve(machine, element_type(container)).type
    if not only.is_braced:
        return only.type.name == container.name and element.name != container.name
    if container.name == "array":
        return not is_composite(machine, element) or all(
            is_braced(cell.value) for cell in only.cells
        )
    # Several values cannot make one number, so they make a list that is then copied.
    is_number = (
        element.name in types.INTEGER_RANGES or element.name in types.FLOATS | machine.host.enums
    )
    return len(only.cells) > 1 and is_number


def is_composite(machine: Machine, element: Type) -> bool:
    resolved, cls = resolve(machine, element)
    return cls is not None or resolved.name in types.CONTAINERS


def element_type(container: Type) -> Type:
    if container.name in types.MAPS:
        return Type(("pair",), container.arguments[:2])
    return container.argument(0)


def omits_braces(machine: Machine, element: Type, sources: Sequence[Cell]) -> bool:
    """Whether the rows of a table are written without their braces, as in `{"a", 1, "b", 2}`."""
    row, cls = resolve(machine, element)
    if row.pointer:
        return False
    if cls:
        is_aggregate = not machine.program.members(cls, cls.name)
    else:
        is_aggregate = row.name in (C_ARRAY, "array") and not _is_character_array(row)
    return is_aggregate and not all(isinstance(source.value, Items | Record) for source in sources)


def _is_character_array(array: Type) -> bool:
    element = array.argument(0)
    return array.name == C_ARRAY and element.name == "char" and not element.pointer


def key_of(entry: Cell, container: Type) -> Value:
    value = entry.value
    if container.name in types.MAPS and isinstance(value, Items) and value.cells:
        return value.cells[0].value
    return value


def sorted_by_key(items: Items) -> Value:
    """A set or map of these entries: each key once, and in order."""
    entries: dict[str | int | Constant, Cell] = {}
    for entry in items.cells:
        key = key_of(entry, items.type)
        if isinstance(key, CString) or not isinstance(key, str | int | Constant):
            return unknown_from(key, "opscan cannot compare the keys of the set or map")
        entries.setdefault(key, entry)
    return Items([entries[key] for key in sorted(entries, key=_rank)], items.type)


def _rank(key: str | int | Constant) -> tuple[int, str]:
    if isinstance(key, int):
        return key, ""
    return 0, str(key)
