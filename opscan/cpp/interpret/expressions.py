"""The value of each kind of expression.

To follow a new kind, add a function with `@_expression`.
"""

import re
from collections.abc import Callable

from tree_sitter import Node

from opscan.cpp.interpret import (
    calls,
    container_methods,
    functions,
    name_lookup,
    numbers,
    operators,
    standard_library,
    templates,
)
from opscan.cpp.interpret.host import Call
from opscan.cpp.interpret.initialisation import bind, convert
from opscan.cpp.interpret.machine import Machine
from opscan.cpp.interpret.unfollowed_code import pass_to_unseen, show_to_unseen, skip
from opscan.cpp.interpret.values import (
    Cell,
    CString,
    HostObject,
    Items,
    Overloads,
    Pointer,
    Record,
    Unknown,
    Value,
    decayed,
    host_object_of,
    unknown_from,
)
from opscan.cpp.parse import syntax, types
from opscan.cpp.parse.respelling import BRACED_DEFAULT
from opscan.cpp.parse.syntax import child, excerpt, text
from opscan.cpp.parse.types import BRACES, Type, parse_type
from opscan.cpp.preprocess import integers
from opscan.cpp.preprocess.conditions import Open, Undecided
from opscan.cpp.preprocess.integers import Truth, Unsigned

_Handler = Callable[[Machine, Node], Cell]

# The keys are tree-sitter's names for the kinds of node.
EXPRESSIONS: dict[str, _Handler] = {
    "identifier": name_lookup.value_of,
    "qualified_identifier": name_lookup.value_of,
    "type_identifier": name_lookup.value_of,
    "template_function": name_lookup.value_of,
    "parameter_pack_expansion": templates.expand,
    "fold_expression": templates.expand,
    "call_expression": calls.evaluate_call,
    "lambda_expression": functions.make_closure,
}

_INT = parse_type("int")
_TYPE_OF_VALUE = {
    str: parse_type("std::string"),
    bool: parse_type("bool"),
    Unsigned: parse_type("size_t"),
    numbers.Long: parse_type("int64_t"),
    float: parse_type("double"),
    numbers.Single: parse_type("float"),
}
_MAY_GIVE_ELEMENT = frozenset({"call_expression", "pointer_expression", "parenthesized_expression"})
_RARE_ESCAPE = re.compile(
    r"""
    \\ (?: [abefvuU]            # a rare control character, or a code point
         | x[89a-fA-F][0-9a-fA-F] | [23][0-7]{2} )    # a byte that is not ASCII
    """,
    re.VERBOSE,
)
_LONGEST_ELEMENT_COUNT = 400  # characters
_ELEMENT_COUNT = re.compile(
    r"""
    sizeof \(? (?P<array>[\w:]+) \)?
    /
    sizeof \(? (?: (?P=array)\[0\] | \*(?P=array) | (?P<pointer_type>\w+\*) ) \)?
    """,
    re.VERBOSE,
)


def _expression(*kinds: str) -> Callable[[_Handler], _Handler]:
    def register(handler: _Handler) -> _Handler:
        EXPRESSIONS.update(dict.fromkeys(kinds, handler))
        return handler

    return register


# Literals


@_expression("string_literal")
def _string(machine: Machine, node: Node) -> Cell:
    literal = text(node)
    if "\\" in literal and _RARE_ESCAPE.search(literal.replace("\\\\", "")):
        return Cell(Unknown(f"opscan does not follow the escape sequence in {excerpt(node)}"))
    content, _, _ = integers.unquote(literal).partition("\0")
    return Cell(CString(content))


@_expression("concatenated_string")
def _adjacent_strings(machine: Machine, node: Node) -> Cell:
    content = ""
    for part in node.named_children:
        value = machine.evaluate(part).value
        if not isinstance(value, str):
            return Cell(value)
        content += value
    return Cell(CString(content))


