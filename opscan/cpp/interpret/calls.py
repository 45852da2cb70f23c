"""Call expressions: finds out what is called, and hands over to whatever knows its meaning."""

from collections.abc import Sequence

from tree_sitter import Node

from opscan.cpp.interpret import functions, library, names
from opscan.cpp.interpret.conversion import bind, make
from opscan.cpp.interpret.escapes import give_up, hand_over, leak
from opscan.cpp.interpret.lookup import compiled, is_definition_class, lineage, resolve
from opscan.cpp.interpret.machine import Machine
from opscan.cpp.interpret.packs import arguments_from, can_expand
from opscan.cpp.interpret.values import (
    CORE,
    DESCRIPTION,
    Cell,
    Closure,
    CString,
    Items,
    Overloads,
    Pointer,
    Record,
    Unknown,
)
from opscan.cpp.opdef import registering, sdk
from opscan.cpp.opdef.suspects import suspect_macro, suspect_method
from opscan.cpp.parse import syntax, types
from opscan.cpp.parse.program import Class, Function
from opscan.cpp.parse.syntax import Name, child, excerpt, text
from opscan.cpp.parse.types import parse_type
from opscan.cpp.preprocess.conditions import Open

_CASTS = frozenset({"static_cast", "const_cast", "dynamic_cast"})
_NAMED = frozenset({"identifier", "qualified_identifier", "template_function", "primitive_type"})
_ENDINGS = frozenset({"abort", "exit", "_exit", "terminate"})


def evaluate_call(m: Machine, node: Node) -> Cell:
    callee, given = child(node, "function"), child(node, "arguments").named_children
    if not can_expand(m, given):
        return give_up(m, node)
    kind = callee.type
    if kind == "field_expression":
        receiver = object_of(m, callee)
        return _call_method(m, receiver, callee, arguments_from(m, given), node)
    if kind in _NAMED:
        return _call_named(m, callee, arguments_from(m, given), node)
    return _call_value(m, m.evaluate(callee), arguments_from(m, given), node, "a lambda")


def object_of(m: Machine, access: Node) -> Cell:
    """The object on the left of `.` or `->`."""
    cell = m.evaluate(child(access, "argument"))
    operator = child(access, "operator").type
    if operator == "->":
        return dereference(m, cell, access)
    return cell if operator == "." else give_up(m, access)


def dereference(m: Machine, cell: Cell, at: Node) -> Cell:
    return cell.value.target() if isinstance(cell.value, Pointer) else library.element(m, cell, 0, at)


def _call_value(m: Machine, callee: Cell, arguments: Sequence[Cell], at: Node, name: str) -> Cell:
    value = callee.value
    if isinstance(value, Pointer):
        value = value.target().value
    if isinstance(value, Closure):
        return functions.call_closure(m, value, arguments, at, name)
    if isinstance(value, Overloads):
        return functions.call(m, value, m.frame.this, arguments, at)
    if isinstance(value, Record) and value.of:
        operator = names.member(m, value, value.of, Name(("operator()",), at, None))
        if operator is not None and isinstance(operator.value, Overloads):
            return functions.call(m, operator.value, callee, arguments, at)
    hand_over(m, [callee, *arguments], at)
    if m.has_lost_registering_code:
        m.report(at, f"cannot tell what {excerpt(at)} calls, and it may register SoCs")
    return Cell(Unknown(f"cannot tell what {excerpt(at)} calls"))


def _call_named(m: Machine, callee: Node, arguments: Sequence[Cell], at: Node) -> Cell:
    name = syntax.name_of(callee)
    word, this = name.path[-1], m.frame.this
    if word in _CASTS and name.template_arguments and len(arguments) == 1:
        return bind(m, parse_type(text(name.template_arguments)[1:-1]), arguments[0], at)
    named_type, of = resolve(m, parse_type(text(callee)))
    if of is None and (found := names.find(m, name)) is not None:
        if len(name.path) == 1 and this and isinstance(this.value, Record):
            found = _overrider(m, this.value, found)
        return _call_value(m, found, arguments, at, word)
    if word == sdk.BY_ARCH:
        return registering.add_config_by_arch(m, arguments, at, name.last)
    if word == sdk.BY_NAME:
        return registering.add_config(m, Unknown("it is called on no object"), arguments, at, name.last)
    if this and isinstance(this.value, Record) and (word == sdk.CORE_ACCESSOR or sdk.DESCRIBING_METHOD.fullmatch(word)):
        return _call_sdk_method(this.value, word)
    if of is not None or named_type.name in types.BUILT_IN or named_type.name in (sdk.CONFIG_CLASS, sdk.ARCH_TYPE):
        return Cell(make(m, parse_type(text(callee)), arguments, at))
    if name.path[:-1] in ((), ("std",), ("",), ("", "std")):
        if word == "for_each" and (result := _for_each(m, arguments, at)):
            return result
        if word in _ENDINGS and not m.doubts:
            m.report(at, f"{excerpt(at)} ends the program before the definition is made")
        if word == "get" and name.template_arguments and arguments and isinstance(arguments[0].value, Items):
            return library.element(m, arguments[0], m.evaluate(name.template_arguments.named_children[0]).value, at)
        if result := library.call_function(m, word, arguments, at):
            return result
    return _call_undeclared(m, word, arguments, at)


