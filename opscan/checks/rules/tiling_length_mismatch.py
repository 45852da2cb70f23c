from collections.abc import Iterator

from opscan.builds.keys import keyed_calls
from opscan.checks.finding import ERROR, Finding, Rule
from opscan.checks.own_cmake import own_cmake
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
    cmake = own_cmake(repository, directory)
    calls = [
        keyed
        for keyed in cmake.keyed_calls
        if keyed.mismatch and cmake.is_reached(keyed.call.origin.file)
    ]
    # Lists that a condition chooses have their lengths only in the run for one SoC.
    if any(keyed.doubt for keyed in cmake.keyed_calls):
        for soc in cmake.socs:
            if any(keyed.mismatch for keyed in keyed_calls(cmake.configured(soc).own)):
                calls += keyed_calls(cmake.configured(soc, is_exact=True).own)
    by_place = {problem[:2]: problem for keyed in calls if (problem := keyed.mismatch)}
    for problem in by_place.values():
        yield RULE.at(*problem, "", directory.path)
