from collections.abc import Iterator

from opscan.checks.finding import ERROR, Finding, Rule
from opscan.layout.directories import OperatorDir
from opscan.model import Repository

RULE = Rule(
    "tiling-length-mismatch",
    ERROR,
    "CMake's keys and `TILING_DIR` differ in length.",
    why="""The keys (`NPU_ARCH` if given, else `COMPUTE_UNIT`) and `TILING_DIR` pair by position.
    With unequal lengths CMake stops, for every SoC.""",
    example=(
        "add_all_modules_sources(OPTYPE abs ACLNNTYPE aclnn "
        "COMPUTE_UNIT ascend950 mc62 TILING_DIR arch35)"
    ),
    remedy="""Give each key one directory, and repeat a directory that serves several:
    `TILING_DIR arch35 arch35`.""",
)


def check(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    for call in repository.cmake_of(directory.path).calls:
        if not call.is_paired:
            yield RULE.at(*call.mismatch(), "", directory.path)
