from collections.abc import Iterator

from opscan.checks.finding import WARNING, Finding, Rule
from opscan.checks.rules.signatures.evidence import fault_findings
from opscan.layout.directories import OperatorDir
from opscan.model import Repository

RULE = Rule(
    "ignored-description",
    WARNING,
    "The SDK ignores a call that describes a parameter, "
    "or a config names a parameter that the definition lacks.",
    why="""The SDK only logs such a mistake, or says nothing, and the build continues. The operator
    then accepts other types than its source says. A misspelled name in a config adds a parameter on
    that SoC.""",
    example="""this->Input("x").DataTypeList({ge::DT_FLOAT16, ge::DT_FLOAT16});""",
    remedy="Correct or remove the call. `opscan show` prints what the operator accepts.",
)


def check(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    return fault_findings(repository, directory, RULE, "ignored")
