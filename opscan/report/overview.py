"""All that opscan has understood of a repository, gathered for `opscan info`."""

from typing import NamedTuple

from opscan.builds.build import Build
from opscan.builds.files import Fact
from opscan.definitions.emptiness import require_definitions
from opscan.definitions.operator import Operator
from opscan.definitions.uncounted import Uncounted, uncounted_definitions
from opscan.errors import OpscanError
from opscan.facts import Problem
from opscan.layout.directories import way_to
from opscan.lookup.marked_lists import MarkedLists
from opscan.lookup.reasons import unused_declarations, unused_patterns
from opscan.model import Repository
from opscan.readiness import Need, Readiness
from opscan.tree.paths import parent
from opscan.tree.suffixes import HEADERS, SOURCE_SUFFIXES


class BuildOverview(NamedTuple):
    build: Build
    operators: list[Operator]  # its own, without those of inner builds
    borrowed: int  # how many operator directories of inner builds it builds too
    groups: list[Fact[str]]
    needs: tuple[Need, ...]  # of AddConfigByArch; none for a build without definitions


class Overview(NamedTuple):
    repository: Repository
    operators: list[Operator]
    hidden: list[Problem]  # the places that may hide more
    builds: list[BuildOverview]
    vendored: list[str]
    uncounted: list[Uncounted]
    unused_declarations: list[str]
    emptiness: str | None  # why there is no definition, with a remedy
    marked_lists: MarkedLists
    unread_markers: list[Problem]
    unused_patterns: list[tuple[str, str]]  # each with its key in opscan.toml


def overview_of(repository: Repository) -> Overview:
    """It is made even for a root without operators, since that is when people need it most."""
    emptiness = None
    try:
        require_definitions(repository.inventory)
    except OpscanError as error:
        emptiness = str(error)
    operators = []
    builds = []
    unused = []
    if repository.inventory.directories():
        operators = repository.inventory.operators()
        builds = [_build_overview(repository, build, operators) for build in repository.builds.all]
        unused = unused_declarations(repository)
    uncounted = uncounted_definitions(repository.inventory)
    marked_lists = MarkedLists(repository)
    return Overview(
        repository,
        operators,
        repository.inventory.gaps.in_tree(),
        builds,
        _vendored_directories(repository),
        uncounted,
        unused,
        emptiness,
        marked_lists,
        marked_lists.unread_markers([overview.build for overview in builds]),
        unused_patterns(repository),
    )


def _build_overview(
    repository: Repository, build: Build, operators: list[Operator]
) -> BuildOverview:
    builds = repository.builds
    own = [operator for operator in operators if builds.of(operator.directory) is build]
    borrowed = [
        directory
        for directory in builds.directories_of(build)
        if builds.of(directory.path) is not build
    ]
    groups = {builds.explain_group(operator.directory): None for operator in own}
    needs: tuple[Need, ...] = ()
    if any(operator.has_definition for operator in own):
        needs = Readiness(repository, build).needs
    return BuildOverview(build, own, len(borrowed), [group for group in groups if group], needs)


def _vendored_directories(repository: Repository) -> list[str]:
    """The submodules, and the outermost vendored directories that hold C++."""
    layout = repository.layout
    with_code = {
        parent(file) for file in layout.all_files() if file.endswith((*SOURCE_SUFFIXES, *HEADERS))
    }
    found = set(layout.submodules)
    for directory in with_code:
        if layout.is_vendored(directory):
            found.add(next(filter(layout.is_vendored, way_to(directory))))
    return sorted(filter(layout.is_vendored, found))
