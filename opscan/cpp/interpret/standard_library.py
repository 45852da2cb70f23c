"""The parts of the standard library that definitions use to spell, list and compare things.

Each function here returns None for a call that it does not know.
"""

from tree_sitter import Node

from opscan.cpp.interpret import container_methods, operators
from opscan.cpp.interpret.copying import copy
from opscan.cpp.interpret.host import Call
from opscan.cpp.interpret.initialisation import convert
from opscan.cpp.interpret.machine import Machine
from opscan.cpp.interpret.standard_constants import NOT_FOUND
from opscan.cpp.interpret.values import (
    BorrowedString,
    Cell,
    CString,
    Items,
    Pointer,
    Unknown,
    Value,
    unknown_from,
)
from opscan.cpp.parse import types
from opscan.cpp.parse.syntax import excerpt
from opscan.cpp.parse.types import Type
from opscan.cpp.preprocess.conditions import Open
from opscan.cpp.preprocess.integers import Unsigned
from opscan.cpp.text.literals import words

# These change neither their arguments nor their object.
# If one is not followed, only its result is lost.
READING_METHODS = words("""
    at c_str cbegin cend compare contains count empty ends_with find length rfind size starts_with
    substr
""")
_READING_FUNCTIONS = words("""
    assert atoi fprintf getenv max min printf puts stoi strcasecmp strchr strcmp strlen strncmp
    strstr to_string
""")
# `std::begin(list)` means `list.begin()`, and so on.
_METHODS_AS_FUNCTIONS = frozenset({"begin", "end", "cbegin", "cend", "size", "empty"})


def call_function(machine: Machine, call: Call) -> Cell | None:
    match call.name, call.values:
        case (("strchr" | "strstr"), [_, _]) if call.arguments[0].is_buffer:
            return None  # The characters can be changed through the result.
        case "strcmp", [str(left), str(right)]:
            return Cell(operators.compare(left, right))
        case "strncmp", [str(left), str(right), int(count)]:
            return Cell(operators.compare(left[:count], right[:count]))
        case "strstr", [str(content), str(part)]:
            if part in content:
                return Cell(CString(content[content.index(part) :]))
            return Cell(None)
        case "strlen", [str(content)]:
            return Cell(Unsigned(len(content)))
        case "to_string", [int(number)]:
            return Cell(str(int(number)))
        case (("find" | "count"), [Pointer() as first, Pointer() as last, wanted]) if (
            first.cells is last.cells
        ):
            return _search(machine, call.name, first, last, wanted)
        case "max", [int(left), int(right)]:
            return Cell(max(left, right))
        case "min", [int(left), int(right)]:
            return Cell(min(left, right))
        case "fill", [Pointer() as first, Pointer() as last, _] if first.cells is last.cells:
            return _fill(machine, first, last.index - first.index, call)
        case "fill_n", [Pointer() as first, int(count), _]:
            return _fill(machine, first, count, call)
        case "move", [Items() | str()]:
            return _move(machine, call.arguments[0], call.node)
        case (("move" | "forward" | "as_const"), [_]):
            return call.arguments[0]
        case (("make_pair" | "make_tuple"), values):
            return Cell(Items([Cell(copy(machine, value)) for value in values], Type(("tuple",))))
        case name, [Items()] if name in _METHODS_AS_FUNCTIONS:
            return call_method(machine, call.arguments[0], call._replace(arguments=[]))
        case name, _ if name in _READING_FUNCTIONS:
            return Cell(_result_at_run_time(call))
    return None


def _search(
    machine: Machine, name: str, first: Pointer, last: Pointer, wanted: Value
) -> Cell | None:
    """Runs `std::find` or `std::count`."""
    cells = first.cells[first.index : last.index]
    machine.steps.spend(len(cells))
    matches = [operators.binary("==", cell.value, wanted) for cell in cells]
    if not all(isinstance(match, bool) for match in matches):
        return None
    if name == "count":
        return Cell(matches.count(True))
    offset = matches.index(True) if True in matches else len(matches)
    return Cell(Pointer(first.cells, first.index + offset))


