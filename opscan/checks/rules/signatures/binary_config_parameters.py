from collections.abc import Iterator

from opscan.checks.finding import WARNING, Finding, Rule
from opscan.checks.rules.signatures.evidence import Pairing, config_findings
from opscan.layout.directories import OperatorDir
from opscan.model import Repository

RULE = Rule(
    "binary-config-parameters",
    WARNING,
    "An entry in a binary config has another number of inputs or outputs than the definition.",
    why="""An entry's inputs and outputs are matched to the definition's by position, whatever their
    names are. With another number, the entry describes a kernel for parameters that the operator
    does not have.""",
    example=(
        '"outputs": [{"name": "y", ...}]    beside    this->Output("y"); this->Output("index");'
    ),
    remedy=(
        "Give every entry all inputs and outputs. "
        "Write `null` for an optional one that the binary leaves out."
    ),
)


def check(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    return config_findings(repository, directory, _judge)


def _judge(pairing: Pairing) -> Finding | None:
    signature = pairing.signature
    if signature is None:
        return None
    faulty = [entry for entry in pairing.entries if not entry.fits(signature)]
    if not faulty:
        return None
    entry = faulty[0]
    key, count, defined = "inputs", len(entry.inputs), signature.inputs
    if count == len(defined):
        key, count, defined = "outputs", len(entry.outputs), signature.outputs
    noun = key.removesuffix("s") if count == 1 else key
    message = (
        f"{pairing.entries_subject(faulty)} has {count} {noun}, "
        f"and the definition has {len(defined)}"
    )
    if defined:
        message += f": {', '.join(parameter.name for parameter in defined)} ({defined[0].place})"
    faults = []
    for wrong in faulty:
        faults += ["an entry's inputs"] * abs(len(wrong.inputs) - len(signature.inputs))
        faults += ["an entry's outputs"] * abs(len(wrong.outputs) - len(signature.outputs))
    line = pairing.config.line_of("op_list", entry.position, key)
    return pairing.finding(RULE, line, message, faults)
