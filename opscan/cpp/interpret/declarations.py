"""Local variables, types and aliases."""

from tree_sitter import Node

from opscan.cpp.interpret import names
from opscan.cpp.interpret.conversion import initialise
from opscan.cpp.interpret.escapes import give_up
from opscan.cpp.interpret.lookup import named_type
from opscan.cpp.interpret.machine import Machine
from opscan.cpp.interpret.values import Cell, Items, Record, Unknown, parts_of, type_key
from opscan.cpp.opdef.suspects import suspect_macros_in
from opscan.cpp.parse import syntax
from opscan.cpp.parse.indexing import add_local_type, aliases
from opscan.cpp.parse.program import Declared
from opscan.cpp.parse.syntax import Declarator, child, text
from opscan.cpp.parse.types import UNKNOWN_CLASS, parse_type
from opscan.cpp.preprocess.conditions import Undecided


def misread_declarator(m: Machine, product: Node) -> Declarator | None:
    """`Type& name(value);` and `Type* name(value);` read as arithmetic."""
    left, symbol, right = product.children
    if symbol.type not in ("&", "*", "&&") or right.type != "call_expression" or not left.type.endswith("identifier"):
        return None
    name, is_macro = child(right, "function"), names.is_macro_style(text(left))
    if name.type != "identifier" or is_macro or names.find(m, syntax.name_of(left)) is not None:
        return None
    return Declarator(name, parse_type(text(left) + symbol.type), child(right, "arguments"), None, None)


def declare(m: Machine, declarator: Declarator, cell: Cell) -> None:
    """Gives a variable its name, or the parts of it theirs."""
    assert declarator.name is not None
    named = [(declarator.name, cell)]
    if declarator.name.type == "structured_binding_declarator":
        targets = declarator.name.named_children
        parts = parts_of(cell.value)
        if not isinstance(cell.value, Items | Record) or len(parts) != len(targets):
            unknown = cell.value if isinstance(cell.value, Unknown) else Unknown("opscan cannot take the value apart")
            parts = [Cell(unknown) for _ in targets]
        named = list(zip(targets, parts, strict=True))
    for name, each in named:
        _name(m, text(name), each)


def _name(m: Machine, name: str, cell: Cell) -> None:
    m.frame.scope.variables[name] = cell
    if m.context:
        m.frame.scope.conditions[name] = m.context


def local_type(m: Machine, node: Node) -> None:
    """A class or enum is followed if no name that it brings can be taken for another."""
    if node.child_by_field_name("body") is None or node.id in m.local_types:
        return
    brought = [each for each in syntax.descendants(node) if each.type == "enumerator" or each == node]
    for name in map(syntax.type_name, brought):
        if name in m.program.values or name in m.program.types or m.frame.scope.holder(name):
            give_up(m, node)
            for each in map(syntax.type_name, brought):
                _name(m, each, Cell(Unknown(f"{each} is declared more than once")))
                _name(m, type_key(each), named_type(m, UNKNOWN_CLASS))
            return
    m.local_types.add(node.id)
    add_local_type(m.program, node, m.frame.namespace)


def declaration(m: Machine, node: Node) -> None:
    local_type(m, child(node, "type"))
    if syntax.last_row(child(node, "type")) < syntax.row(node.named_children[-1]):  # `MACRO` and then `x = 1;`
        suspect_macros_in(m, node)
    is_static = syntax.has_specifier(node, "static")
    for declarator in syntax.declarators(node):
        if declarator.parameters is not None:  # `Helper helper(core);` reads as a function
            given = syntax.parse_arguments(text(declarator.parameters), syntax.row(declarator.parameters))
            if given is None or not given.named_child_count:
                give_up(m, node)
                continue
            declarator = declarator._replace(value=given, parameters=None)
        if declarator.name is None or syntax.has_specifier(node, "extern"):
            continue
        earlier = None if is_static and _is_in_template(node) else m.static_locals.get(declarator.name.id)
        declare(m, declarator, m.statics[earlier] if earlier else _local(m, declarator, node, is_static))


def _local(m: Machine, declarator: Declarator, node: Node, is_static: bool) -> Cell:
    assert declarator.name is not None
    placeholder = Cell(Unknown("it is used in its own initialiser"))
    if declarator.value is not None and declarator.value.type == "lambda_expression":
        declare(m, declarator, placeholder)  # so that a lambda can call itself
    cell = initialise(m, declarator, node, zeroed=is_static)
    placeholder.value = cell.value
    if is_static:
        if m.context != m.base_context:
            raise Undecided(m.context[-1])
        if m.doubts:
            m.lose(cell, "opscan cannot tell which call initialises it")
        elif _is_in_template(node):
            m.lose(cell, "each instance of the template has one of its own")
        m.static_locals[declarator.name.id] = key = Declared(text(declarator.name), (), node)
        m.statics[key] = cell
        names.distrust_if_touched(m, key, cell)
    return cell


def _is_in_template(node: Node) -> bool:
    return node.type == "template_declaration" or (node.parent is not None and _is_in_template(node.parent))


def local_alias(m: Machine, node: Node) -> None:
    local_type(m, child(node, "type"))
    for name, target in aliases(node):
        _name(m, type_key(name), named_type(m, target))
