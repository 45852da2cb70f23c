"""How a value becomes a variable, parameter, element or result of some type."""

from collections.abc import Sequence

from tree_sitter import Node

from opscan.cpp.interpret import containers
from opscan.cpp.interpret.copying import copy, copy_record
from opscan.cpp.interpret.machine import Machine
from opscan.cpp.interpret.numbers import INT64, Long, Single
from opscan.cpp.interpret.type_lookup import absolute, lineage, resolve
from opscan.cpp.interpret.unfollowed_code import pass_to_unseen
from opscan.cpp.interpret.values import (
    BorrowedString,
    Cell,
    Closure,
    Constant,
    CString,
    EnumValue,
    HostObject,
    Items,
    Overloads,
    Pointer,
    Record,
    Unknown,
    Value,
    is_braced,
)
from opscan.cpp.parse import syntax, types
from opscan.cpp.parse.program import Class
from opscan.cpp.parse.syntax import Declarator, excerpt
from opscan.cpp.parse.types import C_ARRAY, Type
from opscan.cpp.preprocess.conditions import Open
from opscan.cpp.preprocess.integers import Unsigned

INITIALIZER_LIST = Type(("initializer_list",))
LONGEST_FILL = 16_384  # The most elements that a count may ask for.
_WIDE_RANGES = {"int64_t": INT64, "long": INT64, "uint64_t": range(2**64), "uint32_t": range(2**32)}
_UNSIGNED = frozenset({"unsigned", "size_t", "uint32_t", "uint64_t"})


def initialise(machine: Machine, declarator: Declarator, at: Node, is_static: bool = False) -> Cell:
    """The variable that a declarator makes."""
    declared = declarator.type
    initial = declarator.value
    if initial is None:
        cell = _default_initialise(machine, declared, at, is_static)
    elif initial.type == "argument_list":
        arguments = [machine.evaluate(argument) for argument in initial.named_children]
        cell = initialise_from(machine, declared, arguments, at)
    else:
        cell = bind(machine, declared, machine.evaluate(initial), at)
    if declarator.size is not None and isinstance(cell.value, Items):
        size = machine.evaluate(declarator.size).value
        cell.value = padded(machine, cell.value, size, at)
    return cell


def _default_initialise(machine: Machine, declared: Type, at: Node, is_static: bool) -> Cell:
    resolved, cls = resolve(machine, declared)
    library_classes = types.STRINGS | types.CONTAINERS | machine.host.classes
    is_object = cls is not None or resolved.name in library_classes
    has_constructor = is_object and not resolved.pointer and resolved.name != C_ARRAY
    if is_static or has_constructor:
        return Cell(make(machine, declared, [], at), resolved, resolved.const)
    return Cell(Unknown("it is not initialised"), resolved, resolved.const)


def initialise_from(machine: Machine, declared: Type, arguments: Sequence[Cell], at: Node) -> Cell:
    """A variable that is initialised with arguments in round brackets."""
    resolved = resolve(machine, declared).type
    if resolved.reference and len(arguments) == 1:
        return bind(machine, declared, arguments[0], at)
    cell = Cell(make(machine, declared, arguments, at), resolved)
    if resolved.const:
        _make_const(cell)
    return cell


def bind(machine: Machine, declared: Type, source: Cell, at: Node) -> Cell:
    """A variable that is initialised from one value. It is a copy, unless it is a reference."""
    resolved, cls = resolve(machine, declared)
    value = source.value
    if resolved.name == "decltype":  # It may be a reference or a copy.
        machine.invalidate(source, f"opscan does not follow the `decltype` on {machine.where(at)}")
        return source
    if resolved.reference:
        if (
            isinstance(value, Items)
            and value.is_braced
            and len(value.cells) == 1
            and not resolved.const
        ):
            return value.cells[0]
        if not _needs_temporary(machine, resolved, cls, source):
            return source
    cell = Cell(convert(machine, declared, source, at), resolved)
    if resolved.name == "auto" and (source.type.name == "string_view" or isinstance(value, int)):
        cell.type = source.type
    if resolved.const:
        _make_const(cell)
    return cell


