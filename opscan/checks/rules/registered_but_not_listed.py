from collections.abc import Iterator

from opscan.checks.finding import WARNING, Finding, Rule
from opscan.checks.scope import Scope
from opscan.checks.sources import Sources
from opscan.model import Repository

RULE = Rule(
    "registered-but-not-listed",
    WARNING,
    "An operator registers a SoC whose marked list leaves it out.",
    why="""The build takes only the operators in the list, so the package for that SoC lacks this
    one. Often the list was forgotten, but it may be on purpose. A SoC that has no list at all is
    not checked.""",
    example="""# opscan: builds=ascend950
OPERATORS=("expert_gate")  # cache_store registers ascend950 too""",
    remedy="""Add the operator to the list. If it is left out on purpose, mark the registration with
    `// opscan: ignore=registered-but-not-listed`.""",
)


def check(repository: Repository, scope: Scope) -> Iterator[Finding]:
    lists = scope.marked_lists
    if lists.problems:
        return  # the names that are missing may be any
    sources = Sources(repository.tree)
    for soc in lists.socs:
        files = {other.file for other in lists.lists if other.soc == soc}
        for operator in scope.operators_for(*files):
            calls = [call for call in operator.registrations if call.soc == soc]
            if not calls or operator.is_experimental:
                continue
            marked = lists.leaving_out(operator, soc)
            if marked and marked.soc == soc:
                message = (
                    f"{soc} is registered, but its list at {marked.file}:{marked.line} lacks "
                    f"{repository.name_of(operator)}; add it there, "
                    f"or else `// opscan: ignore={RULE.name}` here"
                )
                yield RULE.at(*sources.place_of(calls[0]), message, soc, operator.path)
