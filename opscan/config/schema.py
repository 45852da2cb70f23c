"""Reads the TOML files that users write into named tuples, whose fields are the schema.

The field `skip_dirs` is the key `skip-dirs`, and a field with no default is required. msgspec
checks each value against the field's type. The functions in an `Annotated` type then clean the
value in turn, or raise a ValueError whose message completes a sentence about the key.

The tuples are no msgspec structs, so that a repository without such files never loads msgspec.
"""

from collections.abc import Mapping
from types import NoneType
from typing import Annotated, Any, Literal, TypeVar, cast, get_args, get_origin, get_type_hints

from opscan import limits
from opscan.errors import OpscanError, nearest

T = TypeVar("T")
_SHOWN_LENGTH = 100
_MOST_BITS = 63
_EXPECTED = {
    str: "a string",
    int: "a whole number",
    bool: "true or false",
    dict: "a table",
    tuple[str, ...]: "a list of strings",
    tuple[tuple[str, ...], ...]: 'a list of lists of names, such as [["a"], ["b", "c"]]',
    list[dict[str, Any]]: "a list of tables, each begun with [[{key}]]",
}


def read(schema: type[T], content: dict[str, Any], file: str) -> T:
    try:
        _check_sizes(content)
        return cast(T, _table(schema, content, ""))
    except OpscanError as error:
        raise OpscanError(f"{file}: {error}") from None


def _check_sizes(content: dict[str, Any]) -> None:
    """Refuses what is too large for the system, for git, or for an answer in good time."""
    waiting: list[tuple[object, str]] = [(content, "")]
    for value, path in waiting:  # The list grows on the way.
        key = path.removeprefix(".") or "the file"
        if isinstance(value, str) and len(value) > limits.SETTING_CHARACTERS:
            raise OpscanError(f"{key} has more than {limits.SETTING_CHARACTERS:,} characters")
        if isinstance(value, str) and "\0" in value:
            raise OpscanError(f"{key} has a NUL character")
        if isinstance(value, int) and value.bit_length() > _MOST_BITS:
            raise OpscanError(f"{key} has a number with too many digits")
        if isinstance(value, list | dict):
            if len(value) > limits.SETTING_ITEMS:
                raise OpscanError(f"{key} has more than {limits.SETTING_ITEMS:,} items")
            waiting += [(item, path) for item in value]
        if isinstance(value, dict):
            waiting += [(item, f"{path}.{name}"[:_SHOWN_LENGTH]) for name, item in value.items()]


def _table(schema: Any, content: dict[str, Any], prefix: str) -> Any:
    kinds = get_type_hints(schema, include_extras=True)
    fields = {field.replace("_", "-"): field for field in kinds}
    # Known keys come first, so that a file of a later version is refused for its version.
    values = {
        field: _value(kinds[field], content[key], prefix + key)
        for key, field in fields.items()
        if key in content
    }
    for key in content:
        if key not in fields:
            near = nearest(key, fields)
            advice = (
                f"Did you mean {near[0]}?" if near else f"The keys here are {', '.join(fields)}."
            )
            raise OpscanError(f"unknown key {prefix}{key}. {advice}")
    for key, field in fields.items():
        if key not in content and field not in schema._field_defaults:
            raise OpscanError(f"{prefix}{key} is missing")
    return schema(**values)


def _value(kind: Any, written: object, key: str) -> Any:
    """Tables are taken apart here, since msgspec's errors name neither their keys nor typos."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Annotated:
        value = _value(arguments[0], written, key)
        try:
            for clean in arguments[1:]:
                value = clean(value)
        except ValueError as complaint:
            raise OpscanError(f"{key} {complaint}") from None
        return value
    if NoneType in arguments:  # TOML has no null, so None is only ever a default.
        return _value(arguments[0], written, key)
    if origin is Mapping:
        items = _checked(dict, written, key).items()
        return {name: _value(arguments[1], item, f"{key}.{name}") for name, item in items}
    if _is_table(kind):
        return _table(kind, _checked(dict, written, key), f"{key}.")
    if origin is tuple and _is_table(arguments[0]):
        tables = enumerate(_checked(list[dict[str, Any]], written, key), 1)
        return tuple(_value(arguments[0], table, f"{key}[{number}]") for number, table in tables)
    return _checked(kind, written, key)


def _is_table(kind: Any) -> bool:
    return hasattr(get_args(kind)[0] if get_origin(kind) is Annotated else kind, "_fields")


def _checked(kind: Any, written: object, key: str) -> Any:
    import msgspec

    try:
        return msgspec.convert(written, kind)
    except msgspec.ValidationError:
        if get_origin(kind) is Literal:
            complaint = f"is {written!r}, but must be one of {', '.join(get_args(kind))}"
        else:
            complaint = f"must be {_EXPECTED[kind].format(key=key)}"
        raise OpscanError(f"{key} {complaint}") from None
