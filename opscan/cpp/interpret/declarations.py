"""Local variables, types and aliases."""

from tree_sitter import Node

from opscan.cpp.interpret import name_lookup
from opscan.cpp.interpret.initialisation import initialise
from opscan.cpp.interpret.machine import Machine
from opscan.cpp.interpret.type_lookup import type_cell
from opscan.cpp.interpret.unfollowed_code import skip
from opscan.cpp.interpret.values import (
    Cell,
    Items,
    Record,
    Unknown,
    parts_of,
    type_key,
    unknown_from,
)
from opscan.cpp.parse import syntax
from opscan.cpp.parse.indexing import add_local_type, aliases
from opscan.cpp.parse.program import Declared
from opscan.cpp.parse.syntax import Declarator, child, text
from opscan.cpp.parse.types import UNKNOWN_CLASS, parse_type


def run_declaration(machine: Machine, node: Node) -> None:
    type_node = child(node, "type")
    declare_type(machine, type_node)
    # The parser reads `MACRO` on one line and `x = 1;` on the next as one declaration.
    if syntax.last_row(type_node) < syntax.row(node.named_children[-1]):
        machine.host.check_unreadable(node)
    for parsed in syntax.declarators(node):
        declarator = _as_variable(parsed)
        if declarator is None:
            skip(machine, node)
        elif declarator.name is None or syntax.has_specifier(node, "extern"):
            continue
        elif syntax.has_specifier(node, "static"):
            declare(machine, declarator, _static_local(machine, declarator, node))
        else:
            declare(machine, declarator, _local(machine, declarator, node, is_static=False))


def _as_variable(declarator: Declarator) -> Declarator | None:
    """The parser reads `Helper helper(core);` as a function.

    Returns None if it may really be one.
    """
    parameters = declarator.parameters
    if parameters is None:
        return declarator
    arguments = syntax.parse_arguments(text(parameters), syntax.row(parameters))
    if arguments is None or not arguments.named_child_count:
        return None
    return declarator._replace(value=arguments, parameters=None)


def misread_declarator(machine: Machine, operation: Node) -> Declarator | None:
    """The parser reads `Type& name(value);` and `Type* name(value);` as arithmetic."""
    left, symbol, right = operation.children
    if symbol.type not in ("&", "*", "&&"):
        return None
    if not left.type.endswith("identifier") or right.type != "call_expression":
        return None
    name = child(right, "function")
    if name.type != "identifier" or name_lookup.is_macro_style(text(left)):
        return None
    if name_lookup.find(machine, syntax.name_of(left)) is not None:
        return None
    return Declarator(
        name, parse_type(text(left) + symbol.type), child(right, "arguments"), None, None
    )


def _local(machine: Machine, declarator: Declarator, node: Node, is_static: bool) -> Cell:
    placeholder = Cell(Unknown("it is used in its own initialiser"))
    if declarator.value is not None and declarator.value.type == "lambda_expression":
        declare(machine, declarator, placeholder)  # A lambda may call itself.
    cell = initialise(machine, declarator, node, is_static)
    placeholder.value = cell.value
    return cell


def _static_local(machine: Machine, declarator: Declarator, node: Node) -> Cell:
    assert declarator.name is not None
    is_in_template = _is_in_template(node)
    if not is_in_template and (earlier := machine.statics.get_local(declarator.name)):
        return earlier
    cell = _local(machine, declarator, node, is_static=True)
    machine.require_unconditional()
    if machine.doubt:
        machine.invalidate(cell, "opscan cannot tell which call initialises it")
    elif is_in_template:
        machine.invalidate(cell, "each instance of the template has one of its own")
    declared = Declared(text(declarator.name), (), node)
    machine.statics.add_local(declarator.name, declared, cell)
    name_lookup.invalidate_if_changed_unseen(machine, declared, cell)
    return cell


def _is_in_template(node: Node) -> bool:
    enclosing = node.parent
    while enclosing is not None and enclosing.type != "template_declaration":
        enclosing = enclosing.parent
    return enclosing is not None


def declare(machine: Machine, declarator: Declarator, cell: Cell) -> None:
    """Gives a variable its name. A structured binding gives names to its parts."""
    assert declarator.name is not None
    if declarator.name.type != "structured_binding_declarator":
        _add_to_scope(machine, text(declarator.name), cell)
        return
    names = declarator.name.named_children
    parts = parts_of(cell.value)
    if not isinstance(cell.value, Items | Record) or len(parts) != len(names):
        unknown = unknown_from(cell.value, "opscan cannot take the value apart")
        parts = [Cell(unknown) for _ in names]
    for name, part in zip(names, parts, strict=True):
        _add_to_scope(machine, text(name), part)


def _add_to_scope(machine: Machine, name: str, cell: Cell) -> None:
    scope = machine.frame.scope
    scope.variables[name] = cell
    if machine.condition:
        scope.conditions[name] = machine.condition


def declare_type(machine: Machine, node: Node) -> None:
    """A local class or enum is followed only if none of its names can be taken for another."""
    if node.child_by_field_name("body") is None or node.id in machine.local_types:
        return
    machine.program.budget.spend(node.descendant_count)
    enumerators = [part for part in syntax.descendants(node) if part.type == "enumerator"]
    names = [syntax.type_name(part) for part in (node, *enumerators)]
    if any(_is_taken(machine, name) for name in names):
        skip(machine, node)
        for name in names:
            _add_to_scope(machine, name, Cell(Unknown(f"{name} is declared more than once")))
            _add_to_scope(machine, type_key(name), type_cell(machine, UNKNOWN_CLASS))
        return
    machine.local_types.add(node.id)
    add_local_type(machine.program, node, machine.frame.namespace)


def _is_taken(machine: Machine, name: str) -> bool:
    if name in machine.program.values or name in machine.program.types:
        return True
    return machine.frame.scope.declaring(name) is not None


def declare_alias(machine: Machine, node: Node) -> None:
    declare_type(machine, child(node, "type"))
    for name, target in aliases(node):
        _add_to_scope(machine, type_key(name), type_cell(machine, target))
