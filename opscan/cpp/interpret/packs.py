"""Parameter packs, where they are expanded."""

from collections.abc import Sequence

from tree_sitter import Node

from opscan.cpp.interpret.escapes import give_up
from opscan.cpp.interpret.machine import Machine
from opscan.cpp.interpret.values import Cell, Items, Scope, Unknown, parts_of
from opscan.cpp.parse import types
from opscan.cpp.parse.syntax import child, text
from opscan.cpp.text.lexer import words


def can_expand(m: Machine, expressions: Sequence[Node]) -> bool:
    return all(_pack_in(m, each) for each in expressions if each.type == "parameter_pack_expansion")


def arguments_from(m: Machine, expressions: Sequence[Node]) -> list[Cell]:
    """The values of a list in round brackets or braces, with its packs expanded."""
    cells = []
    for expression, cell in zip(expressions, m.evaluate_all(expressions), strict=True):
        is_pack = expression.type == "parameter_pack_expansion" and isinstance(cell.value, Items)
        cells += parts_of(cell.value) if is_pack else [cell]
    return cells


def _pack_in(m: Machine, pattern: Node) -> tuple[str, list[Cell]] | None:
    """The name and arguments of the one parameter pack that an expression mentions."""
    visible = (
        (name, scope.variables[name].value) for name in words(text(pattern)) if (scope := m.frame.scope.holder(name))
    )
    packs = [(name, value.cells) for name, value in visible if isinstance(value, Items) and value.type is types.PACK]
    return packs[0] if len(packs) == 1 else None


def expand(m: Machine, node: Node) -> Cell:
    """`pattern...`, and the fold `(pattern, ...)`."""
    is_fold, pack = node.type == "fold_expression", _pack_in(m, node)
    if pack is None or node.named_child_count != 1 or (is_fold and child(node, "operator").type != ","):
        return give_up(m, node)
    outer, results = m.frame.scope, []
    for argument in pack[1]:
        m.frame.scope = Scope(outer)
        m.frame.scope.variables[pack[0]] = argument
        results.append(m.evaluate(node.named_children[0]))
    m.frame.scope = outer
    return Cell(Unknown("it is the value of a fold") if is_fold else Items(results, types.PACK))
