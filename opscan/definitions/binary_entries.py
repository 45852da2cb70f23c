"""The entries of a binary config, and which combinations of a signature each one serves."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from opscan.definitions.dtypes import BITS, find_dtype
from opscan.definitions.kernel_configs import BinaryConfig
from opscan.signature import Signature


class BinaryTensor(NamedTuple):
    """What an entry says of the type of one input or output."""

    dtype: str
    other_dtypes: tuple[str, ...]  # from "dtypeForBinQuery"
    matches_by_size: bool

    def __str__(self) -> str:
        if self.matches_by_size:
            return f"{self.dtype} (by size)"
        return self.dtype

    def serves(self, dtype: str) -> bool:
        if dtype == self.dtype or dtype in self.other_dtypes:
            return True
        size = BITS.get(dtype)
        return self.matches_by_size and size is not None and size == BITS.get(self.dtype)


class BinaryEntry(NamedTuple):
    """One kernel binary. Parameters go by position. None is one that the entry leaves out."""

    position: int  # in "op_list"
    inputs: tuple[BinaryTensor | None, ...]
    outputs: tuple[BinaryTensor | None, ...]
    attributes: tuple[str | None, ...]

    @property
    def tensors(self) -> tuple[BinaryTensor | None, ...]:
        return self.inputs + self.outputs

    def fits(self, signature: Signature) -> bool:
        """Whether it has as many inputs and outputs as the signature."""
        return len(self.inputs) == len(signature.inputs) and len(self.outputs) == len(
            signature.outputs
        )


def read_entries(config: BinaryConfig) -> list[BinaryEntry]:
    """A part that does not have the expected shape counts as missing."""
    entries = []
    for position, content in enumerate(config.entries):
        inputs = tuple(map(_tensor, _list_in(content, "inputs")))
        outputs = tuple(map(_tensor, _list_in(content, "outputs")))
        attributes = tuple(map(_attribute_name, _list_in(content, "attrs")))
        entries.append(BinaryEntry(position, inputs, outputs, attributes))
    return entries


class RowIndex:
    """Finds the rows of a signature that an entry serves.

    A set of rows is an integer with a bit for each.
    """

    def __init__(self, signature: Signature) -> None:
        self.all_rows = (1 << signature.row_count) - 1
        # Hundreds of entries repeat the same few tensors.
        self._agreeing: dict[tuple[int, BinaryTensor], int] = {}
        # For each parameter, the rows in which it has each type.
        self._rows_by_dtype: list[dict[str, int]] = []
        for parameter in signature.parameters:
            rows: dict[str, int] = {}
            for dtypes in (parameter.dtypes, parameter.binary_dtypes):
                for row, dtype in enumerate(dtypes):
                    rows[dtype] = rows.get(dtype, 0) | 1 << row
            self._rows_by_dtype.append(rows)

    def rows_served(self, tensors: Sequence[BinaryTensor | None]) -> int:
        """The rows that agree with all these tensors, which are those of the first parameters."""
        served = self.all_rows
        for position, tensor in enumerate(tensors):
            served &= self.rows_agreeing(position, tensor)
        return served

    def rows_agreeing(self, position: int, tensor: BinaryTensor | None) -> int:
        if tensor is None:
            return self.all_rows
        agreeing = self._agreeing.get((position, tensor))
        if agreeing is None:
            agreeing = 0
            for dtype, rows in self._rows_by_dtype[position].items():
                if tensor.serves(dtype):
                    agreeing |= rows
            self._agreeing[position, tensor] = agreeing
        return agreeing


def _list_in(content: Any, key: str) -> list[Any]:
    value = content.get(key) if isinstance(content, dict) else None
    return value if isinstance(value, list) else []


def _tensor(content: Any) -> BinaryTensor | None:
    # A dynamic parameter is a list of tensors, which all have one type.
    if isinstance(content, list) and content:
        content = content[0]
    if not isinstance(content, dict):
        return None
    matches_by_size = content.get("dtype_match_mode") == "DtypeByte"
    tensor = _plain_tensor(str(content.get("dtype", "no type")), matches_by_size)
    if others := _list_in(content, "dtypeForBinQuery"):
        return tensor._replace(other_dtypes=tuple(map(_dtype, others)))
    return tensor


@lru_cache(maxsize=256)
def _plain_tensor(dtype: str, matches_by_size: bool) -> BinaryTensor:
    return BinaryTensor(_dtype(dtype), (), matches_by_size)


def _dtype(written: object) -> str:
    name = str(written)
    if name in BITS:
        return name
    return find_dtype(name) or name


def _attribute_name(content: Any) -> str | None:
    if not isinstance(content, dict):
        return None
    return str(content.get("name", "no name"))