def _fill(machine: Machine, first: Pointer, count: int, call: Call) -> Cell | None:
    """Runs `std::fill` or `std::fill_n`, for values that have no parts."""
    source = call.arguments[2]
    targets = first.cells[first.index : first.index + count]
    if first.index < 0 or len(targets) != count or not isinstance(source.value, int | str):
        return None
    if any(target.holds_object or isinstance(target.value, Items) for target in targets):
        return None
    machine.steps.spend(count)
    for target in targets:
        machine.assign(target, convert(machine, target.type, source, call.node), call.node)
    return Cell(Pointer(first.cells, first.index + count))


def _move(machine: Machine, source: Cell, at: Node) -> Cell:
    moved = Cell(copy(machine, source.value))
    if not source.const and not isinstance(source.value, CString):
        machine.assign(source, Unknown("it has been moved from"), at)
    return moved


def _result_at_run_time(call: Call) -> Value:
    """The result is open if it depends only on the build's macros, and otherwise unknown."""
    spelled = [operators.spell(value) or "" for value in call.values]
    if all(spelled) and any(isinstance(value, Open) for value in call.values):
        return Open.of(f"{call.name}({', '.join(spelled)})")
    return Unknown(f"{excerpt(call.node)} is known only at run time")


def call_method(machine: Machine, receiver: Cell, call: Call) -> Cell | None:
    value = receiver.value
    if isinstance(value, str):
        return _string_method(machine, receiver, value, call)
    if isinstance(value, Items):
        if call.name == "at" and len(call.arguments) == 1:
            return element(machine, receiver, call.values[0], call.node)
        return container_methods.call_method(machine, receiver, value, call)
    return None


def _string_method(machine: Machine, receiver: Cell, content: str, call: Call) -> Cell | None:
    match call.name, call.values:
        case "c_str", []:
            return Cell(BorrowedString(receiver))
        case "data", []:
            if receiver.type.name != "string_view":
                machine.invalidate(receiver, f"{machine.quote(call.node)} may change it")
            return Cell(CString(content))
        case "find", [str(part)] if content.isascii():
            return Cell(Unsigned(content.find(part)) if part in content else NOT_FOUND)
        case "rfind", [str(part), 0]:
            return Cell(Unsigned(0) if content.startswith(part) else NOT_FOUND)
        case "starts_with", [str(part)]:
            return Cell(content.startswith(part))
        case "ends_with", [str(part)]:
            return Cell(content.endswith(part))
        case (("size" | "length"), []):
            return Cell(Unsigned(len(content)))
        case "empty", []:
            return Cell(not content)
        case "compare", [str(other)]:
            return Cell(operators.compare(content, other))
        case "substr", [int(start)] if 0 <= start <= len(content):
            return Cell(content[start:])
        case "substr", [int(start), int(count)] if 0 <= start <= len(content) and count >= 0:
            return Cell(content[start : start + count])
        case "append", [str(more)]:
            machine.assign(receiver, operators.binary("+", content, more), call.node)
            return receiver
    return None


def element(machine: Machine, container: Cell, key: Value, at: Node) -> Cell:
    """Evaluates `container[key]`.

    If opscan cannot tell which element that is, any of them may change.
    """
    value = container.value
    if isinstance(value, Items) and value.type.name in types.MAPS:
        entry = Pointer(value.cells, container_methods.position(value, key)).target().value
        if isinstance(entry, Items):
            return entry.cells[-1]
    elif isinstance(value, Items) and isinstance(key, int):
        return Pointer(value.cells, key).target()
    elif isinstance(value, Pointer) and isinstance(key, int):
        return Pointer(value.cells, value.index + key).target()
    is_literal = isinstance(value, CString) and container.type.name != types.C_ARRAY
    is_fixed_text = is_literal or container.const
    if is_fixed_text and (character := _character(value, key)):
        return character
    if not is_literal:
        machine.invalidate(container, f"{machine.quote(at)} may change it")
    return Cell(unknown_from(value, f"opscan cannot tell which element {excerpt(at)} is"))


def _character(content: Value, index: Value) -> Cell | None:
    if not isinstance(content, str) or not isinstance(index, int):
        return None
    terminated = content + "\0"
    if content.isascii() and 0 <= index < len(terminated):
        return Cell(ord(terminated[index]), Type(("char",)))
    return None
