"""What changed between two signatures, and whether a caller of the old one can break.

One function a rule.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

from opscan.compare import change
from opscan.signature import Attribute, Parameter, Place, Signature, Tensor, Undecided

_BREAKING, _HARMLESS = True, False
_ROWS_SHOWN = 8
_USUAL_FORMAT = "ND"
_MAY_BE_LEFT_OUT = ("optional", "virtual")

Named = TypeVar("Named", Parameter, Attribute)
Row = tuple[Tensor, ...]


class Difference(NamedTuple):
    kind: str
    breaking: bool
    place: Place | None  # on the new side; None where the thing itself is gone
    message: str


class _Detail(NamedTuple):
    """One part of a change to the parameters or the attributes."""

    breaking: bool
    place: Place | None
    message: str


def compare_signatures(old: Signature, new: Signature) -> list[Difference]:
    details = [*_parameter_details("input", old.inputs, new.inputs)]
    details += _parameter_details("output", old.outputs, new.outputs)
    return [
        *_combinations(old, new),
        *_summed_up(change.PARAMETERS_CHANGED, details),
        *_flags(old, new),
    ]


def compare_attributes(old: Sequence[Attribute], new: Sequence[Attribute]) -> list[Difference]:
    optional = {attribute.name for attribute in new if not attribute.required}
    details = list(_list_details("attribute", old, new, optional))
    for before, after in _on_both_sides(old, new):
        details += _attribute_details(before, after)
    return _summed_up(change.ATTRIBUTES_CHANGED, details)


def _summed_up(kind: str, details: Sequence[_Detail]) -> list[Difference]:
    if not details:
        return []
    details = sorted(details, key=lambda detail: not detail.breaking)
    message = "; ".join(detail.message for detail in details)
    return [Difference(kind, details[0].breaking, details[0].place, message)]


def _on_both_sides(old: Sequence[Named], new: Sequence[Named]) -> list[tuple[Named, Named]]:
    by_name = {item.name: item for item in new}
    return [(item, by_name[item.name]) for item in old if item.name in by_name]


def _list_details(
    noun: str, old: Sequence[Named], new: Sequence[Named], optional: set[str]
) -> Iterator[_Detail]:
    """Callers pass by position or by name.

    So the only harmless change is a new optional item at the end.
    """
    old_names = [item.name for item in old]
    new_names = [item.name for item in new]
    renamed = {
        before: after
        for before, after in zip(old_names, new_names, strict=False)
        if before not in new_names and after not in old_names
    }
    for name in old_names:
        if name in renamed:
            place = new[new_names.index(renamed[name])].place
            yield _Detail(_BREAKING, place, f"{noun} {name} is renamed to {renamed[name]}")
        elif name not in new_names:
            yield _Detail(_BREAKING, None, f"{noun} {name} is removed")

    kept = [name for name in new_names if name in old_names]
    if kept != [name for name in old_names if name in new_names]:
        yield _Detail(
            _BREAKING, new[0].place, f"the {noun}s are reordered to {', '.join(new_names)}"
        )

    for position, item in enumerate(new):
        if item.name in old_names or item.name in renamed.values():
            continue
        later = [name for name in new_names[position + 1 :] if name in old_names]
        if later:
            yield _Detail(
                _BREAKING, item.place, f"{noun} {item.name} is inserted before {later[0]}"
            )
        elif item.name in optional:
            yield _Detail(_HARMLESS, item.place, f"optional {noun} {item.name} is appended")
        else:
            yield _Detail(
                _BREAKING, item.place, f"{noun} {item.name} is appended, and is not optional"
            )


def _parameter_details(
    noun: str, old: Sequence[Parameter], new: Sequence[Parameter]
) -> Iterator[_Detail]:
    optional = {parameter.name for parameter in new if parameter.presence in _MAY_BE_LEFT_OUT}
    yield from _list_details(noun, old, new, optional)
    for before, after in _on_both_sides(old, new):
        if before.presence != after.presence:
            is_relaxed = (before.presence, after.presence) == ("required", "optional")
            message = f"{noun} {after.name} is {after.presence}, and was {before.presence}"
            yield _Detail(not is_relaxed, after.place, message)


def _attribute_details(old: Attribute, new: Attribute) -> Iterator[_Detail]:
    subject = f"attribute {new.name}"
    if old.type != new.type:
        yield _Detail(_BREAKING, new.place, f"{subject} is {new.type}, and was {old.type}")
    if new.required and not old.required:
        yield _Detail(_BREAKING, new.place, f"{subject} is required, and was optional")
    elif old.required and not new.required:
        yield _Detail(_HARMLESS, new.place, f"{subject} is optional, and was required")
    elif (
        old.type == new.type
        and _are_known(old.default, new.default)
        and not _is_same(old.default, new.default)
    ):
        message = (
            f"the default of {subject} is {_shown(new.default)}, and was {_shown(old.default)}"
        )
        yield _Detail(_BREAKING, new.place, message)


def _are_known(*values: object) -> bool:
    return not any(isinstance(value, Undecided) for value in values)


def _is_same(old: object, new: object) -> bool:
    return old == new or repr(old) == repr(new)  # NaN is not equal to itself


def _shown(value: object) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_shown, value))}]"
    if isinstance(value, str):
        return f'"{value}"'
    return str(value).lower()


def _flags(old: Signature, new: Signature) -> Iterator[Difference]:
    details = []
    for key in old.flags | new.flags:
        before, after = old.flags.get(key), new.flags.get(key)
        if before == after or not _are_known(before, after):
            continue
        if before is None:
            details.append(f"{key} is set to {after}")
        elif after is None:
            details.append(f"{key} is not set, and was {before}")
        else:
            details.append(f"{key} is {after}, and was {before}")
    if details:
        yield Difference(change.FLAGS_CHANGED, _HARMLESS, new.place, "; ".join(details))


def _combinations(old: Signature, new: Signature) -> Iterator[Difference]:
    """Rows are compared as sets, over the parameters that both sides have."""
    pairs = _on_both_sides(old.inputs, new.inputs) + _on_both_sides(old.outputs, new.outputs)
    if not pairs:
        return  # There is no row to compare, and the change of the parameters says why.
    parameters = [after for _, after in pairs]
    old_rows = _rows_over(old, [before for before, _ in pairs])
    new_rows = _rows_over(new, parameters)
    # The line to look at is the one that gives other types than before.
    retyped = (after for before, after in pairs if set(before.dtypes) != set(after.dtypes))
    place = next((parameter.dtypes_place for parameter in retyped), new.place)
    every_row = list(old_rows | new_rows)
    if removed := [row for row in old_rows if row not in new_rows]:
        message = "no longer accepts " + _described(removed, every_row, parameters)
        yield Difference(change.COMBINATIONS_REMOVED, _BREAKING, place, message)
    if added := [row for row in new_rows if row not in old_rows]:
        message = "also accepts " + _described(added, every_row, parameters)
        yield Difference(change.COMBINATIONS_ADDED, _HARMLESS, place, message)


def _rows_over(signature: Signature, parameters: Sequence[Parameter]) -> dict[Row, None]:
    """The distinct rows in the SDK's order, with only the columns of these parameters."""
    columns = [signature.parameters.index(parameter) for parameter in parameters]
    return {tuple(row[column] for column in columns): None for row in signature.rows()}


def _described(
    rows: Sequence[Row], every_row: Sequence[Row], parameters: Sequence[Parameter]
) -> str:
    """The rows, without the parameters that are the same in every row of both sides."""
    all_columns = range(len(parameters))
    varying = [column for column in all_columns if len({row[column] for row in every_row}) > 1]
    columns = varying or all_columns
    names = ", ".join(parameters[column].name for column in columns)
    shown = [
        f"({', '.join(_tensor(row[column]) for column in columns)})" for row in rows[:_ROWS_SHOWN]
    ]
    more = f", and {len(rows) - _ROWS_SHOWN} more" if len(rows) > _ROWS_SHOWN else ""
    return f"({names}) = {', '.join(shown)}{more}"


def _tensor(tensor: Tensor) -> str:
    dtype = tensor.dtype or "no type"
    if tensor.format == _USUAL_FORMAT:
        return dtype
    return f"{dtype} {tensor.format or 'with no format'}"
