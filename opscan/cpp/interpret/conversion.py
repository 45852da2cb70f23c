"""Initialisation: how a value becomes a variable, parameter, element or result of some type."""

from collections.abc import Sequence

from tree_sitter import Node

from opscan.cpp.interpret.arithmetic import Unsigned
from opscan.cpp.interpret.containers import is_braced, is_whole_list, keyed, listed, omits_braces, starts_with_count
from opscan.cpp.interpret.copying import copy
from opscan.cpp.interpret.escapes import hand_over
from opscan.cpp.interpret.lookup import lineage, resolve
from opscan.cpp.interpret.machine import Machine
from opscan.cpp.interpret.values import (
    CORE,
    DESCRIPTION,
    Arch,
    Cell,
    Closure,
    CString,
    Items,
    Overloads,
    Pointer,
    Record,
    Unknown,
    Value,
)
from opscan.cpp.opdef import sdk
from opscan.cpp.opdef.registering import config_made
from opscan.cpp.parse import syntax, types
from opscan.cpp.parse.program import Class
from opscan.cpp.parse.syntax import Declarator, excerpt
from opscan.cpp.parse.types import BRACES, C_ARRAY, Type
from opscan.cpp.preprocess.conditions import Open

_LONGEST_PADDING = 1024
_HARMLESS = sdk.CLASSES | {"auto", "function"}


def initialise(m: Machine, declarator: Declarator, at: Node, zeroed: bool = False) -> Cell:
    """The variable that a declarator makes. `zeroed` says that its storage is static."""
    declared, initial = declarator.type, declarator.value
    if initial is None:
        resolved, of = resolve(m, declared)
        has_constructor = of is not None or resolved.name in types.STRINGS | types.CONTAINERS | sdk.CLASSES
        is_set = zeroed or (has_constructor and not resolved.pointer and resolved.name != C_ARRAY)
        cell = Cell(make(m, declared, [], at) if is_set else Unknown("it is not initialised"), resolved, resolved.const)
    elif initial.type == "argument_list":
        cell = initialise_from(m, declared, [m.evaluate(each) for each in initial.named_children], at)
    else:
        cell = bind(m, declared, m.evaluate(initial), at)
    if declarator.size is not None and isinstance(cell.value, Items):
        size = m.evaluate(declarator.size).value
        cell.value = _padded(m, cell.value, size if isinstance(size, int) else None, at)
    return cell


def initialise_from(m: Machine, declared: Type, arguments: Sequence[Cell], at: Node) -> Cell:
    """A variable initialised with arguments in round brackets."""
    resolved, _ = resolve(m, declared)
    if resolved.reference and len(arguments) == 1:
        return bind(m, declared, arguments[0], at)
    return _frozen(Cell(make(m, declared, arguments, at), resolved), resolved.const)


def bind(m: Machine, declared: Type, source: Cell, at: Node) -> Cell:
    """A variable initialised from one value: the very cell for a reference, else a converted copy."""
    resolved, of = resolve(m, declared)
    value = source.value
    if resolved.name == "decltype":  # a reference or a copy
        m.lose(source, f"opscan does not follow the `decltype` on {m.where(at)}")
        return source
    if resolved.reference:
        if is_braced(value) and isinstance(value, Items) and len(value.cells) == 1 and not resolved.const:
            return value.cells[0]
        needs_temporary = (
            is_braced(value)
            or (isinstance(value, CString) and resolved.name in types.STRINGS)
            or (isinstance(value, int) and resolved.const and resolved.name not in ("auto", source.type.name))
            or (of is not None and not resolved.pointer and isinstance(value, str | int | Arch))
            or (isinstance(value, Record) and not (_is_a(m, value, of) if of else resolved.name in _HARMLESS))
        )
        if not needs_temporary:
            return source
    is_deduced = resolved.name == "auto" and (source.type.name == "string_view" or isinstance(value, int))
    kept = source.type if is_deduced else resolved
    return _frozen(Cell(convert(m, declared, source, at), kept), resolved.const)


def _is_a(m: Machine, record: Record, of: Class) -> bool:
    return record.of is not None and of in lineage(m, record.of)


def _frozen(cell: Cell, const: bool) -> Cell:
    if const:
        cell.const = True
        if isinstance(cell.value, Items):
            for each in cell.value.cells:
                _frozen(each, const)
    return cell


def make(m: Machine, declared: Type, arguments: Sequence[Cell], at: Node) -> Value:
    """The value of `Type(arguments)`."""
    resolved, of = resolve(m, declared)
    only = arguments[0].value if len(arguments) == 1 else None
    if of is not None and not resolved.pointer and not (isinstance(only, Record) and only.of is of):
        return m.construct(of, resolved, arguments, at)
    if resolved.name == sdk.CONFIG_CLASS:
        config_made(m, arguments, at)
        return DESCRIPTION
    if not arguments:
        return _empty(m, resolved, at)
    if resolved.name in types.TUPLES:
        return _container(m, resolved, arguments, at)
    if resolved.name in types.CONTAINERS and len(arguments) == 2 and (given := listed(arguments)) is not None:
        return _container(m, resolved, given, at)
    if len(arguments) == 1 and (resolved.name not in types.CONTAINERS or isinstance(only, Items | Unknown)):
        return convert(m, declared, arguments[0], at)
    if resolved.name not in types.STRINGS | types.CONTAINERS:
        hand_over(m, arguments, at)
    return Unknown(f"opscan does not follow {excerpt(at)}")


