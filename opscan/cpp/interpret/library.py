"""The parts of the standard library that definitions use to spell, list and compare SoCs."""

from collections.abc import Sequence

from tree_sitter import Node

from opscan.cpp.interpret import arithmetic
from opscan.cpp.interpret.arithmetic import NOT_FOUND, Unsigned
from opscan.cpp.interpret.containers import key_of, keyed, listed
from opscan.cpp.interpret.conversion import bind, initialise_from
from opscan.cpp.interpret.copying import copy
from opscan.cpp.interpret.machine import Machine
from opscan.cpp.interpret.values import Arch, Cell, CString, Items, Pointer, Unknown, Value
from opscan.cpp.parse import types
from opscan.cpp.parse.syntax import excerpt
from opscan.cpp.parse.types import Type
from opscan.cpp.preprocess.conditions import Open

# They change neither their arguments nor the object, so not following them loses only their result.
READING_METHODS = frozenset(
    {"at", "c_str", "cbegin", "cend", "compare", "contains", "count", "empty", "ends_with", "find", "length"}
    | {"rfind", "size", "starts_with", "substr"}
)
READING_FUNCTIONS = frozenset(
    {"assert", "atoi", "fprintf", "getenv", "max", "min", "printf", "puts", "stoi", "strcasecmp", "strchr", "strcmp"}
    | {"strlen", "strncmp", "strstr", "to_string"}
)
_FREE_FORMS = frozenset({"begin", "end", "cbegin", "cend", "size", "empty"})


def call_function(m: Machine, name: str, arguments: Sequence[Cell], at: Node) -> Cell | None:
    """The result, or None if opscan does not know the function."""
    values = [each.value for each in arguments]
    match name, values:
        case "strcmp", [str(left), str(right)]:
            return Cell(arithmetic.compare(left, right))
        case "strncmp", [str(left), str(right), int(count)]:
            return Cell(arithmetic.compare(left[:count], right[:count]))
        case "strstr", [str(content), str(part)]:
            return Cell(CString(content[content.index(part) :]) if part in content else None)
        case (("find" | "count"), [Pointer() as first, Pointer() as last, wanted]) if first.cells is last.cells:
            return _search(m, name, first, last, wanted)
        case "strlen", [str(content)]:
            return Cell(Unsigned(len(content)))
        case "to_string", [int(whole)]:
            return Cell(str(int(whole)))
        case (("move" | "forward" | "as_const"), [value]) if name != "move" or not isinstance(value, Items | str):
            return arguments[0]
        case "move", [value]:
            moved = Cell(copy(m, value))
            if not arguments[0].const and not isinstance(value, CString):
                m.assign(arguments[0], Unknown("it has been moved from"), at)
            return moved
        case (("make_pair" | "make_tuple"), _):
            return Cell(Items([Cell(copy(m, each)) for each in values], Type(("tuple",))))
        case _, [Items()] if name in _FREE_FORMS:
            return call_method(m, arguments[0], name, [], at)
    if name not in READING_FUNCTIONS:
        return None
    spelled = [arithmetic.spell(each) for each in values]
    if any(isinstance(each, Open) for each in values) and all(spelled):
        return Cell(Open.of(f"{name}({', '.join(map(str, spelled))})"))
    return Cell(Unknown(f"{excerpt(at)} is known only at run time"))


def _search(m: Machine, name: str, first: Pointer, last: Pointer, wanted: Value) -> Cell | None:
    """std::find or std::count."""
    equal = [arithmetic.binary("==", each.value, wanted) for each in first.cells[first.index : last.index]]
    m.steps.spend(len(equal))
    if not all(isinstance(each, bool) for each in equal):
        return None
    if name == "count":
        return Cell(equal.count(True))
    return Cell(Pointer(first.cells, first.index + (equal.index(True) if True in equal else len(equal))))


def call_method(m: Machine, receiver: Cell, name: str, arguments: Sequence[Cell], at: Node) -> Cell | None:
    """The result of a string's or container's method, or None if opscan does not know it."""
    value = receiver.value
    if isinstance(value, str):
        return _string_method(m, receiver, value, name, [each.value for each in arguments], at)
    if isinstance(value, Items):
        return _container_method(m, receiver, value, name, arguments, at)
    return None


