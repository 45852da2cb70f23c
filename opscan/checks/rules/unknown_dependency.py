from collections.abc import Iterator
from glob import escape

from opscan.builds.dependencies import dependency_means, read_dependencies
from opscan.checks.finding import ERROR, Finding, Rule
from opscan.checks.own_cmake import own_cmake
from opscan.errors import nearest
from opscan.layout.directories import OperatorDir
from opscan.model import Repository
from opscan.tree.paths import join, parent
from opscan.tree.patterns import glob

RULE = Rule(
    "unknown-dependency",
    ERROR,
    "`DEPENDENCIES` names nothing that exists.",
    why="""The build looks each name up among its directories, and stops if there is none. An
    operator of the built-in tree cannot depend on one that is only in `experimental/`.""",
    example="add_all_modules_sources(OPTYPE abs ACLNNTYPE aclnn DEPENDENCIES zeros_lik)",
    remedy="""Write the name of the other operator's directory, or remove the name if that operator
    is gone.""",
)


def check(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    cmake = own_cmake(repository, directory)
    for dependency in read_dependencies(cmake.written).dependencies:
        name = dependency.name
        if (
            not dependency.is_required
            or "$" in name
            or _is_directory_nearby(repository, directory, name)
        ):
            continue
        named = [other for other in repository.layout.walk() if dependency_means(name, other.path)]
        if any(directory.is_experimental or not other.is_experimental for other in named):
            continue
        if any(name in path.split("/") for path in repository.inventory.gaps.absent_operators):
            continue  # a sparse checkout has left it out
        if not cmake.is_reached(dependency.file):
            continue
        if named:
            message = (
                f"{name} is only in {named[0].path}, "
                "which a build of this operator does not search; remove it"
            )
        else:
            message = (
                f"there is no operator {name}, so the build stops; {_advice(repository, name)}"
            )
        yield RULE.at(dependency.file, dependency.line, message, name, directory.path)


def _is_directory_nearby(repository: Repository, directory: OperatorDir, name: str) -> bool:
    """Looks for a directory of that name in the categories around an operator.

    A build accepts any such directory, also one that holds only shared code.
    """
    tree = repository.tree
    path = escape(name.replace(".", "/"))
    above = directory.path
    while above != ".":
        above = parent(above)
        if tree.is_directory(join(above, name)):
            return True
        for pattern in (path, f"*/{path}"):
            for found in glob(tree, join(escape(above), pattern)):
                if tree.is_directory(found):
                    return True
    return False


def _advice(repository: Repository, name: str) -> str:
    if similar := nearest(name, (directory.name for directory in repository.layout.walk())):
        return f"did you mean {' or '.join(similar)}?"
    return "correct the name, or remove it"
