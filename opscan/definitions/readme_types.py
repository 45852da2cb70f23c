"""The data types that an operator's README gives for its parameters."""

import re
from functools import lru_cache
from typing import NamedTuple

from opscan.definitions.dtypes import BITS, find_dtype
from opscan.markdown.blocks import Row, Table, line_at
from opscan.markdown.reader import read_blocks

_NAME_HEADS = {"参数名", "参数", "参数名称", "名称", "name", "parameter"}
_TYPE_HEADS = {"数据类型", "data type", "data types", "dtype"}
# Each of the heads above has one of these words, whatever markup divides it.
_FIRST_SIGN = re.compile("<table|类型|type", re.IGNORECASE)
_BETWEEN_TYPES = str.maketrans(dict.fromkeys("、,，/;；。", " "))
_FOOTNOTES = "*¹²³⁴⁵⁶⁷⁸⁹"
_FAMILY = re.compile(r"(?:mx)?(?:fp|float)(?P<bits>[468])", re.IGNORECASE)
_WORD = re.compile(r"[A-Za-z][A-Za-z0-9_]*")


class ParameterRow(NamedTuple):
    line: int  # of the cell with the types
    dtypes: frozenset[str]  # all that the row names
    notes: str  # the text below the table

    def names(self, dtype: str) -> bool:
        return dtype in self.dtypes or dtype in _types_named_in(self.notes)


def plain_name(name: str) -> str:
    """A README writes `gradOutput` for `grad_output`."""
    return name.lower().replace("_", "")


def read_parameter_rows(text: str) -> dict[str, ParameterRow]:
    """The rows of the first table of parameters, by their plain names.

    A parameter is left out if the cell of its types holds anything but types.
    """
    first = _FIRST_SIGN.search(text)
    if first is None:
        return {}
    for block in read_blocks(text, text.rfind("\n", 0, first.start()) + 1):
        if isinstance(block, Table) and block.rows:
            heads = [cell.text.lower() for cell in block.rows[0].cells]
            columns = [at for at, head in enumerate(heads) if head in _TYPE_HEADS]
            if columns and heads[0] in _NAME_HEADS:
                return _parameter_rows(text, block, columns[0])
    return {}


def _parameter_rows(text: str, table: Table, column: int) -> dict[str, ParameterRow]:
    head, *body = table.rows
    rows_by_name: dict[str, list[Row]] = {}
    for row in body:
        if row.cells:
            rows_by_name.setdefault(plain_name(row.cells[0].text), []).append(row)
    notes = text[table.end :]
    found = {}
    for name, rows in rows_by_name.items():
        # In a row of another width, the cells are not under their heads.
        if all(len(row.cells) == len(head.cells) for row in rows) and all(
            _is_list_of_types(row.cells[column].text) for row in rows
        ):
            named = _types_named_in(" ".join(cell.text for row in rows for cell in row.cells))
            found[name] = ParameterRow(line_at(text, rows[0].cells[column].start), named, notes)
    return found


@lru_cache(maxsize=1024)
def _is_list_of_types(cell: str) -> bool:
    """A cell with `int64_t` is about the argument of a C function, and not about a tensor."""
    words = [word.rstrip(_FOOTNOTES) for word in cell.translate(_BETWEEN_TYPES).split()]
    return bool(words) and all(_dtypes(word) and not word.endswith("_t") for word in words)


@lru_cache(maxsize=16)
def _types_named_in(text: str) -> frozenset[str]:
    return frozenset(dtype for word in set(_WORD.findall(text)) for dtype in _dtypes(word))


@lru_cache(maxsize=4096)  # READMEs have few words, and repeat them.
def _dtypes(word: str) -> list[str]:
    if family := _FAMILY.fullmatch(word):
        return [name for name in BITS if name.startswith(f"float{family['bits']}_")]
    dtype = find_dtype(word)
    # The digit of a footnote may cling to the name, as in `FLOAT16<sup>1</sup>`.
    if dtype is None and word[-1:].isdigit():
        dtype = find_dtype(word[:-1])
    return [dtype] if dtype else []
