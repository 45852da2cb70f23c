"""`opscan show --format markdown`, for an operator's README."""

from collections.abc import Iterable, Iterator

from opscan.report import signature_tables as tables
from opscan.report.plain import as_markdown as markdown_table
from opscan.report.plain import markdown_text
from opscan.report.signatures import Detail, Shown, default_text, flag_groups
from opscan.signature import Signature, Undecided

# A page has room for about this many columns of types.
_MOST_COLUMNS = 8


def as_markdown(definitions: Iterable[Shown], detail: Detail) -> Iterator[str]:
    separator = ""
    for shown in definitions:
        for block in _blocks(shown, detail):
            yield separator + block.rstrip("\n") + "\n"
            separator = "\n"


def _blocks(shown: Shown, detail: Detail) -> Iterator[str]:
    definition = shown.definition
    yield f"## {markdown_text(definition.type)}"
    if shown.root.label:
        yield f"In {markdown_text(shown.root.path(shown.operator.path))}."
    if isinstance(definition.attributes, Undecided):
        yield "The attributes are undecided."
    elif definition.attributes:
        rows = [
            (attribute.name, attribute.type, default_text(attribute))
            for attribute in definition.attributes
        ]
        yield markdown_table(["attribute", "type", "default"], rows)
    if not definition.socs:
        yield "It registers no SoC."
    for socs, signature in tables.soc_groups(definition):
        yield f"### {markdown_text(', '.join(map(shown.soc_title, socs)))}"
        if isinstance(signature, Undecided):
            yield "The signature is undecided."
        else:
            yield from _signature_blocks(signature, detail)
    if detail.flags:
        for flags, socs in flag_groups(shown).items():
            yield f"### Flags on {markdown_text(', '.join(socs))}"
            yield markdown_table(["flag", "value"], flags)


def _signature_blocks(signature: Signature, detail: Detail) -> Iterator[str]:
    for fault in signature.faults:
        if fault.kind == "misaligned":
            yield markdown_text(f"Fault: {fault.message}.")
    full = tables.full_table(signature)
    if not signature.parameters:
        yield "It has no inputs or outputs."
    if not full.columns:
        return
    for title, parameters in (("Inputs", signature.inputs), ("Outputs", signature.outputs)):
        labels = ", ".join(map(tables.label, parameters))
        yield f"{title}: {markdown_text(labels) or 'none'}"

    table = full if detail.all_rows else tables.shortened(full)
    if table is full and len(full.columns) > _MOST_COLUMNS:
        table = tables.narrowed(full)
    if table.columns:
        header = [column.label for column in table.columns]
        yield markdown_table(header, ([" or ".join(cell) for cell in row] for row in table.rows))
    if table.left_out:
        rows = [(", ".join(labels), words) for words, labels in table.left_out.items()]
        yield markdown_table(["other parameters", "type and format"], rows)
    yield markdown_text(" ".join(tables.legend(signature)))
