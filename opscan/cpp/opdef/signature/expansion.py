"""Expands columns and lists into rows, each of which is one accepted combination.

The order is that of nested loops. The index into the columns is the outermost. Then come the type
list and the format list of each input, and then of each output.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, repeat
from math import prod
from typing import NamedTuple

from opscan.cpp.opdef.signature.following import ListFollower
from opscan.cpp.opdef.signature.merging import FORMAT_ND
from opscan.cpp.opdef.signature.objects import AXES, Axis, AxisName, ParamDef
from opscan.limits import LimitExceeded
from opscan.signature import Fault

# The largest real operator has 788 rows.
ROW_LIMIT = 20_000
TENSOR_LIMIT = 1_000_000  # rows times parameters


class _Part(NamedTuple):
    """A column or a list that takes part in the expansion."""

    parameter: ParamDef
    name: AxisName
    axis: Axis

    @property
    def length(self) -> int:
        if self.axis.mode == "list":
            return len(self.axis.listed)
        return len(self.axis.column)

    def __str__(self) -> str:
        noun = self.name.removesuffix("s") if self.length == 1 else self.name
        return f"{self.parameter.name} has {self.length} {noun}"


def misalignment(parameters: Sequence[ParamDef]) -> Fault | None:
    """If the columns differ in length, the fault of the one that most likely needs the change."""
    columns = _parts(parameters, "column")
    if len({column.length for column in columns}) <= 1:
        return None
    # Where the definition's own columns agree, the config has brought the difference.
    inherited = [column for column in columns if not column.parameter.is_from_config]
    lengths = Counter(column.length for column in inherited or columns)
    [(usual_length, _)] = lengths.most_common(1)
    odd = next(column for column in inherited + columns if column.length != usual_length)
    usual = next(column for column in inherited + columns if column.length == usual_length)
    message = f"{odd}, and {usual} at {usual.axis.place}, so the SDK drops all types and formats"
    return Fault("misaligned", odd.parameter.name, odd.axis.place or odd.parameter.place, message)


def drop_columns(parameters: Iterable[ParamDef]) -> None:
    """What the SDK does in place of expanding when the columns differ in length."""
    for parameter in parameters:
        for name in AXES:
            parameter.set_axis(name, parameter.axis(name)._replace(column=(), for_binary=()))


def expand(
    inputs: dict[str, ParamDef],
    outputs: dict[str, ParamDef],
    defined_inputs: Collection[str],
    followers: Sequence[ListFollower],
) -> int:
    """Replaces each column with one value for each row, and returns the number of rows.

    Raises LimitExceeded before it does any work if there would be too many.
    """
    parameters = [*inputs.values(), *outputs.values()]
    columns, lists = _parts(parameters, "column"), _parts(parameters, "list")
    column_length = max((column.length for column in columns), default=1)
    row_count = column_length * prod(part.length for part in lists)
    if row_count > ROW_LIMIT:
        raise LimitExceeded("combinations of types and formats", ROW_LIMIT)
    if row_count * len(parameters) > TENSOR_LIMIT:
        raise LimitExceeded("combinations times parameters", TENSOR_LIMIT)
    indexes = _row_indexes(columns, lists, column_length, row_count)
    # A follower's own ForBinQuery list goes by its target's index, so it is needed unexpanded.
    unexpanded = {id(parameter): parameter.copy() for parameter in parameters} if followers else {}

    for parameter in inputs.values():
        _expand_parameter(parameter, indexes, row_count)
    for parameter in inputs.values():
        _take_types_of_input(parameter, inputs, defined_inputs)
    for parameter in outputs.values():
        if parameter.scalar_kind:
            message = (
                f"the SDK gives the output {parameter.name} no rows: an output cannot be a scalar"
            )
            parameter.note_ignored(parameter.place, message)
        else:
            _expand_parameter(parameter, indexes, row_count)
    for follower in followers:
        parameter = inputs[follower.name] if follower.is_input else outputs[follower.name]
        target = inputs[follower.target]
        source = target.axis(follower.axis)
        for_binary = unexpanded[id(parameter)].axis(follower.axis).for_binary
        positions = indexes.get((id(target), follower.axis), ())
        axis = parameter.axis(follower.axis)._replace(
            column=source.column, place=source.place, for_binary=_picked(for_binary, positions)
        )
        parameter.set_axis(follower.axis, axis)
    return row_count


def _is_fixed(parameter: ParamDef, name: AxisName) -> bool:
    """Whether the parameter's own types, or its own formats, play no part."""
    if name == "types":
        return parameter.has_to
    return bool(parameter.scalar_kind or parameter.value_depend)


def _parts(parameters: Sequence[ParamDef], mode: str) -> list[_Part]:
    parts = []
    for parameter in parameters:
        for name in AXES:
            axis = parameter.axis(name)
            if axis.mode == mode and not _is_fixed(parameter, name):
                parts.append(_Part(parameter, name, axis))
    return parts


_Indexes = dict[tuple[int, AxisName], tuple[int, ...]]


def _row_indexes(
    columns: Sequence[_Part], lists: Sequence[_Part], column_length: int, row_count: int
) -> _Indexes:
    """For each column and list that takes part, the position of the value that each row takes."""
    run_length = row_count // column_length
    column_indexes = _loop_indexes(column_length, run_length, row_count)
    indexes = {(id(part.parameter), part.name): column_indexes for part in columns}
    for part in lists:
        run_length //= part.length
        indexes[id(part.parameter), part.name] = _loop_indexes(part.length, run_length, row_count)
    return indexes


def _loop_indexes(length: int, run_length: int, row_count: int) -> tuple[int, ...]:
    """The counter of one of the nested loops. It keeps each value for `run_length` rows."""
    one_pass = tuple(chain.from_iterable(repeat(index, run_length) for index in range(length)))
    return one_pass * (row_count // len(one_pass))


def _expand_parameter(parameter: ParamDef, indexes: _Indexes, row_count: int) -> None:
    for name in AXES:
        axis = parameter.axis(name)
        if not _is_fixed(parameter, name):
            positions = indexes.get((id(parameter), name), ())
            values = axis.listed if axis.mode == "list" else axis.column
            column, for_binary = _picked(values, positions), _picked(axis.for_binary, positions)
            axis = Axis(axis.mode, column, axis.listed, for_binary, axis.place)
        elif name == "formats":
            axis = axis._replace(column=(FORMAT_ND,) * row_count, for_binary=())
        elif parameter.to_type is not None:
            axis = axis._replace(column=(parameter.to_type,) * row_count, for_binary=())
        else:
            axis = axis._replace(for_binary=())
        parameter.set_axis(name, axis)


def _picked(values: tuple[int, ...], positions: tuple[int, ...]) -> tuple[int, ...]:
    """The value at each position. A ForBinQuery list that is too short gives nothing."""
    if not positions or positions[-1] >= len(values):
        return ()
    return tuple(map(values.__getitem__, positions))


def _take_types_of_input(
    parameter: ParamDef, inputs: dict[str, ParamDef], defined_inputs: Collection[str]
) -> None:
    if parameter.to_input is None:
        return
    target, place = parameter.to_input
    ignored = f'the SDK ignores this To("{target}") of {parameter.name}'
    if target not in defined_inputs:
        parameter.note_ignored(place, f"{ignored}: the definition has no input {target}")
    elif inputs[target].to_input:
        parameter.note_ignored(place, f"{ignored}: {target} takes its types from an input too")
    else:
        source = inputs[target].types
        parameter.types = parameter.types._replace(column=source.column, place=source.place)
