import json
import math
from collections.abc import Iterator, Sequence

from opscan.checks.finding import WARNING, Finding, Rule
from opscan.checks.rules.signatures.evidence import signatures_in
from opscan.checks.sources import Sources
from opscan.definitions.prototypes import ProtoAttribute, read_prototypes
from opscan.layout.directories import OperatorDir
from opscan.model import Repository
from opscan.signature import Attribute, Undecided
from opscan.tree.paths import join

RULE = Rule(
    "proto-attributes",
    WARNING,
    "The attributes of `REG_OP` differ from the definition's in name, order or default.",
    why="""Tiling reads attributes by position. A graph orders them as `REG_OP` in
    `op_graph/*_proto.h` does, and an aclnn call as the definition does, so one of the two gives
    tiling the wrong value. With two defaults, the result depends on the way of calling. It is no
    finding if one list only adds attributes at the end, or if one side gives no default.""",
    example=""".REQUIRED_ATTR(N, Int).ATTR(mode, Int, 1)    beside only    this->Attr("mode")""",
    remedy="Give both the same attributes, in the same order and with the same defaults.",
)

# The SDK keeps six digits of a float.
_TOLERANCE = 1e-5

_Difference = tuple[int, str, str]  # the line, the subject and the message


def check(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    sources = Sources(repository.tree)
    headers = headers_in(repository, directory)
    if not headers:
        return
    for operator, signatures in signatures_in(repository, directory):
        # Where either side has alternatives, only the build knows which two meet.
        if len(signatures.definitions) != 1:
            continue
        (definition,) = signatures.definitions
        prototypes = [
            (file, prototype)
            for file in headers
            for prototype in read_prototypes(repository.tree.text_or_empty(file), definition.type)
        ]
        attributes = definition.attributes
        if len(prototypes) != 1 or isinstance(attributes, Undecided):
            continue
        file, prototype = prototypes[0]
        for line, subject, message in _differences(prototype or [], attributes):
            if not _has_repeats(sources, attributes):
                yield RULE.at(file, line, message, subject, operator.path)


def headers_in(repository: Repository, directory: OperatorDir) -> list[str]:
    graph = join(directory.path, "op_graph")
    names = sorted(repository.layout.entries(graph)[1])
    return [f"{graph}/{name}" for name in names if name.endswith("_proto.h")]


def _differences(
    prototype: Sequence[ProtoAttribute], attributes: Sequence[Attribute]
) -> Iterator[_Difference]:
    for position, (declared, defined) in enumerate(zip(prototype, attributes, strict=False), 1):
        if declared.name != defined.name:
            message = (
                f"attribute {position} is {declared.name} here, "
                f"and {defined.name} in the definition ({defined.place})"
            )
            yield declared.line, "", message
            break
    defaults = {attribute.name: attribute for attribute in attributes if attribute.is_default_given}
    for declared in prototype:
        other = defaults.get(declared.name)
        if other and _differ(declared.default, other.default):
            message = (
                f"the default of {declared.name} is {json.dumps(declared.default)} here, "
                f"and {json.dumps(other.default)} in the definition ({other.place})"
            )
            yield declared.line, declared.name, message


def _differ(declared: object, defined: object) -> bool:
    """False unless both are known, and of one kind."""
    if isinstance(defined, Undecided):
        return False
    if isinstance(declared, int | float) and isinstance(defined, int | float):
        if isinstance(declared, int) and isinstance(defined, int):
            return declared != defined
        return not math.isclose(declared, defined, rel_tol=_TOLERANCE)
    if isinstance(declared, tuple) and isinstance(defined, tuple):
        return len(declared) != len(defined) or any(map(_differ, declared, defined))
    return isinstance(declared, str) and isinstance(defined, str) and declared != defined


def _has_repeats(sources: Sources, attributes: Sequence[Attribute]) -> bool:
    """The SDK merges an attribute that is declared twice, so the positions are not those meant."""
    for attribute in attributes:
        code = "".join("".join(sources.code_lines(attribute.place.file)).split())
        if code.count(f'Attr("{attribute.name}")') > 1:
            return True
    return False
