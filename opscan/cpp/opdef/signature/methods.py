"""The methods of the SDK's objects. To support a new one, add a function with `@_method` here.

Where the SDK logs an error and carries on, the call has no effect and leaves a fault behind.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from opscan.cpp.opdef import sdk
from opscan.cpp.opdef.signature import enums
from opscan.cpp.opdef.signature.arguments import Argument, Call, CannotFollow
from opscan.cpp.opdef.signature.objects import (
    FLAGS,
    AttrDef,
    Axis,
    AxisName,
    Config,
    Description,
    Follow,
    ParamDef,
    Recorded,
    ToInput,
)
from opscan.signature import AttributeValue, Place, Undecided

# A handler returns None if the method returns its own object.
_AnyHandler = Callable[[Any, Call], Recorded | None]
_Handler = TypeVar("_Handler", bound=_AnyHandler)
_HANDLERS: dict[tuple[type, str], _AnyHandler] = {}

# These return their own object and change nothing in a signature, whatever their arguments are.
_WITHOUT_EFFECT: dict[type, frozenset[str]] = {
    ParamDef: frozenset(
        {"AutoContiguous", "IgnoreContiguous", "OutputShapeDependOnCompute"}
        | {"InitValue", "Version", "Comment"}
    ),
    AttrDef: frozenset({"Version", "Comment"}),
    Config: frozenset(),
    Description: sdk.SETTING_METHODS,
}


def has_method(target: Recorded, method: str) -> bool:
    return (type(target), method) in _HANDLERS


def has_no_effect(target: Recorded, method: str) -> bool:
    """Whether the values of the method's arguments are not needed."""
    return method in _WITHOUT_EFFECT[type(target)]


def call_method(
    target: Recorded, method: str, arguments: Sequence[Argument], place: Place
) -> Recorded:
    """Applies one call that has an effect, and returns the object that the SDK returns.

    A call that cannot be followed invalidates its object.
    """
    call = Call(method, arguments, place)
    handler: _AnyHandler = _HANDLERS.get((type(target), method), _unknown_method)
    try:
        return handler(target, call) or target
    except CannotFollow as error:
        target.invalidate(*error.problems)
        return target


def _unknown_method(target: Recorded, call: Call) -> Recorded | None:
    raise call.refusal("opscan does not know this method")


def _method(owner: type, *names: str) -> Callable[[_Handler], _Handler]:
    def register(handler: _Handler) -> _Handler:
        for name in names:
            _HANDLERS[owner, name] = handler
        return handler

    return register


# Definitions and configs


@_method(Description, "Input", "Output")
@_method(Config, "Input", "Output")
def _find_parameter(owner: Description | Config, call: Call) -> ParamDef:
    """A name that was used before continues the same parameter."""
    try:
        name = call.text(call.argument(0))
    except CannotFollow as error:
        owner.invalidate(*error.problems)
        return ParamDef("", call.place, problems=error.problems)
    parameters = owner.outputs
    if call.method == "Input":
        parameters = owner.inputs
    if name not in parameters:
        parameters[name] = ParamDef(name, call.place)
    return parameters[name]


@_method(Description, "Attr")
def _find_attribute(description: Description, call: Call) -> AttrDef:
    try:
        name = call.text(call.argument(0))
    except CannotFollow as error:
        # An invalid entry makes the attributes undecided, and leaves the parameters alone.
        return description.attributes.setdefault(
            "\0", AttrDef("", call.place, problems=error.problems)
        )
    return description.attributes.setdefault(name, AttrDef(name, call.place))


@_method(Config, *FLAGS)
def _set_flag(config: Config, call: Call) -> None:
    key, _ = FLAGS[call.method]
    try:
        config.flags[key] = str(call.boolean(call.argument(0))).lower()
    except CannotFollow as error:
        config.flags[key] = Undecided(error.problems)


@_method(Config, "ExtendCfgInfo")
def _set_config_entry(config: Config, call: Call) -> None:
    key = call.text(call.argument(0))
    try:
        config.flags[key] = call.text(call.argument(1))
    except CannotFollow as error:
        config.flags[key] = Undecided(error.problems)


# Inputs and outputs


@_method(ParamDef, "ParamType")
def _set_presence(parameter: ParamDef, call: Call) -> None:
    parameter.presence = call.option(call.argument(0), enums.OPTION).lower()


@_method(ParamDef, "DataType", "Format")
def _set_column(parameter: ParamDef, call: Call) -> None:
    axis_name, values = _axis_values(call)
    axis = parameter.axis(axis_name)
    if axis.mode == "list":
        _ignore(parameter, call, f"it has a {call.method}List at {axis.place} already")
    elif reason := _wrong_length(values, axis.for_binary, "ForBinQuery list"):
        _ignore(parameter, call, reason)
    else:
        column = Axis("column", values, axis.listed, axis.for_binary, call.place)
        parameter.set_axis(axis_name, column)


@_method(ParamDef, "DataTypeList", "FormatList")
def _set_list(parameter: ParamDef, call: Call) -> None:
    axis_name, values = _axis_values(call)
    axis = parameter.axis(axis_name)
    if axis.mode == "column":
        other = call.method.removesuffix("List")
        _ignore(parameter, call, f"it has a {other} at {axis.place} already")
    elif len(set(values)) < len(values):
        _ignore(parameter, call, f"the list has {_first_repeat(axis_name, values)} more than once")
    elif reason := _wrong_length(values, axis.for_binary, "ForBinQuery list"):
        _ignore(parameter, call, reason)
    else:
        parameter.set_axis(axis_name, axis._replace(mode="list", listed=values, place=call.place))


