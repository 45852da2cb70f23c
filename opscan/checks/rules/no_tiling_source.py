from collections.abc import Iterator

from opscan.builds.tiling import Tiling
from opscan.checks.finding import ERROR, Finding, Rule
from opscan.layout.directories import OperatorDir
from opscan.model import Repository

RULE = Rule(
    "no-tiling-source",
    ERROR,
    "The build compiles no tiling for a registered SoC.",
    why="""Tiling in a subdirectory of `op_host/` is compiled only for the SoCs that the build pairs
    with that directory, by the operator's keys or by one table for the whole build. For any other
    SoC the operator still builds, and fails when it is run. An operator that has no tiling of its
    own, or adds it with `target_sources`, is not judged.""",
    example="""# The definition registers ascend950 and ascend910b.
# The only tiling is in op_host/arch35/.
add_all_modules_sources(OPTYPE abs ACLNNTYPE aclnn COMPUTE_UNIT ascend950 TILING_DIR arch35)""",
    remedy="""Add the SoC to the keys, and its directory at the same position of `TILING_DIR`. In a
    build with one table, put tiling into the directory that the table gives. If the operator does
    not run on that SoC, remove the registration.""",
)


def check(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    for operator in repository.inventory.operators_in(directory):
        if operator.socs:
            for soc, lack in Tiling(repository, operator).missing().items():
                yield RULE.at(lack.file, lack.line, lack.message, soc, operator.path)
