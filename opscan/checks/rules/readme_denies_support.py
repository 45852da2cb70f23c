from collections.abc import Iterator

from opscan.checks.documents import documented, registered_at, with_mark_as_fix
from opscan.checks.finding import WARNING, Finding, Rule
from opscan.layout.directories import OperatorDir
from opscan.lookup.marked_lists import MarkedLists
from opscan.model import Repository

RULE = Rule(
    "readme-denies-support",
    WARNING,
    "The README marks a registered SoC as unsupported.",
    why="""Users choose operators by the README's product table, while the build and CI use the
    registration. A × is right if the SoC's marked list leaves the operator out. A √ with no
    registration is normal, because another implementation may serve that product. A table that is
    malformed or not UTF-8 cannot be checked, and gives this warning too.""",
    example="""<!-- The definition registers ascend950. -->
| <term>Ascend 950PR/Ascend 950DT</term> | × |""",
    remedy="Mark the product √, or remove the registration. `--fix --unsafe-fixes` marks it.",
)


def check(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    for operator, table in documented(repository, directory):
        if table.problem:
            yield RULE.at(*table.problem, "", operator.path)
        for soc, line in table.denials.items():
            place = registered_at(operator, soc)
            if place is None:
                continue
            if not operator.is_experimental and MarkedLists(repository).leaving_out(operator, soc):
                continue
            message = (
                f"this row denies {soc}, but {place} registers it; "
                "mark it √, or remove the registration"
            )
            finding = RULE.at(table.file, line, message, soc, operator.path)
            yield with_mark_as_fix(repository, finding, soc)
