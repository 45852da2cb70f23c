"""What happens where the evaluator cannot follow: values become unknown, and a possible registration is a problem."""

import re
from collections.abc import Iterable

from tree_sitter import Node

from opscan.cpp.interpret.machine import Doubt, Jump, Machine
from opscan.cpp.interpret.values import Cell, Record, Unknown, code_of, gives_access_to_definition, reachable
from opscan.cpp.opdef import sdk
from opscan.cpp.parse import syntax
from opscan.cpp.parse.syntax import excerpt
from opscan.cpp.text.lexer import words

_JUMPS = re.compile(r"\b(?:return|break|continue|goto|throw)\b")


def hand_over(m: Machine, arguments: Iterable[Cell], at: Node) -> None:
    """The arguments go to code that opscan cannot see."""
    reason = f"{excerpt(at)} on {m.where(at)} may change it"
    for argument in arguments:
        if _may_register_through(m, argument):
            m.report(at, f"{excerpt(at)} may register SoCs, in code that opscan cannot see or follow")
        for cell in list(reachable(argument)):
            _lose_names(m, code_of(cell.value), reason)
        m.lose(argument, reason)


def leak(m: Machine, cells: Iterable[Cell], at: Node) -> None:
    """The values, unchanged, may reach code that opscan cannot see. That matters only for the definition itself."""
    hand_over(m, [each for each in cells if any(gives_access_to_definition(one.value) for one in reachable(each))], at)


def can_register(m: Machine, node: Node) -> bool:
    code = syntax.text(node)
    if node.has_error and sdk.BY_NAME in code:  # after a stray quote, a call may look like part of a string
        return True
    cells = _locals(m, words(code)) + _lasting_cells(m, words(code))
    return m.program.can_register(code) or any(_may_register_through(m, cell) for cell in cells)


def give_up(m: Machine, node: Node, why: str = "") -> Cell:
    """Steps over code without following it."""
    why = why or f"opscan does not follow {excerpt(node)}"
    if can_register(m, node):
        m.report(node, f"{why}, and it may register SoCs")
    code = syntax.text(node)
    _lose_names(m, code, f"{excerpt(node)} on {m.where(node)} may change it")
    if (node.has_error or not node.type.endswith("expression")) and _may_jump_out(node, code):
        m.doubts.append(Doubt(f"{excerpt(node)} on {m.where(node)} does not jump away", Jump.RETURN))
    return Cell(Unknown(why))


def _may_jump_out(node: Node, code: str) -> bool:
    is_loop = node.type in ("for_statement", "for_range_loop", "while_statement", "do_statement")
    return any(not is_loop or jump not in ("break", "continue") for jump in _JUMPS.findall(code))


def _may_register_through(m: Machine, cell: Cell) -> bool:
    return any(
        gives_access_to_definition(each.value) or ((code := code_of(each.value)) and m.program.can_register(code))
        for each in reachable(cell)
    )


def _locals(m: Machine, names: set[str]) -> list[Cell]:
    return [scope.variables[name] for name in sorted(names) if (scope := m.frame.scope.holder(name))]


def _lasting_cells(m: Machine, names: set[str]) -> list[Cell]:
    """The fields and statics in play that have one of these names."""
    this = m.frame.this.value if m.frame.this else None
    cells = [cell for (_, name), cell in this.fields.items() if name in names] if isinstance(this, Record) else []
    return cells + [cell for key, cell in m.statics.items() if key.name in names]


def _lose_names(m: Machine, code: str, reason: str) -> None:
    if not code:
        return
    own = words(code)
    implied = m.program.closure(own)
    m.lost_names |= implied
    # The functions that it calls can change fields and globals, but no local of this one.
    for cell in _locals(m, own) + _lasting_cells(m, implied):
        m.lose(cell, reason)