def _for_each(m: Machine, arguments: Sequence[Cell], at: Node) -> Cell | None:
    match [each.value for each in arguments]:
        case [Pointer() as first, Pointer() as last, Closure() | Overloads()] if first.cells is last.cells:
            action = bind(m, types.AUTO, arguments[2], at)
            for cell in first.cells[first.index : last.index]:
                _call_value(m, action, [cell], at, "a lambda")
            return action
    return None


def _call_undeclared(m: Machine, word: str, arguments: Sequence[Cell], at: Node) -> Cell:
    """A function or macro of the SDK, of the standard library, or of a header that was not found."""
    spelled = text(child(at, "arguments"))
    is_statement = at.parent is not None and at.parent.type in ("expression_statement", "field_expression")
    if is_statement or (names.is_macro_style(word) and sdk.SOC_OR_ARCH.search(spelled)):
        suspect_macro(m, word, spelled, at, takes_config=any(each.type.name == sdk.CONFIG_CLASS for each in arguments))
    if is_statement:
        suspect_method(m, m.frame.owner, word, at)
    # A log line reads its arguments, which are often the very SoC that is registered next.
    is_message = any(isinstance(each.value, CString) and "%" in each.value for each in arguments)
    if is_message:
        arguments = [
            each for each in arguments if not isinstance(each.value, CString | int) or each.type.name == types.C_ARRAY
        ]
    hand_over(m, arguments, at)
    return Cell(Unknown(f"{excerpt(at)} is known only at run time"))


def _call_method(m: Machine, receiver: Cell, callee: Node, arguments: Sequence[Cell], at: Node) -> Cell:
    field = child(callee, "field")
    name = syntax.name_of(field.named_children[-1] if field.type == "dependent_name" else field)
    word, value = name.path[-1], receiver.value
    if isinstance(value, Record):
        return _call_member(m, receiver, value, callee, name, arguments, at)
    if word == sdk.BY_NAME:
        return registering.add_config(m, value, arguments, at, name.last)
    if word == sdk.BY_ARCH:
        return registering.add_config_by_arch(m, arguments, at, name.last)
    leak(m, arguments if value is DESCRIPTION or isinstance(value, Unknown) else (), at)
    if value is CORE or value is DESCRIPTION:
        return receiver
    if result := library.call_method(m, receiver, word, arguments, at):
        return result
    if word in m.program.values and isinstance(value, Unknown):
        return give_up(m, at, f"cannot tell which object {excerpt(at)} is called on")
    if word not in library.READING_METHODS and not sdk.DESCRIBING_METHOD.fullmatch(word):
        hand_over(m, [receiver, *arguments], at)
    elif word in ("at", "find") and not isinstance(value, str):  # their results give access to an element
        hand_over(m, [receiver], at)
    if isinstance(value, Open) and word in ("c_str", "data"):
        return receiver
    return Cell(value if isinstance(value, Unknown) else Unknown(f"opscan does not follow {excerpt(at)}"))


def _call_member(
    m: Machine, receiver: Cell, record: Record, callee: Node, name: Name, arguments: Sequence[Cell], at: Node
) -> Cell:
    word = name.path[-1]
    start = static_class(m, record, callee, name)
    if isinstance(start, Unknown):
        return give_up(m, at, start.reason)
    found = names.member(m, record, start, name) if start else None
    if found is None:
        if record.of is None or is_definition_class(m, record.of):
            suspect_method(m, record.of, word, at)
            return _call_sdk_method(record, word)
        return give_up(m, at, f"found no method {word} of {record.of.name}")
    if len(name.path) == 1:
        found = _overrider(m, record, found)
    if isinstance(found.value, Overloads):
        return functions.call(m, found.value, receiver, arguments, at)
    return _call_value(m, found, arguments, at, word)


def static_class(m: Machine, record: Record, access: Node, name: Name) -> Class | Unknown | None:
    """The class in which the search for a member starts. None stands for the SDK's own."""
    if len(name.path) > 1:
        return resolve(m, types.Type(name.path[:-1]))[1]
    if child(access, "argument").type == "this" or record.of is None:
        return m.frame.owner
    word = name.path[-1]
    holders = [each for each in lineage(m, record.of) if (each, word) in record.fields or m.program.members(each, word)]
    if len(holders) > 1:
        in_base = m.program.members(holders[-1], word)
        if not any(isinstance(each, Function) and each.is_virtual for each in in_base):
            return Unknown(f"cannot tell which class's {word} {excerpt(access)} means")
        return holders[-1]
    return record.of


def _overrider(m: Machine, record: Record, found: Cell) -> Cell:
    """For a virtual method, the one that the object's class gives it at this stage of construction."""
    if not isinstance(found.value, Overloads) or record.stage is None:
        return found
    chosen = []
    for function in found.value.functions:
        namesakes = [
            each
            for of in lineage(m, record.stage)
            for each in compiled(m, m.program.members(of, function.name))
            if isinstance(each, Function) and each.signature == function.signature
        ]
        is_virtual = function in namesakes and any(each.is_virtual for each in namesakes[namesakes.index(function) :])
        chosen.append(namesakes[0].with_defaults_of(function) if is_virtual else function)
    return Cell(Overloads(chosen, found.value.template_arguments))


def _call_sdk_method(record: Record, word: str) -> Cell:
    if word != sdk.CORE_ACCESSOR:
        return Cell(DESCRIPTION)
    return Cell(
        CORE if record.is_definition else Unknown("it belongs to another object than the one that OP_ADD makes")
    )