@_expression("user_defined_literal")
def _suffixed_literal(machine: Machine, node: Node) -> Cell:
    literal, suffix = node.named_children[:2]
    value = machine.evaluate(literal).value
    if isinstance(value, str) and text(suffix) in ("s", "sv"):
        return Cell(str(value))
    return skip(machine, node)


@_expression("char_literal")
def _character(machine: Machine, node: Node) -> Cell:
    return Cell(integers.character(text(node)))


@_expression("number_literal")
def _number(machine: Machine, node: Node) -> Cell:
    literal = text(node)
    return Cell(numbers.literal(literal), _INT if literal.isdigit() else types.AUTO)


@_expression("true", "false")
def _boolean(machine: Machine, node: Node) -> Cell:
    return Cell(node.type == "true")


@_expression("null")
def _null(machine: Machine, node: Node) -> Cell:
    return Cell(None)


@_expression("initializer_list")
def _braces(machine: Machine, node: Node) -> Cell:
    if claimed := machine.host.claim(node):
        return claimed
    parts = node.named_children
    has_designators = any(part.type == "initializer_pair" for part in parts)
    if has_designators or not templates.can_expand(machine, parts):
        return skip(machine, node)
    return Cell(Items(templates.evaluate_list(machine, parts), BRACES))


# Objects, their parts and their types


@_expression("this")
def _this(machine: Machine, node: Node) -> Cell:
    if machine.frame.this is None:
        return Cell(Unknown("there is no `this` here"))
    return Cell(Pointer([machine.frame.this]), const=True)


@_expression("sizeof_expression")
def _size_of(machine: Machine, node: Node) -> Cell:
    return Cell(Unknown("opscan does not know the sizes of types"))


@_expression("compound_literal_expression", "cast_expression")
def _conversion(machine: Machine, node: Node) -> Cell:
    """Evaluates `Type{...}` and `(Type) value`."""
    written = parse_type(text(child(node, "type")))
    if written.name == BRACED_DEFAULT:
        return machine.evaluate(child(node, "value"))
    if node.type == "cast_expression" and _names_value(machine, written, node):
        return skip(machine, node)
    source = machine.evaluate(child(node, "value"))
    if written == types.VOID:
        return Cell(Unknown("it is cast to void"))
    return bind(machine, written, source, node)


def _names_value(machine: Machine, written: Type, cast: Node) -> bool:
    """The parser reads `(a) - b` as a cast, even if `a` is a variable."""
    if written.pointer or written.name in machine.program.types:
        return False
    return name_lookup.find(machine, syntax.Name(written.path, cast, None)) is not None


@_expression("field_expression")
def _member(machine: Machine, node: Node) -> Cell:
    owner = calls.object_of(machine, node)
    value = owner.value
    name = syntax.name_of(child(node, "field"))
    if isinstance(value, Record):
        start = calls.static_class(machine, value, node, name)
        if isinstance(start, Unknown):
            return skip(machine, node, start.reason)
        if start and (member := name_lookup.find_member(machine, value, start, name)):
            return member
    elif isinstance(value, Items) and name.path[-1] in ("first", "second"):
        index = 0 if name.path[-1] == "first" else 1
        return Pointer(value.cells, index).target()
    if host_object_of(value) and name_lookup.is_macro_style(name.path[-1]):
        # It may be a macro that stands for calls of methods.
        pass_to_unseen(machine, [owner], node)
    return Cell(unknown_from(value, f"opscan does not know {excerpt(node)}"))


@_expression("subscript_expression")
def _subscript(machine: Machine, node: Node) -> Cell:
    container = machine.evaluate(child(node, "argument"))
    keys = [machine.evaluate(key) for key in child(node, "indices").named_children]
    show_to_unseen(machine, keys, node)
    if len(keys) != 1:
        return skip(machine, node)
    container_methods.add_missing_key(machine, container, keys[0], node)
    return standard_library.element(machine, container, keys[0].value, node)


