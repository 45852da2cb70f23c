"""What the names of types and members mean, from where the evaluator stands."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from opscan import limits
from opscan.cpp.interpret.machine import Machine
from opscan.cpp.interpret.values import Cell, Unknown, type_key
from opscan.cpp.opdef import sdk
from opscan.cpp.parse import syntax
from opscan.cpp.parse.program import Alias, Class, Declared, Path, visible
from opscan.cpp.parse.types import Type
from opscan.cpp.preprocess.conditions import require

D = TypeVar("D", bound=Declared)


def compiled(m: Machine, candidates: Sequence[D]) -> Sequence[D]:
    """The candidates, once it is sure that no open condition adds, removes or alters one."""
    if m.unit.is_conditional:
        for each in candidates:
            first, body = syntax.row(each.node), each.node.child_by_field_name("body")
            require(m.unit.condition(first), m.context)
            m.unit.require_uniform(first, syntax.row(body) if body else syntax.last_row(each.node))
    return candidates


def resolve(m: Machine, written: Type, scope: Path | None = None) -> tuple[Type, Class | None]:
    """A type without its aliases, and its class if the file defines exactly one of that name."""
    key = type_key(written.name)
    local = m.frame.scope.holder(key) if scope is None and len(written.path) == 1 else None
    scope = m.frame.namespace if scope is None else scope
    for _ in range(limits.NESTING):
        if local is not None:
            require(local.conditions.get(key, ()), m.context)
            target, local = local.variables[key].type, None
        else:
            found = compiled(
                m, visible(m.program.types, m.program.unaliased(written.path), scope, written.path[0] != "std")
            )
            if len(found) != 1:
                break
            if not isinstance(found[0], Alias):
                return written, found[0]
            target, scope = found[0].type, found[0].scope
        written = target._replace(
            const=written.const or (target.const and not written.pointer),
            pointer=written.pointer or target.pointer,
            reference=written.reference or target.reference,
            to_const=written.to_const or target.to_const,
        )
    return written, None


def named_type(m: Machine, written: Type) -> Cell:
    """What stands under a `type_key`: the type, spelled so that it means the same in any function."""
    resolved, of = resolve(m, written)
    return Cell(Unknown("it is a type"), resolved._replace(path=("", *of.path)) if of else resolved, const=True)


def bases(m: Machine, of: Class) -> Iterator[tuple[syntax.Name, Type, Class | None]]:
    """Each direct base as it is written, its type without aliases, and its class if the file defines it."""
    for written in of.bases:
        resolved, found = resolve(m, Type(written.path), of.scope)
        yield written, resolved, None if found is of else found


def lineage(m: Machine, of: Class) -> list[Class]:
    """The class and its known bases, the most derived first."""
    found = [of]
    for each in found:
        m.steps.spend()
        found += [base for _, _, base in bases(m, each) if base and base not in found]
    return found


def is_definition_class(m: Machine, of: Class) -> bool:
    return any(base.name == sdk.DEFINITION_BASE for each in lineage(m, of) for _, base, _ in bases(m, each))
