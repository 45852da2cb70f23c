"""Running a function or a lambda."""

from collections.abc import Sequence
from itertools import pairwise

from tree_sitter import Node

from opscan import limits
from opscan.cpp.interpret.copying import copy
from opscan.cpp.interpret.initialisation import bind
from opscan.cpp.interpret.machine import Activation, Jump, Machine
from opscan.cpp.interpret.overloads import choose
from opscan.cpp.interpret.templates import deduced_types, template_values
from opscan.cpp.interpret.unfollowed_code import may_have_effect, pass_to_unseen, skip
from opscan.cpp.interpret.values import Cell, Closure, Frame, Items, Overloads, Unknown, type_key
from opscan.cpp.parse import syntax
from opscan.cpp.parse.program import Function
from opscan.cpp.parse.syntax import Declarator, child, excerpt, text
from opscan.cpp.parse.types import AUTO, C_ARRAY, PACK, Type, parse_type

_DEEP_CALLS = limits.NESTING // 8


def call(
    machine: Machine, overloads: Overloads, this: Cell | None, arguments: Sequence[Cell], at: Node
) -> Cell:
    function = choose(machine, overloads.functions, arguments)
    if function is None:
        return skip(machine, at, f"cannot tell which overload {excerpt(at)} calls")
    if function.body is None:
        return _call_defined_elsewhere(machine, function, this, arguments, at)
    if not should_follow(machine, function.body, at):
        return skip(machine, at)
    frame = frame_of(machine, function, this)
    deduced = deduced_types(function, arguments)
    frame.scope.variables |= template_values(
        machine, function.template, overloads.template_arguments, deduced
    )
    machine.entered.add(function)
    with machine.running(frame, Activation(function.name, function.body, at)):
        pass_arguments(machine, function.parameters, function.parameter_list, arguments, at)
        return run_body(machine, function.body, function.returns)


def frame_of(machine: Machine, function: Function, this: Cell | None) -> Frame:
    owner = machine.program.classes.get(function.scope)
    if owner is None:
        return Frame(function.scope)
    frame = Frame(function.scope, owner, this)
    if frame.record:
        frame.scope.variables |= frame.record.templates.get(owner, {})
    return frame


def _call_defined_elsewhere(
    machine: Machine, function: Function, this: Cell | None, arguments: Sequence[Cell], at: Node
) -> Cell:
    """Such a function can change only what it gets by reference or through a pointer."""
    passed = []
    if this and function.scope in machine.program.classes:
        passed.append(this)
    parameter_types = (parameter.type for parameter in function.parameters)
    for argument in arguments:
        declared = next(parameter_types, AUTO)
        if _can_change(declared, argument):
            passed.append(argument)
        else:
            passed.append(Cell(copy(machine, argument.value)))
    pass_to_unseen(machine, passed, at)
    return Cell(Unknown(f"{function.name} is defined in another file"))


def _can_change(parameter: Type, argument: Cell) -> bool:
    if argument.holds_object or (parameter.reference and not parameter.const):
        return True
    # An array is passed as a pointer to its first element.
    return argument.type.name == C_ARRAY and not (parameter.to_const or parameter.const)


def should_follow(machine: Machine, body: Node, at: Node) -> bool:
    """Recursion in doubt would never end.

    Long work is worth it only if it may have the host's effect.
    """
    if machine.doubt and machine.is_running(body):
        return False
    if machine.is_over_budget or len(machine.stack) > _DEEP_CALLS:
        return may_have_effect(machine, at)
    return True


def pass_arguments(
    machine: Machine,
    parameters: Sequence[Declarator],
    parameter_list: Node | None,
    arguments: Sequence[Cell],
    at: Node,
) -> None:
    """Declares the parameters in the current frame."""
    variables = {}
    remaining = iter(arguments)
    for parameter in parameters:
        given = next(remaining, None)
        cell = bind(machine, parameter.type, given or _default_argument(machine, parameter), at)
        if given and parameter.type.name == C_ARRAY:  # Such a parameter is a pointer.
            cell = given
        if parameter.name is not None:
            variables[text(parameter.name)] = cell
    machine.frame.scope.variables |= variables
    if parameter_list is not None and (pack_name := syntax.pack_name(parameter_list)):
        element = AUTO._replace(reference="&" in text(parameter_list.named_children[-1]))
        pack = Items([bind(machine, element, argument, at) for argument in remaining], PACK)
        machine.frame.scope.variables[pack_name] = Cell(pack)
    elif len(arguments) > len(parameters):
        pass_to_unseen(machine, remaining, at)