@_expression("pointer_expression")
def _pointer_operation(machine: Machine, node: Node) -> Cell:
    """Evaluates `*pointer` and `&variable`."""
    operand = child(node, "argument")
    cell = machine.evaluate(operand)
    if isinstance(cell.value, Overloads):
        return cell
    if operators.symbol_of(node) == "*":
        return calls.dereference(machine, cell, node)
    # Through the address of an element, the other elements can be reached too.
    may_be_element = operand.type in _MAY_GIVE_ELEMENT and not cell.holds_object
    if may_be_element or operand.type == "subscript_expression":
        return skip(machine, node)
    return Cell(Pointer([cell]))


# Operators


@_expression("parenthesized_expression", "comma_expression", "type_descriptor")
def _sequence(machine: Machine, node: Node) -> Cell:
    """Evaluates brackets, the comma operator, or a template argument that was read as a type."""
    parts = node.named_children
    if parts[0].type == "compound_statement":
        return skip(machine, parts[0])
    cells = [machine.evaluate(part) for part in parts]
    return cells[-1]


@_expression("unary_expression")
def _unary(machine: Machine, node: Node) -> Cell:
    symbol = operators.symbol_of(node)
    value = machine.evaluate(child(node, "argument")).value
    if symbol == "!":
        return Cell(integers.negation(machine.truth(value)))
    if symbol == "compl":
        symbol = "~"
    return Cell(operators.unary(symbol, value))


@_expression("binary_expression")
def _binary(machine: Machine, node: Node) -> Cell:
    symbol = operators.symbol_of(node)
    if symbol == "/" and (count := _element_count(machine, node)):
        return count
    left = machine.evaluate(child(node, "left"))
    if symbol in ("&&", "||"):
        return _short_circuit(machine, symbol, machine.truth(left.value), node)
    right = machine.evaluate(child(node, "right"))
    if symbol == ">>" and not isinstance(left.value, int | Open):  # It reads from a stream.
        pass_to_unseen(machine, [right], node)
    elif left.holds_object or right.holds_object:  # The operator is overloaded.
        pass_to_unseen(machine, [left, right], node)
    elif isinstance(left.value, Unknown) and symbol not in ("==", "!="):
        show_to_unseen(machine, [right], node)
    return Cell(_operate(machine, symbol, left, right, node))


def _operate(machine: Machine, symbol: str, left: Cell, right: Cell, at: Node) -> Value:
    result = operators.binary(symbol, decayed(left.value), decayed(right.value))
    if isinstance(result, Unknown) and symbol in ("+", "-"):
        # Anything that an operand points to may be changed through the unknown result.
        for operand in (left, right):
            if operand.is_buffer or isinstance(decayed(operand.value), Pointer):
                machine.invalidate(operand, f"it may be changed through {machine.quote(at)}")
    return result


def _element_count(machine: Machine, division: Node) -> Cell | None:
    """Evaluates the idiom `sizeof(array) / sizeof(array[0])`."""
    code = "".join(text(division)[:_LONGEST_ELEMENT_COUNT].split())
    idiom = _ELEMENT_COUNT.fullmatch(code)
    if idiom is None:
        return None
    names = (
        node
        for node in syntax.descendants(division)
        if node.type in ("identifier", "type_identifier")
    )
    array = machine.evaluate(next(names)).value
    if not isinstance(array, Items) or not array.is_c_array:
        return None
    if idiom["pointer_type"] and not array.type.argument(0).pointer:
        return None
    return Cell(Unsigned(len(array.cells)))


def _short_circuit(machine: Machine, symbol: str, left: Truth, node: Node) -> Cell:
    is_and = symbol == "&&"
    runs_right = left if is_and else integers.negation(left)
    if runs_right is False:
        return Cell(left)
    with machine.only_if(runs_right, child(node, "left"), is_taken_if=is_and):
        right = machine.truth(machine.evaluate(child(node, "right")).value)
    return Cell(integers.logical(symbol, left, right))