def _needs_temporary(machine: Machine, reference: Type, cls: Class | None, source: Cell) -> bool:
    """Whether a reference is bound to a converted copy, and not to the source itself."""
    value = source.value
    if isinstance(value, Record):
        if cls:
            return not _is_instance(machine, value, cls)
        return not _has_known_constructor(machine, reference)
    if isinstance(value, CString) and reference.name in types.STRINGS:
        return True
    if (
        isinstance(value, int | float)
        and reference.const
        and reference.name not in ("auto", source.type.name)
    ):
        return True
    if (
        cls is not None
        and not reference.pointer
        and isinstance(value, str | int | float | Constant)
    ):
        return True
    return is_braced(value)


def _is_instance(machine: Machine, record: Record, cls: Class) -> bool:
    return record.cls is not None and cls in lineage(machine, record.cls)


def _has_known_constructor(machine: Machine, target: Type) -> bool:
    """For a type that the source does not define: whether making one runs no unseen code."""
    return target.name in ("auto", "function") or target.name in machine.host.classes


def _make_const(cell: Cell) -> None:
    cell.const = True
    if isinstance(cell.value, Items):
        for element in cell.value.cells:
            _make_const(element)


def make(machine: Machine, declared: Type, arguments: Sequence[Cell], at: Node) -> Value:
    """The value of `Type(arguments)`."""
    resolved, cls = resolve(machine, declared)
    name = resolved.name
    only = arguments[0].value if len(arguments) == 1 else None
    is_copy = isinstance(only, Record) and only.cls is cls
    if cls is not None and not resolved.pointer and not is_copy:
        return machine.construct(cls, resolved, arguments, at)
    if not is_braced(only) and (created := _create(machine, resolved, arguments, at)) is not None:
        return created
    if not arguments:
        return _empty(machine, resolved, at)
    if name in types.TUPLES:
        return _container(machine, resolved, arguments, at)
    if name in types.CONTAINERS and len(arguments) == 2:
        elements = containers.listed_elements(arguments)
        if elements is not None:
            return _container(machine, resolved, elements, at)
    if name in containers.RESIZABLE and len(arguments) <= 2 and isinstance(arguments[0].value, int):
        return _repeated(machine, resolved, arguments, at)
    if len(arguments) == 1 and (name not in types.CONTAINERS or isinstance(only, Items | Unknown)):
        return convert(machine, declared, arguments[0], at)
    if name not in types.STRINGS | types.CONTAINERS:
        pass_to_unseen(machine, arguments, at)
    return Unknown(f"opscan does not follow {excerpt(at)}")


def _create(machine: Machine, resolved: Type, arguments: Sequence[Cell], at: Node) -> Value | None:
    """Asks the host for a value, if the type is one of its own."""
    host = machine.host
    if resolved.pointer or not (resolved.name in host.classes or resolved.name in host.enums):
        return None
    return host.create(resolved, arguments, at)


def _repeated(machine: Machine, container: Type, arguments: Sequence[Cell], at: Node) -> Value:
    """The value of `std::vector<T>(count, value)`, where the value may be left out."""
    count = arguments[0].value
    if not isinstance(count, int) or not 0 <= count <= LONGEST_FILL:
        return Unknown(f"opscan does not follow a list as long as that of {excerpt(at)}")
    if len(arguments) > 1:
        return _container(machine, container, [arguments[1]] * count, at)
    return padded(machine, Items([], absolute(machine, container)), count, at)


def _empty(machine: Machine, resolved: Type, at: Node) -> Value:
    if resolved.pointer:
        return None
    if resolved.name in types.STRINGS:
        return ""
    if resolved.name in types.CONTAINERS:
        return _container(machine, resolved, [], at)
    if resolved.name == "bool" or resolved.name in types.INTEGER_RANGES:
        return 0
    if resolved.name in types.FLOATS:
        return _to_float(resolved.name, 0)
    return Unknown(f"opscan does not know the type {resolved.name}")