def _empty(m: Machine, resolved: Type, at: Node) -> Value:
    if resolved.pointer:
        return None
    if resolved.name in types.STRINGS:
        return ""
    if resolved.name in types.CONTAINERS:
        return _container(m, resolved, [], at)
    if resolved.name == "bool" or resolved.name in types.INTEGER_RANGES:
        return 0
    return Unknown(f"opscan does not know the type {resolved.name}")


def convert(m: Machine, declared: Type, source: Cell, at: Node) -> Value:
    resolved, of = resolve(m, declared)
    value, name = source.value, resolved.name
    if isinstance(value, Items) and value.type is BRACES:
        return _from_braces(m, resolved, value.cells, at)
    if isinstance(value, Items) and value.type.name == C_ARRAY and name != C_ARRAY:
        return Pointer(value.cells)
    is_buffer = isinstance(value, str) and source.type.name == C_ARRAY and not source.const
    if is_buffer and (resolved.pointer or name == "auto") and not (resolved.to_const and at.type == "call_expression"):
        m.lose(source, f"{excerpt(at)} keeps a pointer to its characters")
        return source.value
    if resolved.pointer:
        return None if value == 0 else value
    if of is not None:
        if not isinstance(value, Record) or not _is_a(m, value, of):
            return m.construct(of, resolved, [source], at)
        if isinstance(part := copy(m, value), Record):
            part.of = part.stage = of  # the copy of a base class's part is of that class
        return part
    if name in types.STRINGS or (name == C_ARRAY and isinstance(value, str)):
        if name == "string_view" and not isinstance(value, CString) and not source.const:
            m.lose(source, f"{excerpt(at)} keeps a view of it")
            value = source.value if source.type.name == "string" and at.type != "call_expression" else value
        if isinstance(value, str):
            return value if name == C_ARRAY else str(value)
        return value if isinstance(value, Open | Unknown) else Unknown(f"{excerpt(at)} makes a string of another type")
    if name == "bool":
        return m.truth(value)
    if name in types.FLOATS:
        return Unknown("it is not a whole number")
    if name in types.INTEGER_RANGES and isinstance(value, int | Arch):
        if isinstance(value, Arch) or int(value) not in types.INTEGER_RANGES[name]:
            return Unknown(f"opscan does not know its value as {name}")
        return Unsigned(value) if name in ("unsigned", "size_t", "uint32_t", "uint64_t") else int(value)
    if name in types.CONTAINERS and isinstance(value, Items):
        return _container(m, resolved if resolved.arguments else value.type, value.cells, at)
    if resolved.arguments and name not in types.CONTAINERS and not isinstance(value, Closure | Overloads):
        hand_over(m, [source], at)
        return Unknown(f"opscan does not know the type {name}")
    # The type may be an enum, but also a class whose constructor opscan cannot see.
    if name not in _HARMLESS and (value is CORE or isinstance(value, Pointer | Record | Closure | Overloads)):
        hand_over(m, [source], at)
    return copy(m, value)


def _from_braces(m: Machine, resolved: Type, cells: list[Cell], at: Node) -> Value:
    _, of = resolve(m, resolved)
    if resolved.name in types.CONTAINERS and not resolved.pointer:
        only = cells[0].value if len(cells) == 1 else None
        if isinstance(only, Items) and is_whole_list(m, resolved, only):
            cells = only.cells
        if starts_with_count(m, resolved, cells):
            return Unknown(f"opscan does not follow {excerpt(at)}")
        return _container(m, resolved, cells, at)
    if resolved.name == "auto":
        is_direct = len(cells) == 1 and at.type != "for_range_loop" and b"=" not in (at.text or b"")
        return copy(m, cells[0].value) if is_direct else _container(m, Type(("initializer_list",)), cells, at)
    if of is not None and not resolved.pointer and not (len(cells) == 1 and isinstance(cells[0].value, Record)):
        return m.construct(of, resolved, cells, at)
    return make(m, resolved, cells, at)


def _container(m: Machine, container: Type, sources: Sequence[Cell], at: Node) -> Value:
    m.steps.spend(len(sources))
    name = container.name
    if name in types.TUPLES:
        if not sources:
            return Unknown("opscan does not follow an empty pair or tuple")
        return Items([bind(m, container.argument(index), each, at) for index, each in enumerate(sources)], container)
    element = Type(("pair",), container.arguments[:2]) if name in types.MAPS else container.argument(0)
    if name in types.SETS | types.MAPS and len(container.arguments) > 1 + (name in types.MAPS):
        return Unknown("opscan does not follow a set or map with a comparison of its own")
    if omits_braces(m, element, sources):
        hand_over(m, sources, at)
        return Unknown("opscan does not follow a table whose rows have no braces")
    items = Items([bind(m, element, each, at) for each in sources], container)
    if name == "array" and container.arguments[1:]:
        size = container.argument(1).name
        return _padded(m, items, int(size) if size.isdigit() else _constant(m, container.argument(1)), at)
    return keyed(items) if name in types.SETS | types.MAPS else items


def _constant(m: Machine, name: Type) -> int | None:
    """The value of a template argument that reads as a type, but names a constant."""
    given = syntax.parse_arguments(f"({'::'.join(name.path)})")
    value = m.evaluate(given.named_children[0]).value if given else None
    return value if isinstance(value, int) else None


def _padded(m: Machine, items: Items, size: int | None, at: Node) -> Value:
    if size is None or not 0 <= size - len(items.cells) <= _LONGEST_PADDING:
        return Unknown("opscan does not know the length of the array")
    element = items.type.argument(0)
    items.cells += [Cell(make(m, element, [], at), element) for _ in range(size - len(items.cells))]
    return items