@_expression("conditional_expression")
def _choice(machine: Machine, node: Node) -> Cell:
    if node.child_by_field_name("consequence") is None:  # It is GNU's `a ?: b`.
        return skip(machine, node)
    test = child(node, "condition")
    holds = machine.truth(machine.evaluate(test).value)
    if isinstance(holds, Open):
        raise Undecided(holds)
    if isinstance(holds, bool):
        taken, other = ("consequence", "alternative") if holds else ("alternative", "consequence")
        return _with_common_type(machine, machine.evaluate(child(node, taken)), child(node, other))
    for branch, is_taken_if in (("consequence", True), ("alternative", False)):
        with machine.only_if(holds, test, is_taken_if):
            cell = machine.evaluate(child(node, branch))
        if not isinstance(cell.value, str | int | float) or cell.is_buffer or _may_be_written(node):
            pass_to_unseen(machine, [cell], node)
    return Cell(Unknown(f"it depends on {machine.quote(test)}, which opscan cannot decide"))


def _with_common_type(machine: Machine, taken: Cell, other: Node) -> Cell:
    """In `test ? 1 : 2.5`, the branch that is not taken turns the 1 into a `double`."""
    if type(taken.value) not in (int, numbers.Long, Unsigned):
        return taken
    other_value: Value = None
    if other.type == "number_literal":
        other_value = numbers.literal(text(other))
    elif other.type in ("identifier", "qualified_identifier"):
        other_value = name_lookup.value_of(machine, other).value
    if isinstance(other_value, float):
        return bind(machine, _TYPE_OF_VALUE[type(other_value)], taken, other)
    return taken


def _may_be_written(node: Node) -> bool:
    """Whether the expression may be bound to a reference or assigned to, and is not only read."""
    parent = node.parent
    if parent is None:
        return True
    if parent.type == "init_declarator":
        return child(parent, "declarator").type == "reference_declarator"
    return parent.type != "assignment_expression" or child(parent, "right") != node


# Assignments


@_expression("assignment_expression")
def _assignment(machine: Machine, node: Node) -> Cell:
    source = machine.evaluate(child(node, "right"))
    target = machine.evaluate(child(node, "left"))
    symbol = operators.symbol_of(node)
    if isinstance(target.value, HostObject):
        call = Call(f"operator{symbol}", [source], node, node)
        return machine.host.call_method(target, call) or skip(machine, node)
    if isinstance(target.value, Record) or target.is_invalid:
        pass_to_unseen(machine, [target, source], node)
        return target
    is_own_pointer = symbol == "=" and target.type.pointer
    if isinstance(target.value, Unknown) and not is_own_pointer:
        show_to_unseen(machine, [source], node)
    if symbol != "=":
        source = Cell(_operate(machine, symbol.removesuffix("="), target, source, node))
    _store(machine, target, source, node)
    return target


@_expression("update_expression")
def _increment_or_decrement(machine: Machine, node: Node) -> Cell:
    target = machine.evaluate(child(node, "argument"))
    before = Cell(target.value)
    sign = operators.symbol_of(node)[0]
    _store(machine, target, Cell(operators.binary(sign, target.value, 1)), node)
    is_prefix = node.children[0].type in ("++", "--")
    return target if is_prefix else before


def _store(machine: Machine, target: Cell, source: Cell, at: Node) -> None:
    value = convert(machine, _type_of_variable(target), source, at)
    if isinstance(value, float) and isinstance(target.value, int):
        value = Unknown("opscan does not know the type of the variable that takes a fraction")
    if isinstance(target.value, Items):
        # References to its elements would go on seeing the old ones.
        machine.invalidate(Cell(target.value), f"the list is replaced on {machine.where(at)}")
    machine.assign(target, value, at)


def _type_of_variable(variable: Cell) -> Type:
    """The declared type, or if that says too little, the type of the value that it holds."""
    declared = variable.type._replace(reference=False)
    if isinstance(variable.value, Items) and not variable.value.is_c_array:
        return variable.value.type
    if declared.name in types.BUILT_IN:
        return declared
    return _TYPE_OF_VALUE.get(type(variable.value), declared)
