"""The value of each kind of expression."""

import re
from collections.abc import Callable

from tree_sitter import Node

from opscan.cpp.interpret import arithmetic, assignments, calls, functions, library, names, packs
from opscan.cpp.interpret.arithmetic import Unsigned
from opscan.cpp.interpret.conversion import bind
from opscan.cpp.interpret.escapes import give_up, hand_over, leak
from opscan.cpp.interpret.machine import Machine
from opscan.cpp.interpret.values import Cell, CString, Items, Overloads, Pointer, Record, Unknown, Value
from opscan.cpp.parse import syntax, types
from opscan.cpp.parse.respelling import BRACED_DEFAULT
from opscan.cpp.parse.syntax import child, excerpt, text
from opscan.cpp.parse.types import BRACES, parse_type
from opscan.cpp.preprocess.conditions import Open, Undecided

_INT = parse_type("int")
_ELEMENT_COUNT = re.compile(r"sizeof\(?([\w:]+)\)?/sizeof\(?(?:\1\[0\]|\*\1|(?P<pointer>\w+\*))\)?")


def _string(m: Machine, node: Node) -> Cell:
    return Cell(CString(arithmetic.unquote(text(node)).partition("\0")[0]))


def _adjacent_strings(m: Machine, node: Node) -> Cell:
    parts = [m.evaluate(each).value for each in node.named_children]
    if unknown := [each for each in parts if not isinstance(each, str)]:
        return Cell(unknown[0])
    return Cell(CString("".join(map(str, parts))))


def _suffixed_literal(m: Machine, node: Node) -> Cell:
    value = m.evaluate(node.named_children[0]).value
    if isinstance(value, str) and text(node.named_children[1]) in ("s", "sv"):
        return Cell(str(value))
    return give_up(m, node)


def _this(m: Machine, node: Node) -> Cell:
    return Cell(Pointer([m.frame.this]), const=True) if m.frame.this else Cell(Unknown("there is no `this` here"))


def _sequence(m: Machine, node: Node) -> Cell:
    """Brackets, the comma operator, and a template argument."""
    if node.named_children[0].type == "compound_statement":
        return give_up(m, node.named_children[0])
    return [m.evaluate(each) for each in node.named_children][-1]


def _braces(m: Machine, node: Node) -> Cell:
    parts = node.named_children
    if any(each.type == "initializer_pair" for each in parts) or not packs.can_expand(m, parts):
        return give_up(m, node)
    return Cell(Items(packs.arguments_from(m, parts), BRACES))


def _conversion(m: Machine, node: Node) -> Cell:
    """`Type{...}` and `(Type) value`."""
    written = parse_type(text(child(node, "type")))
    if written.name == BRACED_DEFAULT:
        return m.evaluate(child(node, "value"))
    may_be_value = node.type == "cast_expression" and not written.pointer and written.name not in m.program.types
    if may_be_value and names.find(m, syntax.Name(written.path, node, None)):  # `(a) - b` reads as a cast too
        return give_up(m, node)
    source = m.evaluate(child(node, "value"))
    return Cell(Unknown("it is cast to void")) if written == types.VOID else bind(m, written, source, node)


def _member(m: Machine, node: Node) -> Cell:
    value = calls.object_of(m, node).value
    name = syntax.name_of(child(node, "field"))
    if isinstance(value, Record):
        start = calls.static_class(m, value, node, name)
        if isinstance(start, Unknown):
            return give_up(m, node, start.reason)
        if start and (cell := names.member(m, value, start, name)):
            return cell
    elif isinstance(value, Items) and name.path[-1] in ("first", "second"):
        return Pointer(value.cells, name.path[-1] == "second").target()
    return Cell(value if isinstance(value, Unknown) else Unknown(f"opscan does not know {excerpt(node)}"))


def _subscript(m: Machine, node: Node) -> Cell:
    container = m.evaluate(child(node, "argument"))
    keys = [m.evaluate(each) for each in child(node, "indices").named_children]
    leak(m, keys, node)
    return library.element(m, container, keys[0].value, node) if len(keys) == 1 else give_up(m, node)


def _pointer_operation(m: Machine, node: Node) -> Cell:
    cell = m.evaluate(child(node, "argument"))
    if isinstance(cell.value, Overloads):
        return cell
    if arithmetic.symbol_of(node) == "*":
        return calls.dereference(m, cell, node)
    if child(node, "argument").type == "subscript_expression":  # its neighbours can be reached through it
        return give_up(m, node)
    return Cell(Pointer([cell]))


def _unary(m: Machine, node: Node) -> Cell:
    symbol, value = arithmetic.symbol_of(node), m.evaluate(child(node, "argument")).value
    if symbol == "!":
        return Cell(arithmetic.negation(m.truth(value)))
    return Cell(arithmetic.unary(symbol if symbol in "+-" else "~", value))