@_method(ParamDef, "DataTypeForBinQuery", "FormatForBinQuery")
def _set_binary_query(parameter: ParamDef, call: Call) -> None:
    axis_name, values = _axis_values(call)
    axis = parameter.axis(axis_name)
    other = call.method.removesuffix("ForBinQuery")
    if reason := _wrong_length(values, axis.column or axis.listed, other):
        _ignore(parameter, call, reason)
    else:
        parameter.set_axis(axis_name, axis._replace(for_binary=values))


@_method(ParamDef, "UnknownShapeFormat")
def _set_unknown_shape_formats(parameter: ParamDef, call: Call) -> None:
    """These change nothing that is accepted, so a list that cannot be followed is no problem."""
    try:
        count = len(call.enumerators(call.argument(0), enums.FORMAT))
    except CannotFollow:
        count = 0
    parameter.unknown_shape_formats = count, call.place


@_method(ParamDef, "ValueDepend")
def _set_value_depend(parameter: ParamDef, call: Call) -> None:
    option = call.option(call.argument(0), enums.OPTION)
    if (
        len(call.arguments) > 1
        and call.option(call.argument(1), enums.DEPEND_SCOPE) == "INVALID_SCOPE"
    ):
        _ignore(parameter, call, "the scope is invalid")
    else:
        parameter.value_depend = option if option in ("REQUIRED", "OPTIONAL") else None


@_method(ParamDef, "Scalar", "ScalarList")
def _set_scalar(parameter: ParamDef, call: Call) -> None:
    parameter.scalar_kind = call.method


@_method(ParamDef, "To")
def _set_scalar_type(parameter: ParamDef, call: Call) -> None:
    target = call.argument(0)
    if not parameter.scalar_kind:
        _ignore(parameter, call, "Scalar() or ScalarList() must come before it")
    elif parameter.follow:
        _ignore(parameter, call, f"it has a Follow at {parameter.follow.place} already")
    elif isinstance(target, str):
        parameter.to_input = ToInput(call.text(target), call.place) if target else None
    else:
        dtype = call.enumerator(target, enums.DATA_TYPE)
        parameter.to_type = None if dtype == enums.UNSCOPED["DT_UNDEFINED"] else dtype


@_method(ParamDef, "Follow")
def _set_follow(parameter: ParamDef, call: Call) -> None:
    target = call.text(call.argument(0))
    kind = "ALL"
    if len(call.arguments) > 1:
        kind = call.option(call.argument(1), enums.FOLLOW_TYPE)
    if parameter.has_to:
        _ignore(parameter, call, "it has a To already")
    elif kind == "INVALID_TYPE":
        _ignore(parameter, call, "the kind is invalid")
    else:
        parameter.follow = Follow(target, kind, call.place)


def _axis_values(call: Call) -> tuple[AxisName, tuple[int, ...]]:
    """The axis that a call is about, and the values that it gives."""
    if call.method.startswith("DataType"):
        return "types", call.enumerators(call.argument(0), enums.DATA_TYPE)
    return "formats", call.enumerators(call.argument(0), enums.FORMAT)


def _wrong_length(
    values: tuple[int, ...], parallel: tuple[int, ...], parallel_name: str
) -> str | None:
    if not values:
        return "the list is empty"
    if parallel and len(parallel) != len(values):
        return f"its length is {len(values)}, and that of the {parallel_name} is {len(parallel)}"
    return None


def _first_repeat(axis_name: AxisName, values: tuple[int, ...]) -> str:
    repeat = next(value for value in values if values.count(value) > 1)
    if axis_name == "types":
        return enums.type_name(repeat)
    return enums.format_name(repeat)


def _ignore(parameter: ParamDef, call: Call, reason: str) -> None:
    parameter.note_ignored(
        call.place, f"the SDK ignores this {call.method} of {parameter.name}: {reason}"
    )


# Attributes


def _string(call: Call, argument: Argument) -> str:
    if argument is None or argument == []:
        return ""
    return call.text(argument)


def _list_of_lists(call: Call, argument: Argument) -> AttributeValue:
    return call.elements(argument, lambda inner: call.vector(inner, call.int64))


# For each method, the name of the type and the conversion of the default.
_ATTRIBUTE_TYPES: dict[str, tuple[str, Callable[[Call, Argument], AttributeValue]]] = {
    "Bool": ("bool", Call.boolean),
    "Float": ("float", Call.float32),
    "Int": ("int", Call.int64),
    "String": ("str", _string),
    "ListBool": ("listBool", lambda call, argument: call.vector(argument, call.boolean)),
    "ListFloat": ("listFloat", lambda call, argument: call.vector(argument, call.float32)),
    "ListInt": ("listInt", lambda call, argument: call.vector(argument, call.int64)),
    "ListListInt": ("listListInt", _list_of_lists),
}


@_method(AttrDef, *_ATTRIBUTE_TYPES)
def _set_attribute_type(attribute: AttrDef, call: Call) -> None:
    attribute.type, convert = _ATTRIBUTE_TYPES[call.method]
    if not call.arguments:
        return
    try:
        attribute.defaults[attribute.type] = convert(call, call.argument(0))
    except CannotFollow as error:
        attribute.defaults[attribute.type] = Undecided(error.problems)


@_method(AttrDef, "AttrType")
def _set_attribute_presence(attribute: AttrDef, call: Call) -> None:
    # Nothing makes an optional attribute required again.
    if call.option(call.argument(0), enums.OPTION) == "OPTIONAL":
        attribute.required = False
