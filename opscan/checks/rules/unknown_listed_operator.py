from collections.abc import Iterator

from opscan.checks.finding import ERROR, Finding, Rule
from opscan.checks.scope import Scope
from opscan.errors import nearest
from opscan.model import Repository

RULE = Rule(
    "unknown-listed-operator",
    ERROR,
    "A marked list has a name that is no operator.",
    why="""The build ignores a name that it does not find. If the name is misspelled, or the
    operator was renamed, the package for that SoC lacks the operator. A name that opscan
    understands and the build does not take, such as a type, is a warning.""",
    example="""# opscan: builds=ascend950
OPERATORS=("cache_stor")""",
    remedy="Correct the name, or remove it if the operator is gone.",
)


def check(repository: Repository, scope: Scope) -> Iterator[Finding]:
    lists = scope.marked_lists
    # One statement may be marked for several SoCs.
    names = {
        listed
        for marked in lists.lists
        if scope.checks_file(marked.file)
        for listed in marked.names
    }
    for listed in names:
        if meant := lists.name_to_write(listed):
            message = f"the build ignores the name {listed.name}; write {meant}, which it takes"
            yield RULE.at(listed.file, listed.line, message, listed.name).as_warning()
        if lists.operators_named(listed):
            continue
        known = map(repository.name_of, repository.inventory.operators())
        advice = "correct the name, or remove it"
        if similar := nearest(listed.name, known):
            advice = f"did you mean {' or '.join(similar)}?"
        message = f"there is no operator {listed.name}, so the build ignores this name; {advice}"
        yield RULE.at(listed.file, listed.line, message, listed.name)
