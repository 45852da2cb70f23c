from collections.abc import Iterator

from opscan.checks.finding import ERROR, Finding, Rule
from opscan.checks.rules.signatures.evidence import fault_findings
from opscan.layout.directories import OperatorDir
from opscan.model import Repository

RULE = Rule(
    "misaligned-types",
    ERROR,
    "The columns of types and formats differ in length, "
    "or a parameter ends with no types or no formats.",
    why="""All `DataType` and `Format` columns of a SoC must have one length, and a column of one
    value is not repeated. Otherwise the SDK drops the types of every parameter. A config that names
    a parameter inherits neither its types nor its formats. The aclnn generator then fails, or the
    operator is built and accepts nothing. `UnknownShapeFormat` is never expanded, and needs one
    value for each combination. Otherwise the runtime logs errors, as it cannot load the operator's
    info. An aclnn call still works, so that is a warning.""",
    example="""this->Input("x")
    .DataType({ge::DT_FLOAT16, ge::DT_FLOAT})
    .Format({ge::FORMAT_ND});""",
    remedy="""Give every column one value for each combination, or use `DataTypeList` or
    `FormatList` for a value that goes with all of them. In a config, give a parameter both its
    types and its formats.""",
)


def check(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    yield from fault_findings(repository, directory, RULE, "misaligned")
    yield from map(Finding.as_warning, fault_findings(repository, directory, RULE, "unknown-shape"))
