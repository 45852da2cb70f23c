"""What check_op_supported answers.

It goes by the name of a definition file, wherever that file is.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from opscan.config import CONFIG_FILE
from opscan.definitions.operator import Operator
from opscan.facts import FileScan, Problem
from opscan.layout.directories import DEFINITION_SUFFIX, definition_name
from opscan.model import Repository
from opscan.tree.paths import is_within


class Support(NamedTuple):
    """All that speaks for one name."""

    scans: tuple[FileScan, ...] = ()
    declared_socs: frozenset[str] = frozenset()

    @property
    def socs(self) -> frozenset[str]:
        definitions = [definition for scan in self.scans for definition in scan.definitions]
        return self.declared_socs.union(*[definition.socs for definition in definitions])

    @property
    def problems(self) -> list[Problem]:
        return sorted({problem for scan in self.scans for problem in scan.problems})

    @property
    def unknown_archs(self) -> list[Problem]:
        definitions = [definition for scan in self.scans for definition in scan.definitions]
        return sorted(
            {arch.as_problem() for definition in definitions for arch in definition.unknown_archs}
        )


def united(parts: Sequence[Support]) -> Support:
    if len(parts) == 1:
        return parts[0]
    scans = tuple(scan for part in parts for scan in part.scans)
    return Support(scans, frozenset(soc for part in parts for soc in part.declared_socs))


def by_file_name(operator: Operator) -> Iterator[tuple[str, Support]]:
    """Each name for which the operator has a `<name>_def.cpp`.

    Files that only add configs count for all.
    """
    additions = [scan for scan in operator.scans if not defines_type(scan)]
    for scan in operator.scans:
        if scan.file.endswith(DEFINITION_SUFFIX):
            name = definition_name(scan.file)
            others = [addition for addition in additions if addition is not scan]
            yield name, Support((scan, *others), operator.declared_socs)


def defines_type(scan: FileScan) -> bool:
    return any(definition.has_op_add for definition in scan.definitions)


def by_build_name(repository: Repository, operator: Operator) -> tuple[str, str, Support] | None:
    """A name that the build takes although no definition file has it, with its directory."""
    whole = Support(operator.scans, operator.declared_socs)
    if not operator.has_definition:
        return (operator.name, operator.directory, whole) if operator.declared_socs else None
    # Reading the build takes time,
    # so a plain `<category>/<name>/op_host/<name>_def.cpp` does not ask it.
    depth = operator.directory.count("/") - operator.is_experimental
    has_usual_name = any(scan.file.endswith(DEFINITION_SUFFIX) for scan in operator.scans)
    if has_usual_name and depth < 2:
        return None
    builds = repository.builds
    if shared := builds.shared_directory(operator.directory):
        return repository.name_of(operator), shared, whole
    if has_usual_name:
        return None
    return repository.name_of(operator), operator.directory, whole


class Answers(NamedTuple):
    # The key is a name, and the directory of its operator or group.
    by_place: dict[tuple[str, str], Support]
    names_without_file: set[str]  # those that are not the name of a `<name>_def.cpp`
    directories: list[str]  # of all operators, also of those that have no definition yet


def in_every_operator(repository: Repository, built_in_only: bool) -> Answers:
    directories = repository.layout.walk(experimental=False if built_in_only else None)
    parts: dict[tuple[str, str], list[Support]] = {}
    names_without_file = set()
    for operator in repository.inventory.operators_of(directories):
        for name, support in by_file_name(operator):
            parts.setdefault((name, operator.directory), []).append(support)
        if known := by_build_name(repository, operator):
            name, directory, support = known
            parts.setdefault((name, directory), []).append(support)
            names_without_file.add(name)
    by_place = {place: united(found) for place, found in parts.items()}
    return Answers(by_place, names_without_file, [directory.path for directory in directories])


def in_directory(repository: Repository, name: str, directory: str) -> Support:
    """The answer for an operator's name and a directory that holds it, or that it holds."""
    holder = repository.inventory.directory_of(directory)
    if (
        holder is not None
        and holder.path == directory
        and (own := _named(repository.inventory.operators_in(holder), name))
    ):
        return united(own)
    is_file = repository.tree.is_file(directory)
    files = [directory] if is_file else repository.layout.files(directory)
    parts = [
        _of_file(repository, name, file)
        for file in files
        if os.path.basename(file) == name + DEFINITION_SUFFIX
    ]
    if not parts and not is_file:
        parts = list(_with_build_name(repository, name, directory))
    return united(parts)


def _named(operators: Iterable[Operator], name: str) -> list[Support]:
    return [
        support
        for operator in operators
        for file_name, support in by_file_name(operator)
        if file_name == name
    ]


def _of_file(repository: Repository, name: str, file: str) -> Support:
    """A file outside every operator, such as a sample, is scanned by itself."""
    holder = repository.inventory.directory_of(file)
    known = _named(repository.inventory.operators_in(holder), name) if holder else []
    own = [support for support in known if support.scans[0].file == file]
    return united(own) if own else Support((repository.scanner.scan(file),))


def _with_build_name(repository: Repository, name: str, directory: str) -> Iterator[Support]:
    holder = repository.inventory.directory_of(directory)
    if holder is not None and holder.path != ".":
        directories = [holder]
    else:
        directories = [
            found
            for found in repository.layout.walk()
            if found == holder or is_within(found.path, directory)
        ]
    for operator in repository.inventory.operators_of(directories):
        known = by_build_name(repository, operator)
        if known is not None and known[0] == name:
            yield known[2]


class Extensions(NamedTuple):
    """What MODULE_EXT means to a build."""

    # If not, they add definitions to the build, and check_op_supported ignores them.
    replace_answer: bool
    warnings: Sequence[Problem] = ()


def meaning_of_extensions(repository: Repository, directory: str) -> Extensions:
    """For the build that is or holds the directory."""
    build = repository.builds.of(directory)
    if build.module_ext.value is not None:
        return Extensions(build.module_ext.value == "replaces")
    message = (
        "this build does not show what MODULE_EXT means, "
        "so the answers come from that directory alone; "
        f'set module-ext to "replaces" or "adds" in a [[build]] of {CONFIG_FILE}'
    )
    return Extensions(True, [Problem(build.files.top, 1, message)])


def in_extensions(
    repository: Repository, directory: str, only: str | None = None
) -> dict[str, Support]:
    """By each name for which a file below the directory matches `<name>_*_def.cpp`.

    With `only`, the result has just that name.
    """
    found: dict[str, list[Support]] = {}
    for file in repository.layout.files(directory):
        if not file.endswith(DEFINITION_SUFFIX):
            continue
        stem = definition_name(file)
        names = [stem[:end] for end, letter in enumerate(stem) if letter == "_"]
        if names and only in (None, *names):
            support = Support((repository.scanner.scan(file, is_extension=True),))
            for name in names:
                found.setdefault(name, []).append(support)
    return {name: united(parts) for name, parts in found.items()}
