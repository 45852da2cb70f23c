from collections.abc import Iterator

from opscan.checks.finding import WARNING, Finding, Rule
from opscan.repo import OperatorDir, Repository
from opscan.repo.uncounted import uncounted_definitions

RULE = Rule(
    "uncounted-definition",
    WARNING,
    "A file of an operator defines or registers, in a place where opscan and the build do not look.",
    why="""The SoCs that such a file registers count nowhere, so the operator is neither built nor
    tested for them. Samples, tests and definitions for the AI CPU are not judged.""",
    example="math/abs/op_kernel/abs_def.cpp",
    remedy="Move the definition to `op_host/<operator>_def.cpp`, or delete it if it is left over.",
)


def check(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    for found in uncounted_definitions(repository, directory):
        if found.is_suspect:
            message = f"this definition does not count, as {found.reason}; {found.remedy}"
            yield RULE.at(found.file, found.line, message, "", directory.path)
