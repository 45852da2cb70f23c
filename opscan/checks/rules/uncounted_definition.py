from collections.abc import Iterator

from opscan.checks.finding import WARNING, Finding, Rule
from opscan.checks.scope import Scope
from opscan.definitions.uncounted import Uncounted, stray_definitions, uncounted_definitions
from opscan.layout.directories import OperatorDir
from opscan.model import Repository
from opscan.tree.suffixes import SOURCE_SUFFIXES

RULE = Rule(
    "uncounted-definition",
    WARNING,
    "A file defines or registers an operator in a place where opscan does not look.",
    why="""The SoCs that such a file registers count nowhere, so CI never picks the operator for
    them. Most builds do not look there either. Samples, tests, vendored code and definitions for
    the AI CPU are not checked.""",
    example="math/abs/op_kernel/abs_def.cpp",
    remedy="""Move the definition to `op_host/<operator>_def.cpp`, or delete it if it is no longer
    used. If the build does take it, the finding names the key of `opscan.toml` that makes it
    count.""",
)


def check(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    for found in uncounted_definitions(repository.inventory, directory):
        if found.is_suspect:
            yield _finding(found, directory.path)


def check_shared(repository: Repository, scope: Scope) -> Iterator[Finding]:
    """The definitions that lie in no operator directory."""
    if any(_may_hold_stray(repository, path) for path in scope.paths):
        for found in stray_definitions(repository.inventory):
            if scope.checks_file(found.file):
                yield _finding(found, None)


def _may_hold_stray(repository: Repository, path: str) -> bool:
    holder = repository.inventory.directory_of(path)
    if holder is not None and holder.path != ".":
        return False
    return path.endswith(SOURCE_SUFFIXES) or repository.tree.is_directory(path)


def _finding(found: Uncounted, operator: str | None) -> Finding:
    message = f"this definition does not count, as {found.reason}; {found.remedy}"
    return RULE.at(found.file, found.line, message, "", operator)
