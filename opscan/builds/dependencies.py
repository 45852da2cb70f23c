"""The other operators and the shared code that an operator's CMake declares that it needs."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from opscan.builds.facts import EXPORTING, Call, Word
from opscan.builds.reading import Reading
from opscan.facts import Problem
from opscan.tree.patterns import ANYTHING

DEPENDENCIES = "DEPENDENCIES"
TAKES_ONLY_DEPENDENCIES = "add_dependent_ops"
# Some builds read `<op>_depends`, and `<op>_apt_depends` and the like for further kernels.
DEPENDS_SUFFIX = "_depends"


class Dependency(NamedTuple):
    name: str  # of an operator, or the path of a directory
    file: str  # where it is spelled out
    line: int
    is_required: bool  # whether the build stops if the name means nothing
    variable: str = ""  # if it is declared by setting one


class Declared(NamedTuple):
    dependencies: list[Dependency]
    doubts: list[Problem]  # lists that cannot be told. See also the problems of the reading.


def read_dependencies(reading: Reading) -> Declared:
    """What is declared in any branch that the run has taken."""
    dependencies, doubts = [], []
    for call, words, variable in _lists(reading):
        is_required = DEPENDENCIES in call.keywords or call.name == TAKES_ONLY_DEPENDENCIES
        for word in words:
            if ANYTHING in word.text or "${" in word.text:
                doubts.append(_cannot_tell(word))
            elif name := word.text.strip():
                dependencies.append(Dependency(name, word.file, word.line, is_required, variable))
    return Declared(list(dict.fromkeys(dependencies)), list(dict.fromkeys(doubts)))


def dependency_means(dependency: str, directory: str) -> bool:
    """Whether a dependency names the directory.

    It may be the directory's name, or a path to it or to a directory above it.
    A path may be written with dots, as in `matmul.common`.
    """
    if dependency == posixpath.basename(directory):
        return True
    path = dependency.replace(".", "/").strip("/")
    return "/" in path and f"/{path}/" in f"/{directory}/"


def _lists(reading: Reading) -> Iterator[tuple[Call, list[Word], str]]:
    for call in reading.calls_with(DEPENDENCIES):
        yield call, call.after(DEPENDENCIES), ""
    for call in reading.calls_taking(DEPENDENCIES):
        # Unknown text in the place of the first keyword may hold this one.
        yield call, [word for word in call.arguments[:1] if word.text == ANYTHING], ""
    for call in reading.calls(TAKES_ONLY_DEPENDENCIES):
        yield call, list(call.arguments), ""
    for call in reading.assignments(DEPENDS_SUFFIX):
        # A name that is partly unknown comes as one word for each of its readings.
        names = [word.text for word in call.arguments if word.text.endswith(DEPENDS_SUFFIX)]
        values = [word for word in call.arguments if word.text not in (*names, *EXPORTING)]
        for name in names:
            yield call, values, name


def _cannot_tell(word: Word) -> Problem:
    cause = word.doubt or Problem(word.file, word.line, "it is computed")
    message = f"cannot tell {DEPENDENCIES}: {cause.message}; write a literal list with set()"
    return cause._replace(message=message)
