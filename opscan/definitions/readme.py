"""The table of products at the top of an operator's README."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from opscan.facts import Problem
from opscan.socs import readme_products
from opscan.tree import Tree, Unreadable
from opscan.tree.paths import join

README = "README.md"

_ROW = re.compile(
    r"""
    \|?                     # Markdown lets a row leave out its first bar
    (?P<product>[^|]+) \|
    (?P<mark>[^|]+)
    """,
    re.VERBOSE,
)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_DECORATION = re.compile(
    r"""
    <[^<>]*> | &nbsp;       # HTML
    | [\s*`]                # blanks, emphasis and code
    | \ufe0f                # asks for a mark to be drawn as an emoji
    """,
    re.VERBOSE,
)
_UNDECODED = re.compile("[\udc80-\udcff]")  # how a tree's text passes on a byte that is not UTF-8
_NO = frozenset("×xX✗✘✕❌")
_YES = frozenset("√✓✔✅")


class ProductTable(NamedTuple):
    file: str
    denials: dict[str, int]  # the SoCs that it marks as unsupported, each with its first such line
    grants: dict[str, int]  # the same for those that it marks as supported
    problem: Problem | None = None  # why some of it cannot be read


def read_product_table(tree: Tree, directory: str) -> ProductTable:
    """The table of an operator's directory. It is empty if there is no README."""
    file = join(directory, README)
    if not tree.exists(file):
        return ProductTable(file, {}, {})
    try:
        text = tree.text(file)
    except Unreadable as error:
        message = f"the product table is not checked, as the file {error}"
        return ProductTable(file, {}, {}, Problem(file, 1, message))
    return ProductTable(file, *_denials_and_grants(text), _undecoded_row(file, text))


def _denials_and_grants(text: str) -> tuple[dict[str, int], dict[str, int]]:
    denials: dict[str, int] = {}
    grants: dict[str, int] = {}
    for soc, mark, line in _marks(text):
        if mark in _NO:
            denials.setdefault(soc, line)
        elif mark in _YES:
            grants.setdefault(soc, line)
    # Several products may have one SoC, and one of them is enough.
    return {soc: line for soc, line in denials.items() if soc not in grants}, grants


def _marks(text: str) -> Iterator[tuple[str, str, int]]:
    """The SoC, the mark and the line of each row."""
    products = {_undecorated(name): soc for name, soc in readme_products().items()}
    text = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    for number, line in enumerate(text.split("\n"), 1):
        if "|" not in line or not (row := _ROW.match(line.lstrip())):
            continue
        mark = _undecorated(row["mark"])
        if len(mark) != 1:
            continue
        product = _undecorated(row["product"])
        for name, soc in products.items():
            if product.startswith(name):
                yield soc, mark, number


def _undecorated(cell: str) -> str:
    return _DECORATION.sub("", cell)


def _undecoded_row(file: str, text: str) -> Problem | None:
    """The marks are not ASCII, so a table in another encoding cannot be read."""
    if not _UNDECODED.search(text):
        return None
    for number, line in enumerate(text.split("\n"), 1):
        if "|" in line and _UNDECODED.search(line):
            message = (
                "this row is not UTF-8, "
                "so the product table cannot be checked; save the file as UTF-8"
            )
            return Problem(file, number, message)
    return None