def _default_argument(machine: Machine, parameter: Declarator) -> Cell:
    if parameter.value is None:
        return Cell(Unknown("no argument is given for it"))
    return machine.evaluate(parameter.value)


def run_body(machine: Machine, body: Node, returns: Type) -> Cell:
    earlier_doubts = machine.doubt_count
    code = text(body)
    if "goto" in code and "goto" in machine.program.words_in(code):
        unknown = skip(machine, body, "opscan does not follow the `goto` in this function")
        machine.land(earlier_doubts, Jump.RETURN)
        return unknown
    for header in machine.unit.missing_within(syntax.row(body), syntax.last_row(body)):
        message = f'this function includes "{header.include.name}", which was not found'
        machine.host.report_unanswerable(syntax.row(body), message)
    machine.execute(body)
    result = machine.frame.result
    may_have_returned_earlier = machine.land(earlier_doubts, Jump.RETURN)
    if result is not None:
        if not may_have_returned_earlier:
            return bind(machine, returns, result, body)
        machine.invalidate(result, "a function may return it")
    return Cell(Unknown(f"opscan cannot tell what the function on {machine.where(body)} returns"))


def make_closure(machine: Machine, node: Node) -> Cell:
    """Evaluates a lambda expression."""
    captures = child(node, "captures")
    tokens = [text(token).strip() for token in captures.children if token.type not in "[],"]
    outer = machine.frame
    frame = Frame(outer.namespace, outer.owner, outer.this)
    if "*" in tokens and outer.this is not None:  # The capture is `*this`.
        frame.this = Cell(copy(machine, outer.this.value))
    copied = _capture_variables(machine, node, tokens, frame)
    for capture in captures.named_children:
        if capture.type == "lambda_capture_initializer":
            name = text(child(capture, "left"))
            cell = machine.evaluate(child(capture, "right"))
            if not text(capture).startswith("&"):
                cell = bind(machine, AUTO, cell, capture)
                copied.add(name)
            frame.scope.variables[name] = cell
    return Cell(Closure(node, frame, frozenset(copied)))


def _capture_variables(machine: Machine, node: Node, tokens: list[str], frame: Frame) -> set[str]:
    """Puts the locals that a lambda mentions into its frame.

    Returns the names of those that it copies.
    """
    by_reference = {token for previous, token in pairwise(tokens) if previous == "&"}
    copies_by_default = tokens[:1] == ["="]
    mentioned = machine.program.words_in(text(node))
    copied = set()
    for name in mentioned | set(map(type_key, mentioned)):
        scope = machine.frame.scope.declaring(name)
        if scope is None:
            continue
        cell = scope.variables[name]
        is_by_value = (copies_by_default or name in tokens) and name not in by_reference
        if is_by_value and cell not in machine.statics:
            cell = Cell(copy(machine, cell.value), cell.type, cell.const)
            copied.add(name)
        frame.scope.variables[name] = cell
        frame.scope.conditions[name] = scope.conditions.get(name, ())
    return copied


def call_closure(
    machine: Machine, closure: Closure, arguments: Sequence[Cell], at: Node, name: str
) -> Cell:
    body = child(closure.node, "body")
    if not should_follow(machine, body, at):
        return skip(machine, at)
    parameter_list = None
    returns = AUTO
    if declarator := closure.node.child_by_field_name("declarator"):
        parameter_list = declarator.child_by_field_name("parameters")
        for part in declarator.named_children:
            if part.type == "trailing_return_type":
                returns = parse_type(text(part.named_children[0]))
    captured = closure.frame
    frame = Frame(captured.namespace, captured.owner, captured.this, captured.scope)
    with machine.running(frame, Activation(name, body, at)):
        pass_arguments(machine, syntax.parameters(parameter_list), parameter_list, arguments, at)
        return run_body(machine, body, returns)
