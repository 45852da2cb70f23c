from collections.abc import Iterator

from opscan.checks.finding import WARNING, Finding, Rule
from opscan.checks.rules.signatures.binary_keys import key_findings
from opscan.checks.rules.signatures.combinations import alternatives, as_fault
from opscan.checks.rules.signatures.evidence import Pairing
from opscan.definitions.binary_entries import BinaryEntry, RowIndex
from opscan.layout.directories import OperatorDir
from opscan.model import Repository
from opscan.signature import Signature

RULE = Rule(
    "unreachable-binary",
    WARNING,
    "An entry in a binary config has a combination of types that the definition does not accept.",
    why="""The entry asks for a kernel binary that the definition does not allow. Often the
    definition lacks a type that was meant to be supported, or one type in the entry is a mistake.
    Optional tensors count only where they do for `missing-binary`.""",
    example=""""dtype": "bfloat16"    beside    DataType({ge::DT_FLOAT16, ge::DT_FLOAT})""",
    remedy="Correct or delete the entry, or add the combination to the definition.",
)


def check(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    return key_findings(repository, directory, _judge)


def _judge(pairing: Pairing, signature: Signature, _: frozenset[int]) -> Finding | None:
    index = RowIndex(signature)
    faulty = [entry for entry in pairing.entries if not index.rows_served(entry.tensors)]
    if not faulty:
        return None
    return _finding(pairing, signature, index, faulty)


def _finding(
    pairing: Pairing, signature: Signature, index: RowIndex, faulty: list[BinaryEntry]
) -> Finding:
    """It points at the first type that no row has together with the types before it."""
    entry = faulty[0]
    tensors = entry.tensors
    position = next(end for end in range(len(tensors)) if not index.rows_served(tensors[: end + 1]))
    parameter = signature.parameters[position]
    tensor = tensors[position]
    assert tensor is not None  # a parameter that is left out agrees with every row

    message = f"{pairing.entries_subject(faulty)} has {parameter.name}={tensor.dtype}"
    rows = index.all_rows
    if index.rows_agreeing(position, tensor):
        # The type is accepted, but not with these others.
        rows = index.rows_served(tensors[:position])
        message += f" with {_deciding_types(signature, index, entry, position)}"
    accepted = alternatives(dtype for row, dtype in enumerate(parameter.dtypes) if rows >> row & 1)
    message += (
        f", where the definition accepts only {accepted} "
        f"on {pairing.soc} ({parameter.dtypes_place})"
    )
    faults = [as_fault(signature, wrong.tensors) for wrong in faulty]
    return pairing.finding(RULE, _line_of_type(pairing, entry, position), message, faults)


def _deciding_types(signature: Signature, index: RowIndex, entry: BinaryEntry, end: int) -> str:
    """Those of the entry's types before a position that narrow down the rows."""
    deciding = []
    rows = index.all_rows
    for position, tensor in enumerate(entry.tensors[:end]):
        remaining = rows & index.rows_agreeing(position, tensor)
        if tensor and remaining != rows:
            deciding.append(f"{signature.parameters[position].name}={tensor.dtype}")
        rows = remaining
    return ", ".join(deciding)


def _line_of_type(pairing: Pairing, entry: BinaryEntry, position: int) -> int:
    key = "inputs"
    if position >= len(entry.inputs):
        key = "outputs"
        position -= len(entry.inputs)
    path: list[int | str] = ["op_list", entry.position, key, position]
    if isinstance(pairing.config.entries[entry.position][key][position], list):
        path.append(0)
    return pairing.config.line_of(*path, "dtype")
