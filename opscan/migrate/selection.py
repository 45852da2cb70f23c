"""Finds the operators that a migration is about."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from opscan.definitions.emptiness import require_operators
from opscan.definitions.operator import Operator
from opscan.errors import OpscanError
from opscan.facts import Problem
from opscan.layout.directories import OperatorDir
from opscan.lookup.given_paths import path_in_root
from opscan.lookup.names import lookup_in_both_trees, split_names
from opscan.model import Repository
from opscan.tree.paths import is_within, parent
from opscan.tree.staging import remove_abandoned


class Selected(NamedTuple):
    directory: OperatorDir
    operators: Sequence[Operator]  # all of the directory, unless it is flat and files were named


class Selection(NamedTuple):
    selected: list[Selected]
    hidden: list[Problem]  # the places below the given paths that may hide more


def select(repository: Repository, arguments: Sequence[str]) -> Selection:
    """Each argument is a path, or else names operators.

    A file outside any operator selects nothing, because a commit hook passes every staged file.
    """
    paths_by_directory: dict[OperatorDir, list[str]] = {}
    named: list[Operator] = []
    hidden = []
    for typed in split_names(repository, arguments) if arguments else [repository.root]:
        if operators := _named_by(repository, typed):
            named += operators
            continue
        path = path_in_root(repository, typed)
        directories = repository.inventory.directories_under(path)
        if not directories and repository.tree.is_directory(path):
            require_operators(repository.inventory)
            raise OpscanError(f"{typed} holds no operator, and is part of none")
        if repository.tree.is_directory(path):
            hidden += repository.inventory.gaps.below(path)
        for directory in directories:
            paths_by_directory.setdefault(directory, []).append(path)
    for operator in named:
        if holder := repository.inventory.directory_of(operator.path, in_skipped=True):
            paths_by_directory.setdefault(holder, [])

    repository.inventory.operators_of(sorted(paths_by_directory))  # scans them all in parallel
    selection = []
    for directory, paths in sorted(paths_by_directory.items()):
        operators = [
            operator
            for operator in repository.inventory.operators_in(directory)
            if operator in named or _is_meant(repository, operator, paths)
        ]
        if operators:
            selection.append(Selected(directory, operators))
    return Selection(selection, hidden)


def _named_by(repository: Repository, typed: str) -> list[Operator]:
    """Return the operators of both trees with this name, type or group. An existing path wins."""
    if not typed or repository.layout.locate(typed) is not None:
        return []
    return lookup_in_both_trees(repository, typed)


def shared_files(repository: Repository) -> frozenset[str]:
    """Return the files that operators of several directories read, through a link or an include."""
    readers: dict[str, set[str]] = {}
    for operator in repository.inventory.operators():
        for file in files_of(repository, operator):
            readers.setdefault(repository.tree.resolve(file), set()).add(operator.directory)
    return frozenset(file for file, directories in readers.items() if len(directories) > 1)


def _is_meant(repository: Repository, operator: Operator, paths: Sequence[str]) -> bool:
    if not operator.is_flat:
        return True
    return any(is_within(file, path) for file in files_of(repository, operator) for path in paths)


def files_of(repository: Repository, operator: Operator) -> list[str]:
    """Return the files that say which SoCs and which tiling an operator has."""
    files = list(repository.layout.cmake_files_of(operator.directory))
    for scan in operator.scans:
        files += [scan.file, *scan.headers]
    return files


def remove_leftovers(repository: Repository, selection: Iterable[Selected]) -> None:
    """Remove the temporary files that a killed run has left among the operators' files."""
    directories: set[str] = set()
    for selected in selection:
        for operator in selected.operators:
            directories.update(map(parent, files_of(repository, operator)))
    for directory in directories:
        remove_abandoned(repository.tree.absolute(directory))
