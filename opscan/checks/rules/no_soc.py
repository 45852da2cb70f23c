from collections.abc import Iterator

from opscan.checks.finding import WARNING, Finding, Rule
from opscan.layout.directories import OperatorDir
from opscan.model import Repository

RULE = Rule(
    "no-soc",
    WARNING,
    "A definition sets up the AI Core and registers no SoC.",
    why="""The build makes kernels only for the SoCs that a definition registers, so this operator
    runs nowhere. A definition that never calls `AICore()` is for another engine, and is not
    checked.""",
    example="this->AICore().SetTiling(optiling::TilingFunc);  // and no AddConfig",
    remedy='Register each SoC that the operator runs on: `this->AICore().AddConfig("ascend950");`.',
)


def check(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    for operator in repository.inventory.operators_in(directory):
        if operator.socs or operator.problems or operator.unknown_archs:
            continue
        for definition in operator.definitions:
            if definition.uses_ai_core:
                message = (
                    f"{definition.type} sets up the AI Core, "
                    "but registers no SoC, so no build makes its kernel; "
                    "add a call of AICore().AddConfig for each SoC"
                )
                yield RULE.at(
                    definition.file, definition.line, message, definition.type, operator.path
                )
