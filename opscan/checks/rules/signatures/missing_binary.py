from collections.abc import Iterator, Sequence

from opscan.checks.finding import WARNING, Finding, Rule
from opscan.checks.rules.signatures.binary_keys import key_findings
from opscan.checks.rules.signatures.combinations import (
    alternatives,
    as_fault,
    describe_row,
)
from opscan.checks.rules.signatures.evidence import Pairing
from opscan.definitions.binary_entries import BinaryEntry, RowIndex
from opscan.layout.directories import OperatorDir
from opscan.model import Repository
from opscan.signature import Signature

RULE = Rule(
    "missing-binary",
    WARNING,
    "The definition accepts a combination of types for which the SoC's binary config has no entry.",
    why="""Where kernels are built from binary configs, there is a binary for each entry and for
    nothing else. A call with that combination passes the definition's check, and then finds no
    binary. Optional tensors count only where the runtime looks at them: with the
    `optional_input_mode` no_placeholder, or with a simplified key of mode 1 or None.""",
    example='DataType({ge::DT_FLOAT16, ge::DT_BF16})    beside only    "dtype": "float16"',
    remedy=(
        "Add an entry for the combination, or take it out of that SoC's config in the definition."
    ),
)


def check(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    return key_findings(repository, directory, _judge)


def _judge(pairing: Pairing, signature: Signature, unkeyed: frozenset[int]) -> Finding | None:
    index = RowIndex(signature)
    served = 0
    for entry in pairing.entries:
        served |= index.rows_served(entry.tensors)
    if served == index.all_rows or not signature.parameters:
        return None
    rows = [
        tuple("" if position in unkeyed else dtype for position, dtype in enumerate(row))
        for row in signature.dtype_rows()
    ]
    unserved = {row: number for number, row in enumerate(rows) if not served >> number & 1}
    row, number = next(iter(unserved.items()))
    position, configured = _first_gap(index, pairing.entries, number)
    parameter = signature.parameters[position]
    message = (
        f"there is no entry for {describe_row(signature, row, position)}, "
        f"which the definition accepts on {pairing.soc} ({parameter.dtypes_place}); "
        f"{_what_entries_have(signature, position, configured)}"
    )
    if len(unserved) > 1:
        message += f"; {len(unserved)} of the {len(set(rows))} combinations have no entry"
    faults = [as_fault(signature, row) for row in unserved]
    return pairing.finding(RULE, pairing.config.line_of("op_list"), message, faults)


def _first_gap(index: RowIndex, entries: Sequence[BinaryEntry], row: int) -> tuple[int, list[str]]:
    """The parameter at which the nearest entries differ from a row, and their types there."""
    position = 0
    while entries:
        tensors = [entry.tensors[position] for entry in entries]
        agreeing = [
            entry
            for entry in entries
            if index.rows_agreeing(position, entry.tensors[position]) >> row & 1
        ]
        if not agreeing:
            return position, [str(tensor) for tensor in tensors if tensor]
        entries = agreeing
        position += 1
    return 0, []


def _what_entries_have(signature: Signature, position: int, dtypes: Sequence[str]) -> str:
    if not dtypes:
        return "the config has no entries"
    entries = "the nearest entries" if position else "the entries"
    return f"{entries} have {signature.parameters[position].name}={alternatives(dtypes)}"
