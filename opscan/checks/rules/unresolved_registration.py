from collections.abc import Iterator

from opscan.checks.finding import ERROR, Finding, Rule
from opscan.checks.inspection import Inspection

RULE = Rule(
    "unresolved-registration",
    ERROR,
    "opscan cannot tell which SoCs a definition registers.",
    why="""CI picks operators by their SoCs. Where a SoC is known only at run time, or the file is broken, every such
    choice may be wrong, and the other rules cannot see the whole operator. `--lenient` makes this a warning.""",
    example='this->AICore().AddConfig(std::getenv("SOC"));',
    remedy="""Name the SoC in the source, or give the answer in a comment on or above the call:
    `// opscan: socs=ascend950,dav_2201`. If a macro decides it, pass that with `-D`.""",
)


def check(unit: Inspection) -> Iterator[Finding]:
    for operator in unit.operators:
        for each in operator.problems:
            code = "".join(unit.statement(each.file, each.line).split())[:120]
            yield RULE.at(each.file, each.line, each.message, code, operator.path)
