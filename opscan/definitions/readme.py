"""The products that an operator's README or an aclnn page marks, in a table or in a list."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from opscan.editing.draft import Draft
from opscan.editing.edits import Edit, Unsafe
from opscan.facts import Problem
from opscan.markdown.blocks import Aside, Paragraph, Row, Span, Table, is_unicode, line_at
from opscan.socs import product_title, readme_products
from opscan.tree import Tree, Unreadable
from opscan.tree.paths import join

README = "README.md"

# Each mark for "no", with the "yes" of the same style.
_YES_FOR_NO = {
    "×": "√",
    "x": "√",
    "X": "√",
    "✗": "✓",
    "✕": "✓",
    "✘": "✔",
    "❌": "✅",
    "不支持": "支持",
    "Not supported": "Supported",
}
_YES = frozenset(_YES_FOR_NO.values())
_MARKS = frozenset([*_YES_FOR_NO, *_YES])
_AFTER_MARK = "\ufe0f。."  # U+FE0F asks for a mark to be drawn as an emoji
_BRANDS = ("Ascend", "Atlas", "Kirin", "昇腾")
# These two only tell how much of a file is worth parsing. In HTML a mark is on a later line.
_FROM_BRAND = re.compile(rf"(?:{'|'.join(_BRANDS)}).*(?=(?P<below>(?:\s*<.{{0,999}}){{0,3}}))")
_BETWEEN_CELLS = re.compile(r"[|:<>&;*`\n]")
_END_OF_CELL = re.compile(r"\||</t[dh]>")
_ANY_HEAD = "|product|mark|more|\n|-|-|-|\n"


class ProductTable(NamedTuple):
    file: str
    denials: dict[str, int]  # the SoCs that it marks as unsupported, each with its first such line
    grants: dict[str, int]  # the same for those that it marks as supported
    unmarked: dict[str, int]  # those that a table names, with no mark that can be read
    problem: Problem | None = None  # why some of it cannot be read
    unclear: tuple[str, ...] = ()  # the products of rows whose SoC or mark is not known


class _ProductRow(NamedTuple):
    socs: tuple[str, ...]
    product: Span
    mark: Span
    source: Row

    @property
    def is_clear(self) -> bool:
        return bool(self.socs) and (self.mark.text in _YES or self.mark.text in _YES_FOR_NO)


def has_product(soc: str) -> bool:
    """Whether it is known what a README calls the SoC."""
    return soc in readme_products().values()


def read_product_table(tree: Tree, directory: str) -> ProductTable:
    """The table of an operator's directory. It is empty if there is no README."""
    return read_products(tree, join(directory, README))


def read_products(tree: Tree, file: str) -> ProductTable:
    if not tree.exists(file):
        return ProductTable(file, {}, {}, {})
    try:
        return _product_table(file, tree.text(file))
    except Unreadable as error:
        message = f"the product table is not checked, as the file {error}"
        return ProductTable(file, {}, {}, {}, Problem(file, 1, message))


def plainly_grants(text: str, soc: str) -> bool:
    """A quick yes, which spares the parser: a line has the SoC's product and a mark for "yes"."""
    lines = (brand[0] for brand in _FROM_BRAND.finditer(text))
    return any(
        soc in _socs_of(line) and _marks_in(line) and _marks_in(line) <= _YES for line in lines
    )


def mark_supported(draft: Draft, file: str, soc: str) -> None:
    """Mark the SoC's product as supported, or add its row in the style of the others.

    A file that has this mark, or that has no product table, is left as it is. Raises Unsafe.
    """
    table = read_products(draft.tree, file)
    if table.problem:
        raise Unsafe(*table.problem)
    if soc in table.grants:
        return
    if not (table.grants or table.denials):
        for line in table.unmarked.values():
            raise Unsafe(file, line, "this table is of a form that opscan cannot read; edit it")
        return
    text = draft.tree.text(file)
    rows, _ = _product_rows(file, text)
    own = [row for row in rows if soc in row.socs]
    edit = _new_mark(file, text, own) if own else _new_row(file, text, rows, soc)
    with draft.step():
        draft.edit(file, [edit])
        result = read_products(draft.tree, file)
        if result.problem or set(result.grants) != {*table.grants, soc}:
            raise Unsafe(file, line_at(text, edit.start), f"mark {soc} in this table by hand")


