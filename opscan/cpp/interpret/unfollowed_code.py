"""What happens where the evaluator cannot follow the code.

Every value that the code may change becomes unknown. If the code may have the host's effect, that
is a problem.
"""

import re
from collections.abc import Iterable

from tree_sitter import Node

from opscan.cpp.interpret.machine import Jump, Machine
from opscan.cpp.interpret.values import (
    Cell,
    Unknown,
    code_of,
    host_object_of,
    is_watched,
    reachable,
)
from opscan.cpp.parse import syntax
from opscan.cpp.parse.syntax import excerpt

_JUMPS = re.compile(r"\b(?:return|break|continue|goto|throw)\b")
_LOOPS = frozenset({"for_statement", "for_range_loop", "while_statement", "do_statement"})


def skip(machine: Machine, node: Node, why: str = "") -> Cell:
    """Steps over code without following it. Returns its value, which is unknown."""
    why = why or f"opscan does not follow {excerpt(node)}"
    if may_have_effect(machine, node):
        machine.host.report(node, f"{why}, and it may {machine.host.effect}")
    code = syntax.text(node)
    reason = f"{machine.quote(node)} may change it"
    if machine.is_over_budget:
        reason += ", and the file is too near the limit on evaluation to follow that"
    _invalidate_names(machine, code, reason)
    may_be_statement = node.has_error or not node.type.endswith("expression")
    if may_be_statement and _may_jump_out(node, code):
        machine.doubt_until(Jump.RETURN, f"{machine.quote(node)} does not jump away")
    return Cell(Unknown(why))


def pass_to_unseen(machine: Machine, arguments: Iterable[Cell], at: Node) -> None:
    """The arguments go to code that opscan cannot see, which may change them or call them."""
    reason = f"{machine.quote(at)} may change it"
    for argument in arguments:
        if _gives_access_to_effect(machine, argument):
            message = (
                f"{excerpt(at)} may {machine.host.effect}, in code that opscan cannot see or follow"
            )
            machine.host.report(at, message)
        for cell in list(reachable(argument)):
            _invalidate_names(machine, code_of(cell.value), reason)
        machine.invalidate(argument, reason)


def show_to_unseen(machine: Machine, cells: Iterable[Cell], at: Node) -> None:
    """The values, but not the variables, may reach unseen code.

    That matters only for the host's objects.
    """
    for cell in cells:
        host_objects = [found for part in reachable(cell) if (found := host_object_of(part.value))]
        if any(host_object.is_watched for host_object in host_objects):
            pass_to_unseen(machine, [cell], at)
        for host_object in host_objects:
            host_object.invalidate(f"{machine.quote(at)} may change it")


def may_have_effect(machine: Machine, node: Node) -> bool:
    """Whether the code may have the host's effect, by itself or through a variable."""
    code = syntax.text(node)
    # After a stray quote, a call may look like part of a string.
    if node.has_error and machine.host.may_have_effect(re.sub("[\"']", " ", code)):
        return True
    if machine.host.may_have_effect(code):
        return True
    names = machine.program.words_in(code)
    cells = _locals(machine, names) + _fields_and_statics(machine, names)
    return any(_gives_access_to_effect(machine, cell) for cell in cells)


def _may_jump_out(node: Node, code: str) -> bool:
    jumps = set(_JUMPS.findall(code))
    if node.type in _LOOPS:
        jumps -= {"break", "continue"}
    return bool(jumps)


def _gives_access_to_effect(machine: Machine, start: Cell) -> bool:
    for cell in reachable(start):
        if is_watched(cell.value):
            return True
        code = code_of(cell.value)
        if code and machine.host.may_have_effect(code):
            return True
    return False


def _locals(machine: Machine, names: set[str]) -> list[Cell]:
    cells = []
    for name in sorted(names):
        if scope := machine.frame.scope.declaring(name):
            cells.append(scope.variables[name])
    return cells


def _fields_and_statics(machine: Machine, names: set[str]) -> list[Cell]:
    fields = []
    if record := machine.frame.record:
        fields = [cell for (_, name), cell in record.fields.items() if name in names]
    return fields + machine.statics.named(names)


def _invalidate_names(machine: Machine, code: str, reason: str) -> None:
    if not code:
        return
    mentioned = machine.program.words_in(code)
    reached = machine.program.closure(mentioned)
    machine.invalid_names |= reached
    # The functions that the code calls can change fields and globals, but not our locals.
    for cell in _locals(machine, mentioned) + _fields_and_statics(machine, reached):
        machine.invalidate(cell, reason)
