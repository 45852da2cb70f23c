from collections.abc import Iterator

from opscan.checks.finding import ERROR, Finding, Rule
from opscan.checks.inspection import Inspection
from opscan.errors import nearest
from opscan.socs import SocTable, is_arch_name

RULE = Rule(
    "unknown-arch",
    ERROR,
    "An arch is not in the SoC table.",
    why="""`AddConfigByArch` registers the SoCs that the table gives for the arch. For an arch that the table lacks it
    registers none, silently. As a key in CMake, such an arch picks its tiling directory for no SoC.""",
    example="ArchConfigHelper::AddConfigByArch(this->AICore(), DAV_3501);  // DAV_3510 was meant",
    remedy="""Write an arch that `opscan socs` lists; CMake needs it in lower case. If the arch is real, add it to
    `cmake/soc_arch_variables.cmake`, or to `[archs]` in `opscan.toml`.""",
)


def check(unit: Inspection) -> Iterator[Finding]:
    for operator in unit.operators:
        for each in operator.unknown_archs:
            advice = _advice([arch.upper() for arch in _nearest(each.arch, unit.table)])
            message = f"{each.arch.upper()} is not in the SoC table, so this call registers nothing; {advice}"
            yield RULE.at(each.file, each.line, message, each.arch, operator.path)
    for key in unit.cmake_keys:
        if is_arch_name(key.text) and not unit.table.socs_of(key.text):
            effect = "no build picks the tiling directory paired with it"
            message = f"{key.text} is not in the SoC table, so {effect}; {_advice(_nearest(key.text, unit.table))}"
            yield RULE.at(key.file, key.line, message, key.text, unit.path)


def _nearest(arch: str, table: SocTable) -> list[str]:
    return [arch.lower()] if table.socs_of(arch.lower()) else nearest(arch.lower(), table.archs)


def _advice(suggestions: list[str]) -> str:
    return (f"write {' or '.join(suggestions)}, or " if suggestions else "") + "add the arch to [archs] in opscan.toml"
