from collections.abc import Iterator

from opscan.checks.finding import WARNING, Finding, Rule
from opscan.definitions.readme import read_product_table
from opscan.layout.directories import OperatorDir
from opscan.lookup.marked_lists import MarkedLists
from opscan.model import Repository

RULE = Rule(
    "readme-denies-support",
    WARNING,
    "The README marks a registered SoC as unsupported.",
    why="""Users choose operators by the README's product table, while the build and CI go by the
    registration. A × is right if the SoC's marked list leaves the operator out. A √ with no
    registration is normal, because another implementation may serve that product. A table that is
    not UTF-8 cannot be judged, and gives this warning too.""",
    example="""<!-- The definition registers ascend950. -->
| <term>Ascend 950PR/Ascend 950DT</term> | × |""",
    remedy="Mark the product √, or remove the registration.",
)


def check(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    for operator in repository.inventory.operators_in(directory):
        # The README of a flat project is about many operators.
        if operator.is_flat or not operator.registrations:
            continue
        table = read_product_table(repository.tree, directory.path)
        if table.problem:
            yield RULE.at(*table.problem, "", operator.path)
        for soc, line in table.denials.items():
            calls = [call for call in operator.registrations if call.soc == soc]
            if not calls:
                continue
            if not operator.is_experimental and MarkedLists(repository).leaving_out(operator, soc):
                continue
            message = (
                f"this row denies {soc}, but {calls[0].file}:{calls[0].line} registers it; "
                "mark it √, or remove the registration"
            )
            yield RULE.at(table.file, line, message, soc, operator.path)
