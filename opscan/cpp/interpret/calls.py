"""Finds out what a call expression calls, and passes it to the code that knows its meaning."""

from tree_sitter import Node

from opscan.cpp.interpret import functions, name_lookup, standard_constants, standard_library
from opscan.cpp.interpret.host import Call
from opscan.cpp.interpret.initialisation import bind, make
from opscan.cpp.interpret.machine import Machine
from opscan.cpp.interpret.templates import can_expand, evaluate_list
from opscan.cpp.interpret.type_lookup import derives_from_host, lineage, require_compiled, resolve
from opscan.cpp.interpret.unfollowed_code import pass_to_unseen, show_to_unseen, skip
from opscan.cpp.interpret.values import (
    Cell,
    Closure,
    CString,
    Items,
    Overloads,
    Pointer,
    Record,
    Unknown,
    unknown_from,
)
from opscan.cpp.parse import syntax, types
from opscan.cpp.parse.program import Class, Function
from opscan.cpp.parse.syntax import Name, child, excerpt, text
from opscan.cpp.parse.types import parse_type
from opscan.cpp.preprocess.conditions import Open

_CASTS = frozenset({"static_cast", "const_cast", "dynamic_cast"})
_NAMED_CALLEES = frozenset(
    {"identifier", "qualified_identifier", "template_function", "primitive_type"}
)
_STANDARD_NAMESPACES = frozenset({(), ("std",), ("",), ("", "std")})
_PROGRAM_ENDINGS = frozenset({"abort", "exit", "_exit", "terminate"})
_UNNAMED = "a lambda"


def evaluate_call(machine: Machine, node: Node) -> Cell:
    # Most of a definition is chains of calls, and to ask for a child by its field is slow.
    callee, *_, arguments = node.children
    expressions = arguments.named_children
    if not can_expand(machine, expressions):
        return skip(machine, node)
    kind = callee.type
    if kind == "field_expression":
        receiver = object_of(machine, callee)
        name = _method_name(callee)
        call = Call(name.path[-1], evaluate_list(machine, expressions), node, name.last)
        if isinstance(receiver.value, Record):
            return _call_member(machine, receiver, receiver.value, name, call)
        return _call_library_method(machine, receiver, call)
    if kind in _NAMED_CALLEES:
        name = syntax.name_of(callee)
        call = Call(name.path[-1], evaluate_list(machine, expressions), node, name.last)
        return _call_by_name(machine, name, call)
    function = machine.evaluate(callee)
    return call_value(
        machine, function, Call(_UNNAMED, evaluate_list(machine, expressions), node, callee)
    )


def _method_name(access: Node) -> Name:
    field = access.children[-1]
    kind = field.type
    if kind == "field_identifier":
        return Name((text(field),), field, None)
    if kind == "dependent_name":  # It is written `object.template Method<T>`.
        field = field.named_children[-1]
    return syntax.name_of(field)


def object_of(machine: Machine, access: Node) -> Cell:
    """The object on the left of `.` or `->`."""
    left, operator, *_ = access.children
    cell = machine.evaluate(left)
    if operator.type == ".":
        return cell
    if operator.type == "->":
        return dereference(machine, cell, access)
    return skip(machine, access)


def dereference(machine: Machine, pointer: Cell, at: Node) -> Cell:
    if isinstance(pointer.value, Pointer):
        return pointer.value.target()
    return standard_library.element(machine, pointer, 0, at)


def call_value(machine: Machine, callee: Cell, call: Call) -> Cell:
    """Calls a function, a lambda, a pointer to one, or an object with an `operator()`."""
    value = callee.value
    at = call.node
    if isinstance(value, Pointer):
        value = value.target().value
    if isinstance(value, Closure):
        return functions.call_closure(machine, value, call.arguments, at, call.name)
    if isinstance(value, Overloads):
        return functions.call(machine, value, machine.frame.this, call.arguments, at)
    if isinstance(value, Record) and value.cls:
        operator = name_lookup.find_member(
            machine, value, value.cls, Name(("operator()",), at, None)
        )
        if operator is not None and isinstance(operator.value, Overloads):
            return functions.call(machine, operator.value, callee, call.arguments, at)
    pass_to_unseen(machine, [callee, *call.arguments], at)
    why = f"cannot tell what {excerpt(at)} calls"
    if machine.has_invalid_function:
        machine.host.report(at, f"{why}, and it may {machine.host.effect}")
    return Cell(Unknown(why))


def _call_by_name(machine: Machine, name: Name, call: Call) -> Cell:
    """The name may be that of a cast, a function, a method of `this` or a type."""
    if call.name in _CASTS and name.template_arguments and len(call.arguments) == 1:
        target = parse_type(text(name.template_arguments)[1:-1])
        return bind(machine, target, call.arguments[0], call.node)
    callee = text(child(call.node, "function"))
    if (limit := standard_constants.numeric_limit(callee)) is not None:
        return Cell(limit)
    written = parse_type(callee)
    resolved, cls = resolve(machine, written)
    if cls is None and (found := name_lookup.find(machine, name)):
        record = machine.frame.record
        if record and len(name.path) == 1:
            found = _overriders(machine, record, found)
        return call_value(machine, found, call)
    host = machine.host
    if result := host.call_function(call):
        return result
    if cls is not None or resolved.name in types.BUILT_IN | host.classes | host.enums:
        return Cell(make(machine, written, call.arguments, call.node))
    is_standard = name.path[:-1] in _STANDARD_NAMESPACES
    if is_standard and (result := _call_standard_function(machine, name, call)):
        return result
    return _call_undeclared(machine, call)