def convert(machine: Machine, declared: Type, source: Cell, at: Node) -> Value:
    """The value of a new variable of the declared type that is initialised from the source."""
    target, cls = resolve(machine, declared)
    value = source.value
    name = target.name
    if isinstance(value, Items) and value.is_braced:
        return _from_braces(machine, target, value.cells, at)
    if isinstance(value, Items) and value.is_c_array and name != C_ARRAY:
        return Pointer(value.cells)
    if target.pointer or (source.is_buffer and name == "auto"):
        return _to_pointer(machine, target, source, at)
    if cls is not None:
        return _to_class(machine, target, cls, source, at)
    if name in types.STRINGS or (name == C_ARRAY and isinstance(value, str)):
        return _to_string(machine, name, source, at)
    if name == "bool":
        return machine.truth(value)
    if name in types.FLOATS:
        return _to_float(name, value)
    if name in types.INTEGER_RANGES and isinstance(value, int | float | Constant):
        return _to_integer(name, value)
    if (created := _create(machine, target, [source], at)) is not None:
        return created
    if name in types.CONTAINERS and isinstance(value, Items):
        container = target if target.arguments else value.type
        return _container(machine, container, value.cells, at)
    return _to_unknown_type(machine, target, source, at)


def _to_pointer(machine: Machine, target: Type, source: Cell, at: Node) -> Value:
    """A string is unknown once a `char*` points to it.

    Writes to single characters are not followed.
    """
    value = source.value
    owner = source if source.is_buffer else None
    if isinstance(value, BorrowedString):
        owner = value.owner
    if owner is None:
        return None if value == 0 else value
    if target.to_const or (target.name == "auto" and not source.is_buffer):
        return BorrowedString(source) if source.is_buffer else value
    reason = f"{excerpt(at)} keeps a pointer to its characters"
    machine.invalidate(owner, reason)
    return Unknown(reason)


def _to_class(machine: Machine, target: Type, cls: Class, source: Cell, at: Node) -> Value:
    value = source.value
    if not isinstance(value, Record) or not _is_instance(machine, value, cls):
        return machine.construct(cls, target, [source], at)
    # The copy of an object of a derived class is an object of the base class.
    sliced = copy_record(machine, value)
    sliced.cls = cls
    sliced.dynamic_class = cls
    return sliced


def _to_string(machine: Machine, name: str, source: Cell, at: Node) -> Value:
    value = source.value
    if name == "string_view" and not isinstance(value, CString) and not source.const:
        machine.invalidate(source, f"{excerpt(at)} keeps a view of it")
        if source.type.name == "string" and at.type != "call_expression":
            value = source.value
    if isinstance(value, str):
        return CString(value) if name == C_ARRAY else str(value)
    if isinstance(value, Open | Unknown):
        return value
    return Unknown(f"{excerpt(at)} makes a string of another type")


def _to_integer(name: str, value: int | float | Constant) -> Value:
    allowed = _WIDE_RANGES.get(name) or types.INTEGER_RANGES[name]
    if isinstance(value, Constant) or not allowed.start <= value < allowed.stop:
        return Unknown(f"opscan does not know its value as {name}")
    if name in _UNSIGNED:
        return Unsigned(value)
    return Long(value) if allowed is INT64 else int(value)


def _to_float(name: str, value: Value) -> Value:
    if not isinstance(value, int | float) or (isinstance(value, int) and abs(value) >= 2**64):
        return value if isinstance(value, Open | Unknown) else Unknown("it is not a number")
    return Single(value) if name == "float" else float(value)


def _to_unknown_type(machine: Machine, target: Type, source: Cell, at: Node) -> Value:
    value = source.value
    is_unknown_template = bool(target.arguments) and target.name not in types.CONTAINERS
    if is_unknown_template and not isinstance(value, Closure | Overloads):
        pass_to_unseen(machine, [source], at)
        return Unknown(f"opscan does not know the type {target.name}")
    if isinstance(value, int) and ("float" in target.name or "double" in target.name):
        return Unknown(f"opscan does not know the type {target.name}")
    # The type may be an enum, but also a class whose constructor opscan cannot see.
    gives_access = isinstance(value, HostObject | Pointer | Record | Closure | Overloads)
    is_text = source.is_buffer or (
        type(value) is str and target.name not in machine.program.template_parameters
    )
    if (gives_access or is_text) and not _has_known_constructor(machine, target):
        pass_to_unseen(machine, [source], at)
    return copy(machine, value)