def _product_table(file: str, text: str) -> ProductTable:
    rows, problem = _product_rows(file, text)
    denials: dict[str, int] = {}
    grants: dict[str, int] = {}
    for row in rows:
        if row.is_clear:
            marked = grants if row.mark.text in _YES else denials
            for soc in row.socs:
                marked.setdefault(soc, line_at(text, row.product.start))
    # Several products may have one SoC, and one of them is enough.
    denials = {soc: line for soc, line in denials.items() if soc not in grants}
    unclear = tuple(row.product.text for row in rows if not row.is_clear)
    products = [row.product for row in rows if not row.is_clear] if rows else _in_cells(text)
    unmarked = {soc: line_at(text, each.start) for each in products for soc in _socs_of(each.text)}
    problem = _undecoded_row(file, text) or problem
    return ProductTable(file, denials, grants, unmarked, problem, unclear)


def _in_cells(text: str) -> list[Span]:
    """The products in a table of another form, such as one with a column for each."""
    brands = _FROM_BRAND.finditer(text)
    return [Span(brand[0], *brand.span()) for brand in brands if _END_OF_CELL.search(brand[0])]


def _product_rows(file: str, text: str) -> tuple[list[_ProductRow], Problem | None]:
    brands = list(_FROM_BRAND.finditer(text))
    starts = [brand.start() for brand in brands if _marks_in(brand[0] + brand["below"])]
    if not starts:
        return [], None
    # Most commands that import this module read no README.
    from opscan.markdown.reader import read_blocks

    end = text.find("\n#", starts[-1]) + 1 or len(text)
    rows: list[_ProductRow] = []
    problem = None
    loose = [brand.start() for brand in brands if "|" in brand[0] and brand.start() < end]
    for block in read_blocks(text[:end]):
        if isinstance(block, Table | Aside):
            loose = [start for start in loose if not block.start <= start < block.end]
        if isinstance(block, Table) and block.rows:
            rows += _if_about_products(_rows_of_table(block))
        elif isinstance(block, Table):
            if not rows and any(block.start < start < block.end for start in starts):
                problem = problem or _not_a_table(file, text, block.start)
        elif isinstance(block, Paragraph) and block.depth == 1:
            rows += _row_of_list(text, block.words)
    rows += _if_about_products(row for start in loose for row in _loose_row(text, start))
    return sorted(rows, key=lambda row: row.product.start), problem


def _if_about_products(table: Iterator[_ProductRow]) -> list[_ProductRow]:
    rows = list(table)
    return rows if any(row.is_clear for row in rows) else []


def _mark_in(cell: str) -> str | None:
    """The mark, if a cell holds nothing else."""
    mark = cell.strip().rstrip(_AFTER_MARK)
    return mark if mark in _MARKS else None


@lru_cache(maxsize=1024)  # Most READMEs copy their rows from another.
def _marks_in(source: str) -> set[str]:
    cells = filter(None, _BETWEEN_CELLS.split(source.replace("：", ":")))
    return set(filter(None, map(_mark_in, cells)))


def _rows_of_table(table: Table) -> Iterator[_ProductRow]:
    for row in table.rows:
        if len(row.cells) < 2 or not (product := row.cells[0]).text:
            continue
        mark = row.cells[1]
        if found := _mark_in(mark.text):
            mark = mark._replace(text=found)
        socs = _socs_of(product.text)
        if (socs and found) or row is not table.rows[0]:  # a table may have no head
            yield _ProductRow(socs, product, mark, row)


def _row_of_list(text: str, words: Span) -> Iterator[_ProductRow]:
    name, _, rest = words.text.replace("：", ":").partition(":")
    name, found = name.rstrip(), _mark_in(rest)
    if not found or not name.startswith(_BRANDS) or "\n" in name:
        return
    product = Span(name, words.start, words.start + len(name))
    mark_start = text.rfind(found, words.start, words.end)
    mark = Span(found, mark_start, mark_start + len(found))
    if mark_start >= 0:
        yield _ProductRow(_socs_of(name), product, mark, Row((), words.start, words.end))


@lru_cache(maxsize=256)  # All READMEs name the same few products.
def _socs_of(product: str) -> tuple[str, ...]:
    """One row may name several products."""
    product = _undecorated(product)
    if not product.startswith(_BRANDS):
        return ()
    return tuple(soc for name, soc in _product_names().items() if name in product)


@cache
def _product_names() -> dict[str, str]:
    return {_undecorated(name): soc for name, soc in readme_products().items()}


def _undecorated(name: str) -> str:
    """A tag is left in the text if it was written as code."""
    return "".join(name.split()).replace("<term>", "").replace("</term>", "")


