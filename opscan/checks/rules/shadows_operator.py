from collections.abc import Iterator

from opscan.checks.finding import WARNING, Finding, Rule
from opscan.checks.scope import Scope
from opscan.facts import Problem
from opscan.repo import Operator, Repository, problems_of

RULE = Rule(
    "shadows-operator",
    WARNING,
    "Another repository defines the same type for the same SoC.",
    why="""CANN finds an operator by its type. When both packages are installed, one kernel hides the other from every
    caller in the process. The rule runs only with `--against DIR`, and compares with that repository's built-in
    tree.""",
    example="""OP_ADD(RmsNorm);  // the other repository has RmsNorm too, and both register ascend910b""",
    remedy="""Give the operator a type of its own. If it is meant to replace the other one, mark the `OP_ADD` with
    `// opscan: ignore=shadows-operator`.""",
)


def check(repository: Repository, scope: Scope) -> Iterator[Finding]:
    for other in scope.against:
        by_type: dict[str, list[Operator]] = {}
        for theirs in other.operators(experimental=False):
            for name in theirs.types:
                by_type.setdefault(name, []).append(theirs)
        for operator in scope.operators:
            for definition in operator.definitions:
                for theirs in by_type.get(definition.type, ()) if definition.has_op_add else ():
                    if shared := sorted(operator.socs & theirs.socs):
                        message = (
                            f"{definition.type} is also defined by {theirs.path} in {other.root}, for "
                            f"{', '.join(shared)}, so one hides the other once both are installed; rename the type"
                        )
                        yield RULE.at(definition.file, definition.line, message, definition.type, operator.path)


def hindrances(scope: Scope) -> list[Problem]:
    """What is undecided in the other repositories, where it may hide an operator of a type in scope."""
    types = {name for operator in scope.operators for name in operator.types}
    problems = []
    for other in scope.against:
        operators = other.operators(experimental=False)
        relevant = [theirs for theirs in operators if not theirs.types or theirs.types & types]
        for problem in (*problems_of(relevant), *other.layout.problems):
            problems.append(problem._replace(file=other.tree.absolute(problem.file)))
    return problems
