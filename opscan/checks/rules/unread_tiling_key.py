import os
from collections.abc import Iterator

from opscan.builds.operator_cmake import BY_ARCH, BY_SOC, ModuleCall
from opscan.builds.tiling import Tiling
from opscan.checks.finding import WARNING, Finding, Rule
from opscan.cmake import Word
from opscan.definitions.operator import Operator
from opscan.layout.directories import OperatorDir
from opscan.model import Repository
from opscan.socs import is_arch_name

RULE = Rule(
    "unread-tiling-key",
    WARNING,
    "A tiling key stands for a registered SoC, but the build's macro does not read it.",
    why="""Macros differ. Some read archs only under `NPU_ARCH` and SoCs only under `COMPUTE_UNIT`,
    and some take only the first entry for a SoC. The directory of a key that is not read is never
    compiled. If that leaves a SoC with no tiling at all, the finding is `no-tiling-source`.""",
    example="""# This build's macro reads archs only under NPU_ARCH.
add_all_modules_sources(OPTYPE abs ACLNNTYPE aclnn COMPUTE_UNIT dav_3510 TILING_DIR arch35)""",
    remedy=(
        "Write only archs under `NPU_ARCH`, or only SoCs under `COMPUTE_UNIT`, each of them once."
    ),
)


def check(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    cmake = repository.cmake_of(directory.path)
    if cmake.tiling_problems:
        return
    for operator in repository.inventory.operators_in(directory):
        for call in cmake.calls:
            for key, paired in zip(call.keys, call.directories, strict=True):
                if socs := _socs_without(paired, key, call, operator, repository):
                    message = (
                        f"{call.command} does not read this key, so {paired.text} is not compiled "
                        f"for {', '.join(socs)}; {_advice(key, call)}"
                    )
                    yield RULE.at(
                        key.file, key.line, message, f"{key.text} {paired.text}", operator.path
                    )


def _socs_without(
    paired: Word, key: Word, call: ModuleCall, operator: Operator, repository: Repository
) -> list[str]:
    """The registered SoCs that a key stands for, but that do not get its directory."""
    table = repository.table
    cmake = repository.cmake_of(operator.directory)
    if table.arch_of(key.text) in [other.text for other in call.keys]:
        return []  # shadowed-tiling-entry judges this key
    socs = []
    for soc in sorted(operator.socs.intersection([key.text, *table.socs_of(key.text)])):
        picked = map(os.path.normpath, cmake.tiling_dirs(soc, table))
        if (
            os.path.normpath(paired.text) not in picked
            and soc not in Tiling(repository, operator).missing()
        ):
            socs.append(soc)
    return socs


def _advice(key: Word, call: ModuleCall) -> str:
    if [other.text for other in call.keys].count(key.text) > 1:
        return "it takes only the first entry, so keep the sources in one directory"
    if is_arch_name(key.text):
        return f"name the arch's SoCs under {BY_SOC}"
    return f"name only SoCs under {BY_SOC}, or only archs under {BY_ARCH}"
