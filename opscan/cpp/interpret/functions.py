"""Running a function or a lambda."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise

from tree_sitter import Node

from opscan import limits
from opscan.cpp.interpret.conversion import bind
from opscan.cpp.interpret.copying import copy
from opscan.cpp.interpret.escapes import can_register, give_up, hand_over
from opscan.cpp.interpret.machine import Jump, Machine
from opscan.cpp.interpret.overloads import choose
from opscan.cpp.interpret.templates import template_values
from opscan.cpp.interpret.values import Cell, Closure, Frame, Items, Overloads, Record, Unknown, type_key
from opscan.cpp.opdef.recorder import Rows
from opscan.cpp.parse import syntax
from opscan.cpp.parse.program import Function
from opscan.cpp.parse.syntax import Declarator, child, excerpt, text
from opscan.cpp.parse.types import AUTO, C_ARRAY, PACK, Type, parse_type
from opscan.cpp.text.lexer import words

_DEEP = limits.NESTING // 8  # calls


def call(m: Machine, overloads: Overloads, this: Cell | None, arguments: Sequence[Cell], at: Node) -> Cell:
    function = choose(m, overloads.functions, arguments)
    if function is None:
        return give_up(m, at, f"cannot tell which overload {excerpt(at)} calls")
    if function.body is None:
        return call_unseen(m, function, this, arguments, at)
    if not should_follow(m, function.body, at):
        return give_up(m, at)
    frame = frame_of(m, function, this)
    frame.scope.variables |= template_values(m, function.template, overloads.template_arguments)
    m.entered.add(function)
    with running(m, frame, function.name, function.body, at):
        pass_arguments(m, function.parameters, function.parameter_list, arguments, at)
        return run_body(m, function.body, function.returns)


def frame_of(m: Machine, function: Function, this: Cell | None) -> Frame:
    owner = m.program.classes.get(function.scope)
    frame = Frame(function.scope, owner, this if owner else None)
    if owner and this and isinstance(this.value, Record):
        frame.scope.variables |= this.value.templates.get(owner, {})
    return frame


def call_unseen(m: Machine, function: Function, this: Cell | None, arguments: Sequence[Cell], at: Node) -> Cell:
    """A function that is declared here and defined elsewhere. It can change only what it gets by reference."""
    given = [this] if this and function.scope in m.program.classes else []
    for index, argument in enumerate(arguments):
        declared = function.parameters[index].type if index < len(function.parameters) else AUTO
        by_reference = declared.reference and not declared.const
        given.append(argument if by_reference or argument.holds_identity else Cell(copy(m, argument.value)))
    hand_over(m, given, at)
    return Cell(Unknown(f"{function.name} is defined in another file"))


def should_follow(m: Machine, body: Node, at: Node) -> bool:
    """Recursion in doubt would never end, and long work matters only if it can register."""
    if m.doubts and body in m.running:
        return False
    return not (m.is_impatient or len(m.running) > _DEEP) or can_register(m, at)


@contextmanager
def running(m: Machine, frame: Frame, name: str, body: Node, at: Node | None) -> Iterator[None]:
    """Enters a function that was called `at` some place, or by the SDK."""
    outer, m.frame = m.frame, frame
    m.running.append(body)
    if at is not None:
        m.recorder.trail.append((name, Rows(syntax.row(at), syntax.last_row(at))))
    yield
    if at is not None:
        m.recorder.trail.pop()
    m.running.pop()
    m.frame = outer


def pass_arguments(
    m: Machine, parameters: Sequence[Declarator], written: Node | None, arguments: Sequence[Cell], at: Node
) -> None:
    cells = [
        bind(m, each.type, arguments[index] if index < len(arguments) else _default(m, each), at)
        for index, each in enumerate(parameters)
    ]
    for each, cell, given in zip(parameters, cells, [*arguments, *cells], strict=False):
        if each.name is not None:
            # A parameter written as an array is a pointer.
            m.frame.scope.variables[text(each.name)] = given if each.type.name == C_ARRAY else cell
    rest = arguments[len(parameters) :]
    if written is not None and (pack := syntax.pack_name(written)):
        each_one = AUTO._replace(reference="&" in text(written.named_children[-1]))
        m.frame.scope.variables[pack] = Cell(Items([bind(m, each_one, each, at) for each in rest], PACK))
    else:
        hand_over(m, rest, at)


def _default(m: Machine, parameter: Declarator) -> Cell:
    return m.evaluate(parameter.value) if parameter.value else Cell(Unknown("no argument is given for it"))


def run_body(m: Machine, body: Node, returns: Type) -> Cell:
    if b"goto" in (body.text or b"") and "goto" in words(text(body)):
        since = len(m.doubts)
        unknown = give_up(m, body, "opscan does not follow the `goto` in this function")
        m.land(since, Jump.RETURN)
        return unknown
    for row, header in m.unit.missing_headers:
        if syntax.row(body) < row <= syntax.last_row(body):
            m.recorder.problem(syntax.row(body), f'this function includes "{header}", which was not found')
    since = len(m.doubts)
    m.execute(body)
    result = m.frame.result
    if m.land(since, Jump.RETURN) or result is None:
        if result is not None:
            m.lose(result, "a function may return it")
        return Cell(Unknown(f"opscan cannot tell what the function on {m.where(body)} returns"))
    return bind(m, returns, result, body)


def make_closure(m: Machine, node: Node) -> Cell:
    captures = child(node, "captures")
    listed = [text(each).strip() for each in captures.children if each.type not in "[],"]
    by_reference = {after for before, after in pairwise(listed) if before == "&"}
    copies_all = listed[:1] == ["="]
    frame = Frame(m.frame.namespace, m.frame.owner, m.frame.this)
    if "*" in listed and frame.this is not None:  # [*this]
        frame.this = Cell(copy(m, frame.this.value))
    statics, copied = set(m.statics.values()), set()
    for name in (each for word in words(text(node)) for each in (word, type_key(word))):
        if (scope := m.frame.scope.holder(name)) is not None:
            cell = scope.variables[name]
            if (copies_all or name in listed) and name not in by_reference and cell not in statics:
                cell = Cell(copy(m, cell.value), cell.type, cell.const)
                copied.add(name)
            frame.scope.variables[name] = cell
            frame.scope.conditions[name] = scope.conditions.get(name, ())
    for capture in captures.named_children:
        if capture.type == "lambda_capture_initializer":
            name, cell = text(child(capture, "left")), m.evaluate(child(capture, "right"))
            if not text(capture).startswith("&"):
                cell = Cell(copy(m, cell.value))
                copied.add(name)
            frame.scope.variables[name] = cell
    return Cell(Closure(node, frame, frozenset(copied)))


def call_closure(m: Machine, closure: Closure, arguments: Sequence[Cell], at: Node, name: str) -> Cell:
    body = child(closure.node, "body")
    if not should_follow(m, body, at):
        return give_up(m, at)
    signature = closure.node.child_by_field_name("declarator")
    written = signature.child_by_field_name("parameters") if signature else None
    trailing = [each for each in (signature.named_children if signature else ()) if each.type == "trailing_return_type"]
    captured = closure.frame
    with running(m, Frame(captured.namespace, captured.owner, captured.this, captured.scope), name, body, at):
        pass_arguments(m, syntax.parameters(written), written, arguments, at)
        return run_body(m, body, parse_type(text(trailing[0].named_children[0])) if trailing else AUTO)