def _loose_row(text: str, offset: int) -> Iterator[_ProductRow]:
    """A row that Markdown does not show in a table, as it has no proper head or is indented.

    The line is parsed by itself, below a head that is made up.
    """
    from opscan.markdown.reader import read_blocks

    end = text.find("\n", offset) + 1 or len(text)
    line = text[text.rfind("\n", 0, offset) + 1 : end].lstrip("> \t")
    shift = end - len(line) - len(_ANY_HEAD)
    table = next((each for each in read_blocks(_ANY_HEAD + line) if isinstance(each, Table)), None)
    if "|" in line and table and len(table.rows) == 2:
        head, row = table.rows
        cells = (Span(cell.text, cell.start + shift, cell.end + shift) for cell in row.cells)
        placed = Row(tuple(cell for cell in cells if cell.text), row.start + shift, end)
        if placed.cells and _undecorated(placed.cells[0].text).startswith(_BRANDS):
            yield from _rows_of_table(Table([head, placed], placed.start, end))


def _not_a_table(file: str, text: str, offset: int) -> Problem:
    message = "the products here are not in a well-formed table, so they cannot be checked"
    return Problem(file, line_at(text, offset), message)


def _undecoded_row(file: str, text: str) -> Problem | None:
    """The marks are not ASCII, so a table in another encoding cannot be read."""
    if is_unicode(text):
        return None
    for number, line in enumerate(text.split("\n"), 1):
        if ("|" in line or any(map(line.__contains__, _BRANDS))) and not is_unicode(line):
            message = (
                "this row is not UTF-8, "
                "so the product table cannot be checked; save the file as UTF-8"
            )
            return Problem(file, number, message)
    return None


def _new_mark(file: str, text: str, rows: list[_ProductRow]) -> Edit:
    row = rows[0]
    line = line_at(text, row.product.start)
    if len(rows) > 1:
        raise Unsafe(file, line, "the SoC has several rows; mark the right ones by hand")
    start = text.find(row.mark.text, row.mark.start, row.mark.end)
    if not row.is_clear or start < 0:
        raise Unsafe(file, line, "this row has no plain mark; mark it by hand")
    return Edit(start, start + len(row.mark.text), _YES_FOR_NO[row.mark.text])


def _new_row(file: str, text: str, rows: list[_ProductRow], soc: str) -> Edit:
    """A copy of the row that it stands beside, with another product and mark."""
    title = product_title(soc)
    clear = [row for row in rows if row.is_clear]
    if not clear or title is None:
        line = line_at(text, rows[0].product.start) if rows else 1
        raise Unsafe(file, line, f"the product of {soc} is not known; add its row by hand")
    order = list(readme_products().values())
    earlier = [row for row in clear if order.index(row.socs[0]) < order.index(soc)]
    model = earlier[-1] if earlier else clear[0]
    start = text.rfind("\n", 0, model.source.start) + 1
    end = text.find("\n", model.source.end - 1) + 1 or len(text)
    if not _can_be_copied(text, model, rows, start, end):
        raise Unsafe(file, line_at(text, start), f"add a row for {title} by hand")

    if _has_chinese(title) and not _has_chinese(text):
        title = next(name for name, named in readme_products().items() if named == soc)
    copy = (
        text[start : model.product.start]
        + title
        + text[model.product.end : model.mark.start]
        + _YES_FOR_NO.get(model.mark.text, model.mark.text)
        + text[model.mark.end : end]
    )
    if not copy.endswith("\n"):  # the model is the last line of the file
        copy = "\n" + copy if earlier else copy + "\n"
    place = end if earlier else start
    return Edit(place, place, copy)


def _has_chinese(text: str) -> bool:
    return any("\u4e00" <= character <= "\u9fff" for character in text)


def _can_be_copied(
    text: str, model: _ProductRow, rows: list[_ProductRow], start: int, end: int
) -> bool:
    """Whether the model's lines, from `start` to `end`, hold nothing that is true of it alone."""
    socs = [soc for row in rows for soc in row.socs]
    is_repeated = len(socs) > len(set(socs))  # there is a table for each function
    shares_line = any(row is not model and start <= row.product.start < end for row in rows)
    # Upstream's pages put each product between two comments that name it.
    is_between_comments = text[:start].rstrip().endswith("-->")
    return (
        text[model.product.start : model.product.end] == model.product.text
        and len(model.source.cells) <= 2
        and not (is_repeated or shares_line or is_between_comments)
        and "table" not in text[start:end]
    )
