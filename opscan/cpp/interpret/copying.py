"""A copy of a value: what it owns is duplicated, and what it only refers to is shared."""

from opscan.cpp.interpret.machine import Machine
from opscan.cpp.interpret.values import CORE, Cell, Closure, Frame, Items, Record, Unknown, Value


def copy(m: Machine, value: Value) -> Value:
    def copied(cell: Cell) -> Cell:
        m.steps.spend()
        return Cell(copy(m, cell.value), cell.type)

    if isinstance(value, Items):
        return Items([copied(each) for each in value.cells], value.type)
    if isinstance(value, Record):
        twin = Record(value.of)
        twin.templates = value.templates
        for (owner, name), cell in value.fields.items():
            is_reference = any(each.name == name and each.declarator.type.reference for each in owner.fields)
            twin.fields[owner, name] = cell if is_reference else copied(cell)
        return twin
    if isinstance(value, Closure) and value.copied:
        frame = Frame(value.frame.namespace, value.frame.owner, value.frame.this)
        captured = value.frame.scope.variables.items()
        frame.scope.variables = {name: copied(cell) if name in value.copied else cell for name, cell in captured}
        return Closure(value.node, frame, value.copied)
    return Unknown("it is a copy of AICore(), not the definition's own") if value is CORE else value
