"""Where a change may make the build choose differently."""

from collections.abc import Iterator

from opscan.cmake import CMAKE_FILE, PRESETS_FILE, is_cmake_file
from opscan.compare.revisions import Revisions, errors_in
from opscan.config import CONFIG_FILE
from opscan.layout.directories import DEFINITION_SUFFIX
from opscan.model import Repository
from opscan.tree import patterns
from opscan.tree.paths import is_within, parent
from opscan.tree.roles import NOT_BUILT, TESTS_AND_EXAMPLES
from opscan.tree.suffixes import CODE, COMPILED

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
            if is_cmake_file(path):
                scopes.update(_added_by(revisions, holder.path))
        elif holder and holder.path != ".":
            continue
        elif path.endswith(CMAKE_FILE):
            scopes.add(parent(path))
        elif not path.endswith(_NEVER_READ_BY_CMAKE) and _is_read_by_build(sides, path):
            return {"."}
    return scopes


def _added_by(revisions: Revisions, directory: str) -> Iterator[str]:
    """The other directories that an operator's own CMake may add."""
    for label, repository in (revisions.old, revisions.new):
        if not repository.table.socs or not repository.tree.is_directory(directory):
            continue
        with errors_in(label):
            runs = repository.builds.of(directory).runs
            runs.expect([directory])
            named = runs.written(directory, max(repository.table.socs)).paths_outside(directory)
        for path in named:
            if path.command == "add_subdirectory":
                # A pattern may match anything below the directory of its first wildcard.
                start, wildcard, _ = path.pattern.partition("*")
                added = parent(start) if wildcard else start
                holder = repository.inventory.directory_of(added)
                yield holder.path if holder else added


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
    return is_script or path.endswith((CMAKE_FILE, ".cmake", PRESETS_FILE))


def _is_read_by_build(sides: tuple[Repository, Repository], path: str) -> bool:
    if path == CONFIG_FILE or path.endswith(PRESETS_FILE):
        return True
    if path.endswith(".cmake"):
        return TESTS_AND_EXAMPLES.isdisjoint(path.split("/"))
    if path.endswith(".sh"):
        return any(path in side.builds.of(path).files.scripts for side in sides)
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
