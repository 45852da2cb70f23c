"""`=`, the compound assignments, `++` and `--`."""

from tree_sitter import Node

from opscan.cpp.interpret import arithmetic
from opscan.cpp.interpret.arithmetic import Unsigned
from opscan.cpp.interpret.conversion import convert
from opscan.cpp.interpret.escapes import give_up, hand_over, leak
from opscan.cpp.interpret.machine import Machine
from opscan.cpp.interpret.values import CORE, Cell, Items, Record, Unknown
from opscan.cpp.parse import types
from opscan.cpp.parse.syntax import child
from opscan.cpp.parse.types import parse_type


def assign(m: Machine, node: Node) -> Cell:
    source, target = m.evaluate(child(node, "right")), m.evaluate(child(node, "left"))
    if target.holds_identity and not isinstance(target.value, Record):
        return give_up(m, node) if target.value is CORE else target
    if isinstance(target.value, Record) or target.lost:
        hand_over(m, [target, source], node)
        return target
    symbol = arithmetic.symbol_of(node)
    is_own_pointer = symbol == "=" and target.type.pointer
    if isinstance(target.value, Unknown) and not is_own_pointer:
        leak(m, [source], node)
    if symbol != "=":
        source = Cell(arithmetic.binary(symbol[:-1], target.value, source.value))
    _store(m, target, source, node)
    return target


def _store(m: Machine, target: Cell, source: Cell, at: Node) -> None:
    declared = target.type._replace(reference=False)
    if declared.name == "auto" and isinstance(target.value, Items):
        declared = target.value.type
    elif declared.name not in types.BUILT_IN and type(target.value) in (str, bool, Unsigned):
        declared = parse_type({str: "std::string", bool: "bool", Unsigned: "size_t"}[type(target.value)])
    value = convert(m, declared, source, at)
    if isinstance(target.value, Items):  # references to its elements would go on seeing the old ones
        m.lose(Cell(target.value), f"the list is replaced on {m.where(at)}")
    m.assign(target, value, at)


def update(m: Machine, node: Node) -> Cell:
    target = m.evaluate(child(node, "argument"))
    before = Cell(target.value)
    _store(m, target, Cell(arithmetic.binary(arithmetic.symbol_of(node)[0], target.value, 1)), node)
    return target if node.children[0].type in ("++", "--") else before
