from collections.abc import Iterator

from opscan.checks.finding import WARNING, Finding, Rule
from opscan.checks.inspection import Inspection

RULE = Rule(
    "unused-binary-config",
    WARNING,
    "There is a binary config for a SoC that is not registered.",
    why="""The build skips an operator for a SoC that its definition does not register, so the config has no effect.
    Often the registration was forgotten.""",
    example='op_host/config/ascend310p/abs_binary.json    with no    AddConfig("ascend310p")',
    remedy="Register the SoC, or delete its directory.",
)


def check(unit: Inspection) -> Iterator[Finding]:
    if any(each.problems for each in unit.operators) or not any(each.scans for each in unit.operators):
        return
    for soc, files in unit.binary_files.items():
        if not any(soc in each.socs for each in unit.operators):
            advice = "register the SoC" if soc in unit.table else "name the directory after a registered SoC"
            message = f"{soc} is not registered, so the build never reads this config; {advice}, or delete it"
            yield RULE.at(files[0], 1, message, soc, unit.path)
