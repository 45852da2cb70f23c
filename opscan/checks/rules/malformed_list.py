from collections.abc import Iterator

from opscan.checks.finding import ERROR, Finding, Rule
from opscan.checks.scope import Scope
from opscan.repo import Repository

RULE = Rule(
    "malformed-list",
    ERROR,
    "A marked list cannot be read.",
    why="""The marker names an unknown SoC or has no list below it, the list is computed, or
    `list-files` names a file that is missing or has no marker. `opscan matrix` would drop the
    operators of that list, and the rules about lists cannot judge it.""",
    example="""# opscan: builds=ascend950
OPERATORS=$(cat operators.txt)""",
    remedy="""Put the marker just above a statement that spells out the names, and write a SoC that
    `opscan socs` lists.""",
)


def check(repository: Repository, scope: Scope) -> Iterator[Finding]:
    for problem in scope.marked_lists.problems:
        if scope.operators or scope.checks_file(problem.file):
            yield RULE.at(*problem, "")
