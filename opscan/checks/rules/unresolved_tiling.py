from collections.abc import Iterator

from opscan.builds.keys import keyed_calls
from opscan.checks.finding import WARNING, Finding, Rule
from opscan.checks.own_cmake import OwnCMake, own_cmake
from opscan.checks.rules.no_tiling_source import may_lack_tiling
from opscan.facts import Problem
from opscan.layout.directories import OperatorDir
from opscan.model import Repository

RULE = Rule(
    "unresolved-tiling",
    WARNING,
    "opscan cannot tell CMake's keys or `TILING_DIR`.",
    why="""The lists are computed in a way that only a real configure can decide, so the rules on
    tiling cannot check them.""",
    example="""execute_process(COMMAND ./pick_tiling.sh OUTPUT_VARIABLE DIRS)
add_all_modules_sources(OPTYPE abs ACLNNTYPE aclnn COMPUTE_UNIT ascend950 TILING_DIR ${DIRS})""",
    remedy="Write both lists literally, in the call or with `set()`.",
)


def check(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    cmake = own_cmake(repository, directory)
    may_be_open = bool(cmake.written.problems) or any(keyed.doubt for keyed in cmake.keyed_calls)
    by_place: dict[tuple[str, int], Problem] = {}
    operators = repository.inventory.operators_in(directory)
    for soc in cmake.socs:
        is_registered = any(soc in operator.socs for operator in operators)
        if may_be_open or (is_registered and may_lack_tiling(repository, directory, soc)):
            for problem in _problems(cmake, soc):
                by_place.setdefault((problem.file, problem.line), problem)
    for problem in by_place.values():
        yield RULE.at(*problem, "", directory.path)


def _problems(cmake: OwnCMake, soc: str) -> Iterator[Problem]:
    """What the run for a SoC leaves open, without the faults that have rules of their own."""
    if cmake.written.errors:
        return
    calls = keyed_calls(cmake.configured(soc).own) if cmake.keyed_calls else []
    for keyed in calls:
        if doubt := keyed.doubt:
            message = (
                f"cannot tell {keyed.keyword} and TILING_DIR: {doubt.message}; "
                "write literal lists with set()"
            )
            yield doubt._replace(message=message)
    mismatches = [keyed.mismatch for keyed in calls]
    yield from (problem for problem in cmake.tiling(soc).problems if problem not in mismatches)
