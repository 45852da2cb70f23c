from collections.abc import Iterator

from opscan.checks.finding import ERROR, Finding, Rule
from opscan.checks.scope import Scope
from opscan.definitions.kernel_configs import binary_config_path
from opscan.definitions.operator import Operator, problems_of
from opscan.facts import ListedName
from opscan.model import Repository

RULE = Rule(
    "listed-but-not-registered",
    ERROR,
    "A marked list names an operator whose definition does not register that SoC.",
    why="""The build makes no kernel for a SoC that is not registered, so the package lacks an
    operator that the list promises. An operator without an AI Core definition is not checked. For a
    group, one of its operators is enough. It is only a warning where the build makes the kernel
    without a registration.""",
    example="""# opscan: builds=ascend950
OPERATORS=("cache_store")  # its definition registers only ascend910b""",
    remedy="Register the SoC in the definition, or take the operator out of that list.",
)


def check(repository: Repository, scope: Scope) -> Iterator[Finding]:
    lists = scope.marked_lists
    for soc in lists.socs:
        in_scope = {listed for listed in lists.names_for(soc) if scope.checks_file(listed.file)}
        for operator in scope.operators:
            if operator.registrations and soc not in operator.socs:
                in_scope.update(lists.mentions_of(operator, soc))
        for listed in in_scope:
            operators = lists.operators_named(listed)
            defined = [operator for operator in operators if operator.registrations]
            is_registered = any(soc in operator.socs for operator in operators)
            if listed.is_certain and defined and not is_registered and not problems_of(operators):
                yield _finding(repository, listed, soc, defined[0])


def _finding(repository: Repository, listed: ListedName, soc: str, operator: Operator) -> Finding:
    fault = (
        f"{listed.name} is listed for {soc}, but {operator.registrations[0].file} registers only "
        f"{', '.join(sorted(operator.socs))}"
    )
    advice = f"register {soc}, or remove the name"
    finding = RULE.at(
        listed.file, listed.line, f"{fault}; {advice}", f"{listed.name} {soc}", operator.path
    )
    if _is_built_anyway(repository, operator, soc):
        return finding.as_warning()
    return finding._replace(message=f"{fault}, so no kernel is built; {advice}")


def _is_built_anyway(repository: Repository, operator: Operator, soc: str) -> bool:
    criterion = repository.builds.of(operator.directory).builds_for_soc.value
    if criterion == "registered-or-configured":
        return repository.tree.exists(binary_config_path(operator.directory, operator.name, soc))
    return criterion == "all"