def _binary(m: Machine, node: Node) -> Cell:
    symbol = arithmetic.symbol_of(node)
    if symbol == "/" and (count := _ELEMENT_COUNT.fullmatch("".join(text(node)[:400].split()))):
        operand = next(each for each in syntax.descendants(node) if each.type in ("identifier", "type_identifier"))
        array = m.evaluate(operand).value
        if (
            isinstance(array, Items)
            and array.type.name == types.C_ARRAY
            and (not count["pointer"] or array.type.argument(0).pointer)
        ):
            return Cell(Unsigned(len(array.cells)))
    left = m.evaluate(child(node, "left"))
    if symbol in ("&&", "||"):
        return _short_circuit(m, symbol, m.truth(left.value), node)
    right = m.evaluate(child(node, "right"))
    if symbol == ">>" and not isinstance(left.value, int | Open):  # reads from a stream
        hand_over(m, [right], node)
    elif any(isinstance(each.value, Record) for each in (left, right)):
        hand_over(m, [left, right], node)
    elif isinstance(left.value, Unknown) and symbol not in ("==", "!="):
        leak(m, [right], node)
    return Cell(arithmetic.binary(symbol, _decayed(left.value), _decayed(right.value)))


def _decayed(value: Value) -> Value:
    return Pointer(value.cells) if isinstance(value, Items) and value.type.name == types.C_ARRAY else value


def _short_circuit(m: Machine, symbol: str, left: arithmetic.Truth, node: Node) -> Cell:
    goes_on = left if symbol == "&&" else arithmetic.negation(left)
    if goes_on is False:
        return Cell(left)
    with m.only_if(goes_on, child(node, "left"), symbol == "&&"):
        right = m.truth(m.evaluate(child(node, "right")).value)
    return Cell(arithmetic.logical(symbol, left, right))


def _choice(m: Machine, node: Node) -> Cell:
    if node.child_by_field_name("consequence") is None:  # GNU's `a ?: b`
        return give_up(m, node)
    test = child(node, "condition")
    holds = m.truth(m.evaluate(test).value)
    if isinstance(holds, Open):
        raise Undecided(holds)
    if isinstance(holds, bool):
        return m.evaluate(child(node, "consequence" if holds else "alternative"))
    reason = f"it depends on {excerpt(test)} on {m.where(test)}, which opscan cannot decide"
    for field, is_taken_if in (("consequence", True), ("alternative", False)):
        with m.only_if(holds, test, is_taken_if):
            cell = m.evaluate(child(node, field))
        if not isinstance(cell.value, str | int) or _may_be_written(node):
            hand_over(m, [cell], node)
    return Cell(Unknown(reason))


def _may_be_written(node: Node) -> bool:
    """Whether the expression may be bound to a reference or assigned to, and is not merely read."""
    parent = node.parent
    if parent is not None and parent.type == "init_declarator":
        return child(parent, "declarator").type == "reference_declarator"
    return parent is None or parent.type != "assignment_expression" or child(parent, "right") != node


EXPRESSIONS: dict[str, Callable[[Machine, Node], Cell]] = {
    "string_literal": _string,
    "concatenated_string": _adjacent_strings,
    "user_defined_literal": _suffixed_literal,
    "char_literal": lambda m, node: Cell(arithmetic.character(text(node))),
    "number_literal": lambda m, node: Cell(arithmetic.number(text(node)), _INT if text(node).isdigit() else types.AUTO),
    "true": lambda m, node: Cell(True),
    "false": lambda m, node: Cell(False),
    "null": lambda m, node: Cell(None),
    "sizeof_expression": lambda m, node: Cell(Unknown("opscan does not know the sizes of types")),
    "this": _this,
    "identifier": names.value_of,
    "qualified_identifier": names.value_of,
    "type_identifier": names.value_of,
    "template_function": names.value_of,
    "type_descriptor": _sequence,
    "parenthesized_expression": _sequence,
    "comma_expression": _sequence,
    "initializer_list": _braces,
    "parameter_pack_expansion": packs.expand,
    "fold_expression": packs.expand,
    "compound_literal_expression": _conversion,
    "cast_expression": _conversion,
    "field_expression": _member,
    "subscript_expression": _subscript,
    "pointer_expression": _pointer_operation,
    "unary_expression": _unary,
    "binary_expression": _binary,
    "conditional_expression": _choice,
    "assignment_expression": assignments.assign,
    "update_expression": assignments.update,
    "call_expression": calls.evaluate_call,
    "lambda_expression": functions.make_closure,
}
