"""Chooses among functions of one name, where the choice is beyond doubt."""

from collections.abc import Sequence
from enum import IntEnum

from opscan.cpp.interpret.machine import Machine
from opscan.cpp.interpret.type_lookup import resolve
from opscan.cpp.interpret.values import (
    Cell,
    Constant,
    CString,
    EnumValue,
    HostObject,
    Items,
    Pointer,
    Record,
    Value,
)
from opscan.cpp.parse import types
from opscan.cpp.parse.program import Function, signature_of
from opscan.cpp.parse.types import Type

_NUMBERS = frozenset({"bool", *types.INTEGER_RANGES, *types.FLOATS})


class _Fit(IntEnum):
    """How well an argument fits a parameter."""

    NONE = 0
    POSSIBLE = 1
    EXACT = 2


def choose(
    machine: Machine, functions: Sequence[Function], arguments: Sequence[Cell]
) -> Function | None:
    viable = [function for function in functions if _takes(function, len(arguments))]
    if len(viable) > 1:
        viable = _best(machine, _without_prototypes(machine, viable), arguments)
    if len(viable) == 1:
        return viable[0]
    return None


def _takes(function: Function, argument_count: int) -> bool:
    required_count = sum(parameter.value is None for parameter in function.parameters)
    if argument_count < required_count:
        return False
    return argument_count <= len(function.parameters) or function.is_variadic


def _without_prototypes(machine: Machine, functions: list[Function]) -> list[Function]:
    """Drops each prototype that differs from a definition only in the aliases that it uses."""
    identities = {}
    for function in functions:
        resolved = [
            resolve(machine, parameter.type, function.scope).type
            for parameter in function.parameters
        ]
        identities[function] = (function.scope, signature_of(resolved))
    defined = {identities[function] for function in functions if function.body is not None}
    return [
        function
        for function in functions
        if function.body is not None or identities[function] not in defined
    ]


def _best(machine: Machine, functions: list[Function], arguments: Sequence[Cell]) -> list[Function]:
    fits = {}
    for function in functions:
        pairs = zip(function.parameters, arguments, strict=False)
        own_fits = [_fit(machine, parameter.type, argument.value) for parameter, argument in pairs]
        if _Fit.NONE not in own_fits:
            fits[function] = own_fits
    if len(fits) > 1 and any(_deduces_reference(function) for function in fits):
        return []  # A deduced reference may fit better than an exact type does.
    best = []
    for function, own_fits in fits.items():
        if all(other is function or _is_better(own_fits, fits[other]) for other in fits):
            best.append(function)
    return best


def _deduces_reference(function: Function) -> bool:
    return function.template is not None and any(
        parameter.type.reference for parameter in function.parameters
    )


def _is_better(fits: list[_Fit], others: list[_Fit]) -> bool:
    """Whether an overload is better for some argument, and worse for none."""
    return fits != others and all(fit >= other for fit, other in zip(fits, others, strict=False))


def _fit(machine: Machine, declared: Type, value: Value) -> _Fit:
    parameter, cls = resolve(machine, declared)
    if _is_exact(parameter, value):
        return _Fit.EXACT
    host = machine.host
    is_known_type = parameter.name in types.BUILT_IN | host.classes | host.enums
    if _holds_other_enum(machine, parameter, value):
        return _Fit.NONE
    if cls is not None or not is_known_type or _may_convert(machine, parameter, value):
        return _Fit.POSSIBLE
    return _Fit.NONE


def _holds_other_enum(machine: Machine, parameter: Type, value: Value) -> bool:
    """Whether the parameter and the argument are lists of different enums of the host."""
    if parameter.name not in types.SEQUENCES or not isinstance(value, Items) or not value.cells:
        return False
    wanted = resolve(machine, parameter.argument(0)).type.name
    given = value.cells[0].value
    return wanted in machine.host.enums and isinstance(given, EnumValue) and given.enum != wanted


def _is_exact(parameter: Type, value: Value) -> bool:
    if isinstance(value, CString):
        return parameter.pointer and parameter.name == "char"
    if isinstance(value, str):
        return parameter.name == "string"
    if isinstance(value, Constant | EnumValue):
        return parameter.name == value.enum
    if isinstance(value, Items) and value.is_braced:
        return parameter.name == "initializer_list"
    return False


def _may_convert(machine: Machine, parameter: Type, value: Value) -> bool:
    name = parameter.name
    if isinstance(value, CString):
        return not parameter.pointer and (name in types.STRINGS or name == "bool")
    if isinstance(value, str):
        return name in types.STRINGS
    if isinstance(value, Constant | EnumValue | float):
        return name in _NUMBERS and not parameter.pointer
    if isinstance(value, int):
        return name in _NUMBERS or (parameter.pointer and value == 0)
    if isinstance(value, Items) and value.is_braced:
        return name in types.CONTAINERS or len(value.cells) <= 2
    if isinstance(value, Items):
        return name == value.type.name or value.is_c_array
    if isinstance(value, Pointer):
        return parameter.pointer or name in ("bool", types.C_ARRAY)
    if isinstance(value, Record):
        return name == machine.host.base_class and not parameter.pointer
    if isinstance(value, HostObject):
        return name == value.class_name
    return True