def _from_braces(machine: Machine, target: Type, cells: list[Cell], at: Node) -> Value:
    cls = resolve(machine, target).cls
    only = cells[0].value if len(cells) == 1 else None
    if target.name in types.CONTAINERS and not target.pointer:
        if isinstance(only, Items) and containers.is_whole_list(machine, target, only):
            cells = only.cells
        if containers.starts_with_count(machine, target, cells):
            return _repeated(machine, target, cells, at)
        if containers.is_iterator_pair(machine, target, cells):
            return make(machine, target, cells, at)
        return _container(machine, target, cells, at)
    if target.name == "auto":
        # `auto x{1}` is a number, but `auto x = {1}` is a list.
        if len(cells) == 1 and at.type != "for_range_loop" and "=" not in syntax.text(at):
            return convert(machine, target, cells[0], at)
        return _container(machine, INITIALIZER_LIST, cells, at)
    if cls is not None and not target.pointer and not isinstance(only, Record):
        return machine.construct(cls, target, cells, at)
    return make(machine, target, cells, at)


def _container(machine: Machine, container: Type, sources: Sequence[Cell], at: Node) -> Value:
    machine.steps.spend(len(sources))
    container = absolute(machine, container)  # Other functions may add elements later.
    name = container.name
    if name in types.TUPLES:
        return _tuple(machine, container, sources, at)
    element = containers.element_type(container)
    plain_argument_count = 2 if name in types.MAPS else 1
    if name in containers.KEYED and len(container.arguments) > plain_argument_count:
        return Unknown("opscan does not follow a set or map with a comparison of its own")
    if containers.omits_braces(machine, element, sources):
        pass_to_unseen(machine, sources, at)
        return Unknown("opscan does not follow a table whose rows have no braces")
    items = Items(bind_all(machine, element, sources, at), container)
    if name == "array" and len(container.arguments) > 1:
        return padded(machine, items, _template_number(machine, container.argument(1)), at)
    if name in containers.KEYED:
        return containers.sorted_by_key(items)
    return items


def bind_all(machine: Machine, element: Type, sources: Sequence[Cell], at: Node) -> list[Cell]:
    """The elements of a container. Long lists hold enumerators, which need no conversion."""
    resolved = resolve(machine, element).type
    enum = None if resolved.reference else resolved.name
    cells = []
    for source in sources:
        value = source.value
        if isinstance(value, EnumValue) and value.enum == enum:
            cells.append(Cell(value, resolved, resolved.const))
        else:
            cells.append(bind(machine, element, source, at))
    return cells


def _tuple(machine: Machine, container: Type, sources: Sequence[Cell], at: Node) -> Value:
    if not sources:
        return Unknown("opscan does not follow an empty pair or tuple")
    cells = [
        bind(machine, container.argument(index), source, at) for index, source in enumerate(sources)
    ]
    return Items(cells, container)


def _template_number(machine: Machine, argument: Type) -> Value:
    """The value of a template argument that was read as a type, but is a number or a constant."""
    if argument.name.isdigit():
        return int(argument.name)
    parsed = syntax.parse_arguments(f"({'::'.join(argument.path)})")
    if parsed is None:
        return None
    return machine.evaluate(parsed.named_children[0]).value


def padded(machine: Machine, items: Items, size: Value, at: Node) -> Value:
    """An array that is filled up to its declared size with default values."""
    if not isinstance(size, int) or not 0 <= size - len(items.cells) <= LONGEST_FILL:
        return Unknown("opscan does not know the length of the array")
    element = items.type.argument(0)
    machine.steps.spend(size - len(items.cells))
    for _ in range(size - len(items.cells)):
        items.cells.append(Cell(make(machine, element, [], at), element))
    return items
