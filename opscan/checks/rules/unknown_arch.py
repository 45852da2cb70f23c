from collections.abc import Iterator

from opscan.checks.finding import ERROR, Finding, Rule
from opscan.checks.own_cmake import is_known, own_cmake
from opscan.errors import nearest
from opscan.layout.directories import OperatorDir
from opscan.model import Repository
from opscan.socs import SocTable, is_arch_name

RULE = Rule(
    "unknown-arch",
    ERROR,
    "An arch is not in the SoC table.",
    why="""`AddConfigByArch` registers the SoCs that the table gives for the arch. For an arch that
    the table lacks it registers none, silently. As a key in CMake, such an arch picks its tiling
    directory for no SoC.""",
    example="ArchConfigHelper::AddConfigByArch(this->AICore(), DAV_3501);  // DAV_3510 was meant",
    remedy="""Write an arch that `opscan socs` lists; CMake needs it in lower case. If the arch is
    real, add it to `cmake/soc_arch_variables.cmake`, or to `[archs]` in `opscan.toml`.""",
)


def check(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    table = repository.table
    for operator in repository.inventory.operators_in(directory):
        for call in operator.unknown_archs:
            advice = _advice([arch.upper() for arch in _nearest(call.arch, table)])
            message = (
                f"{call.arch.upper()} is not in the SoC table, "
                f"so this call registers nothing; {advice}"
            )
            yield RULE.at(call.file, call.line, message, call.arch, operator.path)
    cmake = own_cmake(repository, directory)
    for keyed in cmake.keyed_calls:
        for key in filter(is_known, keyed.keys):
            is_unknown = is_arch_name(key.text) and not table.socs_of(key.text)
            if is_unknown and cmake.is_reached(keyed.call.origin.file):
                effect = "no build picks the tiling directory paired with it"
                message = (
                    f"{key.text} is not in the SoC table, so {effect}; "
                    f"{_advice(_nearest(key.text, table))}"
                )
                yield RULE.at(key.file, key.line, message, key.text, directory.path)


def _nearest(arch: str, table: SocTable) -> list[str]:
    if table.socs_of(arch.lower()):
        return [arch.lower()]
    return nearest(arch.lower(), table.archs)


def _advice(suggestions: list[str]) -> str:
    advice = "add the arch to [archs] in opscan.toml"
    if suggestions:
        return f"write {' or '.join(suggestions)}, or {advice}"
    return advice
