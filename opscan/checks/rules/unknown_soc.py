from collections.abc import Iterator

from opscan.checks.finding import ERROR, Finding, Rule
from opscan.checks.inspection import Inspection
from opscan.facts import Registration
from opscan.socs import SocTable, is_arch_name

RULE = Rule(
    "unknown-soc",
    ERROR,
    "A SoC name is not in the SoC table.",
    why="""The build compares names exactly, and says nothing of one that matches no SoC. A typo or an old name in a
    registration drops the operator for that chip; in CMake's keys it drops the tiling; as a directory under
    `op_host/config/` it drops the binary config.""",
    example='this->AICore().AddConfig("ascend910_95");  // the old name of ascend950',
    remedy="""Write the name that `opscan socs` lists. If the SoC is real and only the table lacks it, add it to
    `[archs]` or `extra-socs` in `opscan.toml`.""",
)


def check(unit: Inspection) -> Iterator[Finding]:
    def unknown(name: str, file: str, line: int, effect: str, operator: str) -> Finding:
        message = f'"{name}" is not a known SoC, so {effect}; {_advice(name, unit.table)}'
        return RULE.at(file, line, message, name, operator)

    for operator in unit.operators:
        for each in operator.registrations:
            if each.soc not in unit.table:
                yield unknown(each.soc, *_spelt_at(unit, each), "no build uses this registration", operator.path)
    for key in unit.cmake_keys:
        if key.text not in unit.table and not is_arch_name(key.text):
            yield unknown(key.text, key.file, key.line, "no build picks the tiling directory paired with it", unit.path)
    for name, files in unit.binary_files.items():
        if name not in unit.table:
            yield unknown(name, files[0], 1, f"no build reads the directory config/{name}", unit.path)


def _spelt_at(unit: Inspection, registration: Registration) -> tuple[str, int]:
    """A name that no call spells out stands in a list, a constant or a default value."""
    for found in unit.places_naming(registration):
        return found
    for file in dict.fromkeys((*(step.file for step in registration.via), registration.file)):
        for number, line in enumerate(unit.text(file).split("\n"), 1):
            if f'"{registration.soc}"' in line.partition("//")[0] and not line.lstrip().startswith(("*", "/*")):
                return file, number
    return registration.file, registration.line


def _advice(name: str, table: SocTable) -> str:
    if socs := table.socs_of(name.lower()):
        return f"it is an arch, and a SoC is needed here: {' or '.join(socs)}"
    if renamed := table.new_name(name):
        return f"write its new name, {renamed} (a tree that still builds the old one lists it in extra-socs)"
    if suggestions := table.suggest(name):
        return f"did you mean {' or '.join(suggestions)}?"
    return "write one that `opscan socs` lists, or add it to extra-socs in opscan.toml"
