"""Which operators the build has begun or ceased to compile."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from opscan.cmake import CMAKE_FILE
from opscan.compare.revisions import Revisions, Side, errors_in
from opscan.compare.support import Support
from opscan.config import CONFIG_FILE
from opscan.definitions.operator import Operator
from opscan.layout.directories import DEFINITION_SUFFIX
from opscan.layout.roles import NOT_BUILT, TESTS_AND_EXAMPLES
from opscan.model import Repository
from opscan.tree import patterns
from opscan.tree.paths import is_within, parent
from opscan.tree.suffixes import CODE, COMPILED

if TYPE_CHECKING:
    from opscan.builds.built import Built
    from opscan.lookup.built import BuiltFacts
    from opscan.lookup.marked_lists import MarkedLists

_PRESETS = "CMakePresets.json"
_NEVER_READ_BY_CMAKE = (*CODE, ".md", ".png", ".jpg", ".svg")


def changed_builds(revisions: Revisions) -> set[str]:
    """The directories in and below which the build may choose differently.

    Most changes have none, and then no CMake is run.
    """
    sides = (revisions.old.repository, revisions.new.repository)
    scopes = set()
    for path in revisions.changed:
        if path.startswith("../"):
            continue
        if any(patterns.matches(path, side.config.ci.list_files) for side in sides):
            return {"."}
        holder = sides[1].inventory.directory_of(path) or sides[0].inventory.directory_of(path)
        if holder and _is_chosen_by(sides, path, holder.path):
            scopes.add(holder.path)
        elif holder and holder.path != ".":
            continue
        elif path.endswith(CMAKE_FILE):
            scopes.add(parent(path))
        elif not path.endswith(_NEVER_READ_BY_CMAKE) and _is_read_by_build(sides, path):
            return {"."}
    return scopes


def _is_chosen_by(sides: tuple[Repository, Repository], path: str, directory: str) -> bool:
    """Whether a file of an operator has a say in whether the operator is built."""
    if not NOT_BUILT.isdisjoint(path.removeprefix(directory + "/").split("/")):
        return False
    if path.endswith(COMPILED):
        kernels = [place for side in sides for place in side.layout.kernel_dirs(directory)]
        is_judged = path.endswith(DEFINITION_SUFFIX) or any(is_within(path, at) for at in kernels)
        return is_judged and sides[0].tree.is_file(path) != sides[1].tree.is_file(path)
    # A project made from the SDK's template is an operator directory and a build in one.
    is_script = path.endswith(".sh") and parent(path) == directory
    return is_script or path.endswith((CMAKE_FILE, ".cmake", _PRESETS))


def _is_read_by_build(sides: tuple[Repository, Repository], path: str) -> bool:
    if path == CONFIG_FILE or path.endswith(_PRESETS):
        return True
    if path.endswith(".cmake"):
        return TESTS_AND_EXAMPLES.isdisjoint(path.split("/"))
    if path.endswith(".sh"):
        return any(path in side.builds.of(path).scripts for side in sides)
    # If the new side has ceased to read a file, then some CMake file has changed too.
    new = sides[1]
    runs = new.builds.of(path).runs
    if not runs.has_top or not new.table.socs:
        return False
    top = runs.top_for(max(new.table.socs))
    read = [call.arguments for call in top.calls("file")]
    return path in top.files or any(
        words[0].text in ("READ", "STRINGS") and words[1].text.endswith(path.rpartition("/")[2])
        for words in read
        if len(words) > 1
    )


class BuiltSide:
    """What the builds of one side compile. It reads nothing before it is asked."""

    def __init__(self, side: Side, other: Side) -> None:
        self._side = side
        # To mark a list for the first time changes what opscan knows, and not what is built.
        self._uses_lists = all(each.repository.config.ci.list_files for each in (side, other))

    @cached_property
    def lists(self) -> "MarkedLists | None":
        from opscan.lookup.marked_lists import MarkedLists

        return MarkedLists(self._side.repository) if self._uses_lists else None

    @cached_property
    def _facts(self) -> "BuiltFacts":
        from opscan.lookup.built import BuiltFacts

        return BuiltFacts(self._side.repository, self.lists)

    def listed_names(self) -> set[tuple[str, str]]:
        """Each name in a marked list, with its SoC."""
        lists = self.lists.lists if self.lists else []
        return {(marked.soc, listed.name) for marked in lists for listed in marked.names}

    def treatment(self, support: Support, soc: str) -> list[object]:
        with errors_in(self._side.label):
            return [self._facts.treatment(operator, soc) for operator in _copies(support, soc)]

    def unless_built(self, support: Support, soc: str) -> "Built | None":
        """None if any copy is surely built. Otherwise a doubt goes before a no."""
        answers = []
        for operator in _copies(support, soc):
            with errors_in(self._side.label):
                answer = self._facts.unless_plainly_built(operator, soc)
            if answer is None or answer.value:
                return None
            answers.append(answer)
        return min(answers, key=lambda answer: answer.value is False)


def _copies(support: Support, soc: str) -> list[Operator]:
    return [each for each in support.operators if soc in each.socs] or support.operators


def socs_of_both_builds(old: Support, new: Support) -> Iterator[str]:
    """The SoCs to ask about for an operator that names none, such as one with only an API."""
    accepted = [
        support.side.repository.builds.of(support.operators[0].directory).socs.value
        for support in (old, new)
    ]
    for soc in sorted({*new.side.repository.table.socs, *(accepted[1] or ())}):
        if all(socs is None or soc in socs for socs in accepted):
            yield soc
