from collections.abc import Iterator

from opscan.builds.build import Build
from opscan.checks.finding import ERROR, Finding, Rule
from opscan.checks.scope import Scope
from opscan.cmake import is_cmake_file
from opscan.model import Repository

RULE = Rule(
    "malformed-list",
    ERROR,
    "A marked list cannot be read.",
    why="""The marker names an unknown SoC or has no list below it, the list is computed, or
    `list-files` names a file that is missing or has no marker. `opscan matrix` would drop the
    operators of that list, and the rules about lists cannot check it. A marker in a build file that
    `list-files` does not name has no effect, which is a warning.""",
    example="""# opscan: builds=ascend950
OPERATORS=$(cat operators.txt)""",
    remedy="""Put the marker just above a statement that has the literal names, and write a SoC that
    `opscan socs` lists.""",
)


def check(repository: Repository, scope: Scope) -> Iterator[Finding]:
    for problem in scope.marked_lists.problems:
        if scope.operators or scope.checks_file(problem.file):
            yield RULE.at(*problem, "")
    for marker in scope.marked_lists.unread_markers(_builds_in_scope(repository, scope)):
        if scope.checks_file(marker.file):
            yield RULE.at(*marker, "").as_warning()


def _builds_in_scope(repository: Repository, scope: Scope) -> set[Build]:
    """A hook that is given only C++ files need not read the files of their builds."""
    paths = [path for path in scope.paths if path.endswith(".sh") or is_cmake_file(path)]
    if scope.is_whole:
        paths += [".", *(directory.path for directory in scope.directories)]
    return set(map(repository.builds.of, paths))
