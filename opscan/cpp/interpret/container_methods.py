"""The methods of the standard containers.

Each function returns None for a call that it does not know.
"""

from collections.abc import Sequence

from tree_sitter import Node

from opscan.cpp.interpret import containers
from opscan.cpp.interpret.host import Call
from opscan.cpp.interpret.initialisation import bind, bind_all, initialise_from, make, padded
from opscan.cpp.interpret.machine import Machine
from opscan.cpp.interpret.values import Cell, Constant, Items, Pointer, Unknown, Value
from opscan.cpp.parse import types
from opscan.cpp.parse.syntax import excerpt
from opscan.cpp.parse.types import BRACES, Type
from opscan.cpp.preprocess.integers import Unsigned

_CELLS_PER_STEP = 16  # Moving cells to another list is much cheaper than evaluating them.


def call_method(machine: Machine, receiver: Cell, items: Items, call: Call) -> Cell | None:
    if result := _read(items, call):
        return result
    if items.type.name in containers.KEYED:
        return _call_keyed_method(machine, receiver, items, call)
    if items.type.name in containers.RESIZABLE:
        return _change_sequence(machine, receiver, items, call)
    return None


def _read(items: Items, call: Call) -> Cell | None:
    cells = items.cells
    match call.name, call.values:
        case "size", []:
            return Cell(Unsigned(len(cells)))
        case "empty", []:
            return Cell(not cells)
        case (("begin" | "cbegin" | "data"), []) if items.type.name not in types.UNORDERED:
            return Cell(Pointer(cells))
        case (("end" | "cend"), []):
            return Cell(Pointer(cells, len(cells)))
        case "front", []:
            return Pointer(cells).target()
        case "back", []:
            return Pointer(cells, len(cells) - 1).target()
        case (("reserve" | "shrink_to_fit"), _):
            return _no_result(call)
    return None


def _call_keyed_method(machine: Machine, receiver: Cell, items: Items, call: Call) -> Cell | None:
    is_map = items.type.name in types.MAPS
    match call.name, call.values:
        case "find", [str() | int() | Constant() as key]:
            return Cell(Pointer(items.cells, position(items, key)))
        case (("count" | "contains"), [str() | int() | Constant() as key]):
            return Cell(position(items, key) < len(items.cells))
        case (("insert" | "emplace"), [str() | int() | Constant()]) if not is_map:
            _add_entry(machine, receiver, items, call.arguments[0], call.node)
        case "insert", [Items() as pair] if is_map and _is_one_entry(pair):
            _add_entry(machine, receiver, items, call.arguments[0], call.node)
        case "emplace", [_, _] if is_map:
            _add_entry(
                machine, receiver, items, Cell(Items(list(call.arguments), BRACES)), call.node
            )
        case _:
            return None
    return _no_result(call)


def _is_one_entry(pair: Items) -> bool:
    return len(pair.cells) == 2 and isinstance(pair.cells[0].value, str | int | Constant)


def add_missing_key(machine: Machine, receiver: Cell, key: Cell, at: Node) -> None:
    """`map[key]` adds the key if the map lacks it."""
    items = receiver.value
    if not isinstance(items, Items) or items.type.name not in types.MAPS:
        return
    is_known = isinstance(key.value, str | int | Constant)
    if is_known and position(items, key.value) == len(items.cells):
        default = Cell(make(machine, items.type.argument(1), [], at))
        _add_entry(machine, receiver, items, Cell(Items([key, default], BRACES)), at)


def _add_entry(machine: Machine, receiver: Cell, items: Items, source: Cell, at: Node) -> None:
    machine.steps.spend(len(items.cells))
    entry = bind(machine, containers.element_type(items.type), source, at)
    result = containers.sorted_by_key(Items([*items.cells, entry], items.type))
    if not isinstance(result, Items):
        machine.invalidate(Cell(items), f"{machine.quote(at)} may change it")
    machine.assign(receiver, result, at)


def position(items: Items, key: Value) -> int:
    """The index of a key in a set or map, or the index of the end."""
    for index, entry in enumerate(items.cells):
        if containers.key_of(entry, items.type) == key:
            return index
    return len(items.cells)


def _change_sequence(machine: Machine, receiver: Cell, items: Items, call: Call) -> Cell | None:
    element = items.type.argument(0)
    at = call.node
    if call.name == "push_back" or (call.name == "emplace_back" and len(call.arguments) == 1):
        return _append(machine, receiver, items, bind(machine, element, call.arguments[0], at), at)
    if call.name == "emplace_back":
        return _append(
            machine, receiver, items, initialise_from(machine, element, call.arguments, at), at
        )
    cells = _changed_cells(machine, items, call)
    if cells is None:
        return None
    machine.steps.spend(len(cells) // _CELLS_PER_STEP)
    machine.assign(receiver, Items(cells, items.type), at)
    return _no_result(call)


def _append(machine: Machine, receiver: Cell, items: Items, added: Cell, at: Node) -> Cell:
    # In place, since a loop that builds a list would otherwise be quadratic.
    items.cells.append(added)
    machine.assign(receiver, Items(items.cells, items.type), at)
    return added


def _changed_cells(machine: Machine, items: Items, call: Call) -> list[Cell] | None:
    """The elements of a sequence after the call."""
    cells = items.cells
    match call.name, call.values:
        case "clear", []:
            return []
        case "pop_back", [] if cells:
            return cells[:-1]
        case "assign", _:
            return _new_elements(machine, items.type, call.arguments, call.node)
        case "insert", [Pointer() as place, *_] if place.cells is cells:
            inserted = _new_elements(machine, items.type, call.arguments[1:], call.node)
            if inserted is not None:
                return [*cells[: place.index], *inserted, *cells[place.index :]]
        case "resize", [int(size), *_] if 0 <= size <= len(cells):
            return cells[:size]
        case "resize", [int(size)]:
            resized = padded(machine, Items(list(cells), items.type), size, call.node)
            return resized.cells if isinstance(resized, Items) else None
        case "resize", [int(size), _]:
            added = _new_elements(
                machine, items.type, [Cell(size - len(cells)), call.arguments[1]], call.node
            )
            if added is not None:
                return cells + added
    return None


def _new_elements(
    machine: Machine, container: Type, arguments: Sequence[Cell], at: Node
) -> list[Cell] | None:
    """The elements that `(value)`, `(count, value)`, `(first, last)` or `({...})` stand for."""
    element = container.argument(0)
    sources = containers.listed_elements(arguments)
    if sources is not None:
        is_one_row = len(arguments) == 1 and containers.is_composite(machine, element)
        if is_one_row and not all(isinstance(source.value, Items) for source in sources):
            return None  # The braces may hold the parts of one element.
        machine.steps.spend(len(sources))
        return bind_all(machine, element, sources, at)
    if len(arguments) == 1:
        return [bind(machine, element, arguments[0], at)]
    if len(arguments) == 2 and isinstance(arguments[0].value, int):
        repeated = make(machine, container, arguments, at)
        return repeated.cells if isinstance(repeated, Items) else None
    return None


def _no_result(call: Call) -> Cell:
    return Cell(Unknown(f"opscan does not follow the result of {excerpt(call.node)}"))