def _string_method(m: Machine, cell: Cell, content: str, name: str, values: list[Value], at: Node) -> Cell | None:
    match name, values:
        case (("c_str" | "GetString"), []):
            return Cell(CString(content))
        case "data", []:
            if cell.type.name != "string_view":
                m.lose(cell, f"{excerpt(at)} on {m.where(at)} may change it")
            return Cell(CString(content))
        case "find", [str(part)] if content.isascii():
            return Cell(Unsigned(content.find(part)) if part in content else NOT_FOUND)
        case "rfind", [str(part), 0]:
            return Cell(Unsigned(0) if content.startswith(part) else NOT_FOUND)
        case (("starts_with" | "ends_with"), [str(part)]):
            return Cell(content.startswith(part) if name == "starts_with" else content.endswith(part))
        case (("size" | "length"), []):
            return Cell(Unsigned(len(content)))
        case "empty", []:
            return Cell(not content)
        case "compare", [str(other)]:
            return Cell(arithmetic.compare(content, other))
        case "substr", [int(start)] if 0 <= start <= len(content):
            return Cell(content[start:])
        case "substr", [int(start), int(count)] if 0 <= start <= len(content) and count >= 0:
            return Cell(content[start : start + count])
        case "append", [str(more)]:
            m.assign(cell, arithmetic.binary("+", content, more), at)
            return cell
    return None


def _container_method(
    m: Machine, cell: Cell, items: Items, name: str, arguments: Sequence[Cell], at: Node
) -> Cell | None:
    cells, is_keyed = items.cells, items.type.name in types.SETS | types.MAPS
    match name, [each.value for each in arguments]:
        case "size", []:
            return Cell(Unsigned(len(cells)))
        case "empty", []:
            return Cell(not cells)
        case (("begin" | "cbegin" | "data"), []) if items.type.name not in types.UNORDERED:
            return Cell(Pointer(cells))
        case (("end" | "cend"), []):
            return Cell(Pointer(cells, len(cells)))
        case (("front" | "back"), []):
            return Pointer(cells, 0 if name == "front" else len(cells) - 1).target()
        case "at", [key]:
            return element(m, cell, key, at)
        case (("find" | "count" | "contains"), [str() | int() | Arch() as key]) if is_keyed:
            index = _position(items, key)
            return Cell(Pointer(cells, index) if name == "find" else index < len(cells))
        case (("insert" | "emplace"), [str() | int() | Arch()]) if items.type.name in types.SETS:
            m.steps.spend(len(cells))
            m.assign(cell, keyed(Items([*cells, bind(m, items.type.argument(0), arguments[0], at)], items.type)), at)
            return Cell(Unknown(f"opscan does not follow the result of {excerpt(at)}"))
        case "insert", [Pointer() as place, *_] if place.cells is cells and not is_keyed:
            if (given := listed(arguments[1:])) is not None:
                new = [bind(m, items.type.argument(0), each, at) for each in given]
                m.steps.spend(len(new) + len(cells) // 16)
                m.assign(cell, Items([*cells[: place.index], *new, *cells[place.index :]], items.type), at)
                return Cell(Unknown(f"opscan does not follow the result of {excerpt(at)}"))
        case ("push_back", [_]) | ("emplace_back", [_, *_]) if not is_keyed:
            kind = items.type.argument(0)
            added = bind(m, kind, arguments[0], at) if len(arguments) == 1 else initialise_from(m, kind, arguments, at)
            m.steps.spend(len(cells) // 16)
            m.assign(cell, Items([*cells, added], items.type), at)
            return added
    return None


def _position(items: Items, key: Value) -> int:
    keys = [key_of(each, items.type) for each in items.cells]
    return keys.index(key) if key in keys else len(keys)


def element(m: Machine, container: Cell, key: Value, at: Node) -> Cell:
    """`container[key]`. If opscan cannot tell which element that is, it may be any of them."""
    value = container.value
    if isinstance(value, Items) and value.type.name in types.MAPS:
        entry = Pointer(value.cells, _position(value, key)).target().value
        if isinstance(entry, Items):
            return entry.cells[-1]
    elif isinstance(value, Items | Pointer) and isinstance(key, int):
        return Pointer(value.cells, key + (value.index if isinstance(value, Pointer) else 0)).target()
    is_literal = isinstance(value, CString) and container.type.name != types.C_ARRAY
    if (
        (is_literal or container.const)
        and isinstance(value, str)
        and value.isascii()
        and isinstance(key, int)
        and 0 <= key <= len(value)
    ):
        return Cell(ord(f"{value}\0"[key]), Type(("char",)))
    if not is_literal:
        m.lose(container, f"{excerpt(at)} on {m.where(at)} may change it")
    return Cell(value if isinstance(value, Unknown) else Unknown(f"opscan cannot tell which element {excerpt(at)} is"))
