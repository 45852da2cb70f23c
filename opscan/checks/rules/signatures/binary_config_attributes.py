from collections.abc import Iterator, Sequence

from opscan.checks.finding import WARNING, Finding, Rule
from opscan.checks.rules.signatures.attribute_order import arrange, arrangement
from opscan.checks.rules.signatures.evidence import Pairing, config_findings
from opscan.definitions.binary_entries import BinaryEntry
from opscan.layout.directories import OperatorDir
from opscan.model import Repository
from opscan.signature import Attribute, Undecided

RULE = Rule(
    "binary-config-attributes",
    WARNING,
    "The attributes of an entry in a binary config differ "
    "from the definition's in name, number or order.",
    why="""An entry repeats the definition's attributes by hand. Where kernels are built from binary
    configs, a missing or moved attribute can make their build fail.""",
    example='"attrs": [{"name": "epsilion", ...}]    beside    this->Attr("epsilon")',
    remedy=(
        "List the definition's attributes in every entry, "
        "with the same names and in the same order. "
        "`--fix` corrects spelling and order, and keeps each value."
    ),
)


def check(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    return config_findings(repository, directory, _judge)


def _judge(pairing: Pairing) -> Finding | None:
    attributes = pairing.definition.attributes
    if isinstance(attributes, Undecided):
        return None
    faulty = [
        entry for entry in pairing.entries if _first_difference(entry, attributes) is not None
    ]
    if not faulty:
        return None
    entry = faulty[0]
    position = _first_difference(entry, attributes) or 0
    message = f"{pairing.entries_subject(faulty)} {_difference(entry, attributes, position)}"
    if position < len(attributes):
        message += f" ({attributes[position].place})"
    else:
        message += f" ({pairing.definition.file})"
    line = pairing.config.line_of("op_list", entry.position, "attrs", position, "name")
    faults = [fault for wrong in faulty for fault in _faults(wrong, attributes)]
    finding = pairing.finding(RULE, line, message, faults)
    names = tuple(attribute.name for attribute in attributes)
    if all(arrangement(written, names) for written in {entry.attributes for entry in faulty}):
        return finding.with_safe_fix(arrange, pairing.config.file, names)
    return finding


def _faults(entry: BinaryEntry, attributes: Sequence[Attribute]) -> list[str]:
    names = set(filter(None, entry.attributes)) ^ {attribute.name for attribute in attributes}
    return ["a wrong entry", *(f"the attribute {name}" for name in names)]


def _first_difference(entry: BinaryEntry, attributes: Sequence[Attribute]) -> int | None:
    for position, (name, attribute) in enumerate(zip(entry.attributes, attributes, strict=False)):
        if name not in (None, attribute.name):
            return position
    if len(entry.attributes) != len(attributes):
        return min(len(entry.attributes), len(attributes))
    return None


def _difference(entry: BinaryEntry, attributes: Sequence[Attribute], position: int) -> str:
    configured = [name or "null" for name in entry.attributes]
    defined = [attribute.name for attribute in attributes]
    missing = [name for name in defined if name not in configured]
    extra = [name for name in configured if name not in defined]
    if missing and extra:
        return f"has {_named(extra)} where the definition has {', '.join(missing)}"
    if missing:
        first = defined.index(missing[0]) + 1
        return (
            f"lacks {', '.join(missing)}: "
            f"{missing[0]} is attribute {first} of the definition's {len(defined)}"
        )
    if extra:
        return f"has {_named(extra)}, and the definition has {_listed(defined)}"
    if len(configured) != len(defined):
        return f"has {_listed(configured)}, and the definition has {_listed(defined)}"
    moved = (
        f"has {configured[position]} as attribute {position + 1}, "
        f"where the definition has {defined[position]}"
    )
    return f"{moved}; its order is {_listed(defined)}"


def _named(names: Sequence[str]) -> str:
    noun = "attribute" if len(names) == 1 else "attributes"
    return f"the {noun} {', '.join(names)}"


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names) or "no attributes"
