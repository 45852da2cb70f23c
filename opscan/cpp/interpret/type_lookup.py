"""What the name of a type means at the current place, and which bases a class has."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

from opscan import limits
from opscan.cpp.interpret.machine import Machine
from opscan.cpp.interpret.values import Cell, Unknown, type_key
from opscan.cpp.parse import syntax
from opscan.cpp.parse.program import Alias, Class, Declared, Path, visible
from opscan.cpp.parse.types import Type
from opscan.cpp.preprocess.conditions import require

DeclaredT = TypeVar("DeclaredT", bound=Declared)


class Resolved(NamedTuple):
    type: Type  # It has no aliases left.
    cls: Class | None  # None unless the source defines exactly one class of that name.


class Base(NamedTuple):
    """A direct base of a class."""

    written: syntax.Name
    type: Type
    cls: Class | None


def require_compiled(machine: Machine, declarations: Sequence[DeclaredT]) -> Sequence[DeclaredT]:
    """Returns the declarations, once it is sure that no open condition changes them."""
    if machine.unit.is_conditional:
        for declared in declarations:
            first_row = syntax.row(declared.node)
            body = declared.node.child_by_field_name("body")
            last_row = syntax.row(body) if body else syntax.last_row(declared.node)
            require(machine.unit.condition(first_row), machine.condition)
            machine.unit.require_uniform(first_row, last_row)
    return declarations


def resolve(machine: Machine, written: Type, scope: Path | None = None) -> Resolved:
    """Looks a type up in a namespace or class, or else from within the running function."""
    if scope is None:
        scope = machine.frame.namespace
        written = _without_local_alias(machine, written)
    program = machine.program
    for _ in range(limits.NESTING):
        if written.name not in program.types:
            break
        may_be_imported = written.path[0] != "std"
        candidates = visible(program.types, program.unaliased(written.path), scope, may_be_imported)
        found = require_compiled(machine, candidates)
        if len(found) != 1:
            break
        declared = found[0]
        if not isinstance(declared, Alias):
            return Resolved(written, declared)
        written = _qualified_like(declared.type, written)
        scope = declared.scope
    return Resolved(written, None)


def _without_local_alias(machine: Machine, written: Type) -> Type:
    key = type_key(written.name)
    scope = machine.frame.scope.declaring(key)
    if scope is None or len(written.path) > 1:
        return written
    require(scope.conditions.get(key, ()), machine.condition)
    return _qualified_like(scope.variables[key].type, written)


def _qualified_like(target: Type, alias: Type) -> Type:
    """The target of an alias, with the `const`, `*` and `&` that were written beside the alias."""
    return target._replace(
        const=alias.const or (target.const and not alias.pointer),
        pointer=alias.pointer or target.pointer,
        reference=alias.reference or target.reference,
        to_const=alias.to_const or target.to_const,
    )


def absolute(machine: Machine, written: Type) -> Type:
    """The type, spelled so that it means the same in any function."""
    resolved, cls = resolve(machine, written)
    if cls:
        return resolved._replace(path=("", *cls.path))
    if resolved.arguments:
        machine.steps.spend()
        return resolved._replace(
            arguments=tuple(absolute(machine, argument) for argument in resolved.arguments)
        )
    return resolved


def type_cell(machine: Machine, written: Type) -> Cell:
    """What a scope holds under a `type_key`."""
    return Cell(Unknown("it is a type"), absolute(machine, written), const=True)


def bases(machine: Machine, cls: Class) -> Iterator[Base]:
    for written in cls.bases:
        resolved, base_class = resolve(machine, Type(written.path), cls.scope)
        if base_class is cls:
            base_class = None
        yield Base(written, resolved, base_class)


def lineage(machine: Machine, cls: Class) -> list[Class]:
    """The class and its known bases, the most derived first."""
    classes = [cls]
    for derived in classes:
        machine.steps.spend()
        if _has_only_host_base(machine, derived):
            continue
        classes += [
            base.cls for base in bases(machine, derived) if base.cls and base.cls not in classes
        ]
    return classes


def _has_only_host_base(machine: Machine, cls: Class) -> bool:
    """This is the usual case, and it needs no look-up."""
    base_class = machine.host.base_class
    return (
        len(cls.bases) == 1
        and cls.bases[0].path[-1] == base_class
        and base_class not in machine.program.types
    )


def derives_from_host(machine: Machine, cls: Class) -> bool:
    """Whether the host's base class is among the bases of a class."""
    if _has_only_host_base(machine, cls):
        return True
    for derived in lineage(machine, cls):
        if any(base.type.name == machine.host.base_class for base in bases(machine, derived)):
            return True
    return False
