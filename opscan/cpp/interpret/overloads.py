"""Chooses among functions of one name, where the choice is beyond doubt."""

from collections.abc import Sequence
from enum import IntEnum

from opscan.cpp.interpret.lookup import resolve
from opscan.cpp.interpret.machine import Machine
from opscan.cpp.interpret.values import CORE, DESCRIPTION, Arch, Cell, CString, Items, Pointer, Record, Value
from opscan.cpp.opdef import sdk
from opscan.cpp.parse import types
from opscan.cpp.parse.program import Function, signature_of
from opscan.cpp.parse.types import BRACES, Type

_SCALARS = frozenset({"bool", *types.INTEGER_RANGES, *types.FLOATS})
_KNOWN = _SCALARS | types.STRINGS | types.CONTAINERS | sdk.CLASSES | {sdk.ARCH_TYPE}


class _Fit(IntEnum):
    NONE = 0
    POSSIBLE = 1
    EXACT = 2


def choose(m: Machine, functions: Sequence[Function], arguments: Sequence[Cell]) -> Function | None:
    viable = [each for each in functions if _takes(each, len(arguments))]
    if len(viable) > 1:
        meant = {each: signature_of(resolve(m, one.type, each.scope)[0] for one in each.parameters) for each in viable}
        defined = {(each.scope, meant[each]) for each in viable if each.body is not None}
        # A prototype may spell a type by another name than its definition does.
        viable = [each for each in viable if each.body is not None or (each.scope, meant[each]) not in defined]
        fits = {
            each: [_fit(m, one.type, given.value) for one, given in zip(each.parameters, arguments, strict=False)]
            for each in viable
        }
        viable = [each for each in viable if _Fit.NONE not in fits[each]]
        if len(viable) > 1 and any(each.template and one.type.reference for each in viable for one in each.parameters):
            return None  # a deduced reference may fit better than an exact type does
        viable = [
            each for each in viable if all(each is other or _is_better(fits[each], fits[other]) for other in viable)
        ]
    return viable[0] if len(viable) == 1 else None


def _takes(function: Function, count: int) -> bool:
    required = sum(each.value is None for each in function.parameters)
    return required <= count and (count <= len(function.parameters) or function.is_variadic)


def _is_better(mine: list[_Fit], theirs: list[_Fit]) -> bool:
    """Better for some argument and worse for none. Code that compiles has no overload that is better elsewhere."""
    return mine != theirs and all(first >= second for first, second in zip(mine, theirs, strict=False))


def _fit(m: Machine, declared: Type, value: Value) -> _Fit:
    parameter, of = resolve(m, declared)
    name = parameter.name
    if isinstance(value, CString):
        exact = parameter.pointer and name == "char"
        possible = not parameter.pointer and name in {*types.STRINGS, "bool"}
    elif isinstance(value, str):
        exact, possible = name == "string", name in types.STRINGS
    elif isinstance(value, Arch):
        exact, possible = name == sdk.ARCH_TYPE, name in _SCALARS and not parameter.pointer
    elif isinstance(value, int):
        exact, possible = False, name in _SCALARS or (parameter.pointer and value == 0)
    elif isinstance(value, Items) and value.type is BRACES:
        exact, possible = name == "initializer_list", name in types.CONTAINERS or len(value.cells) <= 2
    elif isinstance(value, Items):
        exact, possible = False, name == value.type.name or value.type.name == types.C_ARRAY
    elif isinstance(value, Pointer):
        exact, possible = False, parameter.pointer or name in ("bool", types.C_ARRAY)
    elif isinstance(value, Record):
        exact, possible = False, name == sdk.DEFINITION_BASE and not parameter.pointer
    elif value is CORE or value is DESCRIPTION:
        exact, possible = False, name == (sdk.CORE_CLASS if value is CORE else sdk.CONFIG_CLASS)
    else:
        return _Fit.POSSIBLE
    if exact:
        return _Fit.EXACT
    return _Fit.POSSIBLE if possible or of is not None or name not in _KNOWN else _Fit.NONE
