from collections.abc import Iterator

from opscan.checks.finding import WARNING, Finding, Rule
from opscan.checks.scope import Scope
from opscan.definitions.operator import Operator, problems_of
from opscan.facts import Definition, Problem
from opscan.model import Repository

RULE = Rule(
    "shadows-operator",
    WARNING,
    "Another repository defines the same type for the same SoC.",
    why="""CANN finds an operator by its type. When both packages are installed, one kernel hides
    the other from every caller in the process. The rule runs only with `--against DIR`, and
    compares with that repository's built-in tree.""",
    example="""// The other repository has RmsNorm too, and both register ascend910b.
OP_ADD(RmsNorm);""",
    remedy="""Give the operator a type of its own. If it is meant to replace the other one, mark the
    `OP_ADD` with `// opscan: ignore=shadows-operator`.""",
)


def check(repository: Repository, scope: Scope) -> Iterator[Finding]:
    for other in scope.against:
        by_type = _by_type(other)
        for operator in scope.operators:
            for definition in operator.definitions:
                if definition.has_op_add:
                    yield from _findings(
                        operator, definition, by_type.get(definition.type, []), other
                    )


def _by_type(other: Repository) -> dict[str, list[Operator]]:
    by_type: dict[str, list[Operator]] = {}
    for operator in other.inventory.operators(experimental=False):
        for name in operator.types:
            by_type.setdefault(name, []).append(operator)
    return by_type


def _findings(
    operator: Operator, definition: Definition, same_type: list[Operator], other: Repository
) -> Iterator[Finding]:
    for theirs in same_type:
        if shared := sorted(operator.socs & theirs.socs):
            message = (
                f"{definition.type} is also defined by {theirs.path} in {other.root}, "
                f"for {', '.join(shared)}, so one hides the other once both are installed; "
                "rename the type"
            )
            found = RULE.at(
                definition.file, definition.line, message, definition.type, operator.path
            )
            yield found.summing_up(shared)


def hindrances(scope: Scope) -> list[Problem]:
    """The problems in the other repositories that may hide an operator of a type in scope."""
    types = {name for operator in scope.operators for name in operator.types}
    problems = []
    for other in scope.against:
        operators, hidden = other.inventory.census(experimental=False)
        relevant = [theirs for theirs in operators if not theirs.types or theirs.types & types]
        for problem in (*problems_of(relevant), *hidden):
            problems.append(problem._replace(file=other.tree.absolute(problem.file)))
    return problems