def _call_standard_function(machine: Machine, name: Name, call: Call) -> Cell | None:
    """Handles the functions that run code or need template arguments, and passes the others on."""
    match call.name, call.values:
        case "for_each", [Pointer() as first, Pointer() as last, Closure() | Overloads()] if (
            first.cells is last.cells
        ):
            action = bind(machine, types.AUTO, call.arguments[2], call.node)
            for cell in first.cells[first.index : last.index]:
                call_value(machine, action, call._replace(name=_UNNAMED, arguments=[cell]))
            return action
        case "get", [Items(), *_] if name.template_arguments:
            index = machine.evaluate(name.template_arguments.named_children[0]).value
            return standard_library.element(machine, call.arguments[0], index, call.node)
    if call.name in _PROGRAM_ENDINGS and not machine.doubt:
        machine.host.report(
            call.node, f"{excerpt(call.node)} ends the program before the definition is made"
        )
    return standard_library.call_function(machine, call)


def _call_undeclared(machine: Machine, call: Call) -> Cell:
    """A function or macro of some library, or of a header that was not found."""
    machine.host.check_undeclared(call)
    arguments = call.arguments
    # A log line only reads its strings and numbers, and the next statement often needs them.
    if any(isinstance(value, CString) and "%" in value for value in call.values):
        arguments = [argument for argument in arguments if not _is_only_printed(argument)]
    pass_to_unseen(machine, arguments, call.node)
    return Cell(Unknown(f"{excerpt(call.node)} is known only at run time"))


def _is_only_printed(argument: Cell) -> bool:
    return isinstance(argument.value, CString | int | float) and argument.type.name != types.C_ARRAY


def _call_library_method(machine: Machine, receiver: Cell, call: Call) -> Cell:
    """A method of an object whose class the source does not define."""
    if result := machine.host.call_method(receiver, call):
        return result
    if result := standard_library.call_method(machine, receiver, call):
        return result
    value = receiver.value
    at = call.node
    if isinstance(value, Unknown):
        show_to_unseen(machine, call.arguments, at)
        if call.name in machine.program.values:
            return skip(machine, at, f"cannot tell which object {excerpt(at)} is called on")
    if call.name not in standard_library.READING_METHODS:
        pass_to_unseen(machine, [receiver, *call.arguments], at)
    elif call.name == "at" or (call.name == "find" and not isinstance(value, str)):
        pass_to_unseen(machine, [receiver], at)  # The result gives access to an element.
    if isinstance(value, Open) and call.name in ("c_str", "data"):
        return receiver
    return Cell(unknown_from(value, f"opscan does not follow {excerpt(at)}"))


def _call_member(machine: Machine, receiver: Cell, record: Record, name: Name, call: Call) -> Cell:
    start = static_class(machine, record, child(call.node, "function"), name)
    if isinstance(start, Unknown):
        return skip(machine, call.node, start.reason)
    found = name_lookup.find_member(machine, record, start, name) if start else None
    if found is None:
        if record.cls is None or derives_from_host(machine, record.cls):
            return machine.host.call_base_method(receiver, record, call)
        return skip(machine, call.node, f"found no method {call.name} of {record.cls.name}")
    if len(name.path) == 1:
        found = _overriders(machine, record, found)
    if isinstance(found.value, Overloads):
        return functions.call(machine, found.value, receiver, call.arguments, call.node)
    return call_value(machine, found, call)


def static_class(
    machine: Machine, record: Record, access: Node, name: Name
) -> Class | Unknown | None:
    """The class in which the search for a member starts. None stands for the host's base class."""
    if len(name.path) > 1:
        return resolve(machine, types.Type(name.path[:-1])).cls
    if child(access, "argument").type == "this" or record.cls is None:
        return machine.frame.owner
    word = name.path[-1]
    program = machine.program
    owners = [
        cls
        for cls in lineage(machine, record.cls)
        if (cls, word) in record.fields or program.members(cls, word)
    ]
    if len(owners) <= 1:
        return record.cls
    # The static type of the object is not tracked. For a virtual method it does not matter.
    first_declarations = program.members(owners[-1], word)
    if any(isinstance(member, Function) and member.is_virtual for member in first_declarations):
        return owners[-1]
    return Unknown(f"cannot tell which class's {word} {excerpt(access)} means")


def _overriders(machine: Machine, record: Record, found: Cell) -> Cell:
    """Replaces each virtual method with the one that the object has at this stage."""
    if not isinstance(found.value, Overloads) or record.dynamic_class is None:
        return found
    chosen = [
        _overrider(machine, record.dynamic_class, function) for function in found.value.functions
    ]
    return Cell(Overloads(chosen, found.value.template_arguments))


def _overrider(machine: Machine, dynamic_class: Class, function: Function) -> Function:
    versions = []  # The most derived comes first.
    for cls in lineage(machine, dynamic_class):
        for member in require_compiled(machine, machine.program.members(cls, function.name)):
            if isinstance(member, Function) and (
                member is function or member.signature == function.signature
            ):
                versions.append(member)
    if function not in versions:
        return function
    own_and_inherited = versions[versions.index(function) :]
    if any(version.is_virtual for version in own_and_inherited):
        return versions[0].with_defaults_of(function)
    return function
