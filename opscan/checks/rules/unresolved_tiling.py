from collections.abc import Iterator

from opscan.checks.finding import WARNING, Finding, Rule
from opscan.layout.directories import OperatorDir
from opscan.model import Repository

RULE = Rule(
    "unresolved-tiling",
    WARNING,
    "opscan cannot tell CMake's keys or `TILING_DIR`.",
    why="""The lists are computed in a way that only a real configure settles, so the rules on
    tiling cannot judge them.""",
    example="""file(GLOB DIRS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/op_host op_host/arch*)
add_all_modules_sources(OPTYPE abs ACLNNTYPE aclnn COMPUTE_UNIT ascend950 TILING_DIR ${DIRS})""",
    remedy="Spell both lists out, in the call or with `set()`.",
)


def check(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    for problem in repository.cmake_of(directory.path).unknown_tiling:
        yield RULE.at(*problem, "", directory.path)
