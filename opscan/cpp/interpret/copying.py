"""A copy of a value: what it owns is duplicated, and what it only refers to is shared."""

from opscan.cpp.interpret.machine import Machine
from opscan.cpp.interpret.values import Cell, Closure, Frame, HostObject, Items, Record, Value


def copy(machine: Machine, value: Value) -> Value:
    if isinstance(value, Items):
        return Items([_copy_cell(machine, cell) for cell in value.cells], value.type)
    if isinstance(value, Record):
        return copy_record(machine, value)
    if isinstance(value, Closure) and value.copied:
        return _copy_closure(machine, value)
    if isinstance(value, HostObject):
        return value.copy()
    return value


def copy_record(machine: Machine, record: Record) -> Record:
    """The copy has no host part, since the host follows only the object that it made itself."""
    duplicate = Record(record.cls)
    duplicate.templates = record.templates
    for (owner, name), cell in record.fields.items():
        is_reference = any(
            field.name == name and field.declarator.type.reference for field in owner.fields
        )
        if is_reference:
            duplicate.fields[owner, name] = cell
        else:
            duplicate.fields[owner, name] = _copy_cell(machine, cell)
    return duplicate


def _copy_closure(machine: Machine, closure: Closure) -> Closure:
    original = closure.frame
    frame = Frame(original.namespace, original.owner, original.this)
    for name, cell in original.scope.variables.items():
        if name in closure.copied:
            frame.scope.variables[name] = _copy_cell(machine, cell)
        else:
            frame.scope.variables[name] = cell
    return Closure(closure.node, frame, closure.copied)


def _copy_cell(machine: Machine, cell: Cell) -> Cell:
    machine.steps.spend()
    return Cell(copy(machine, cell.value), cell.type)
