"""The operators that a migration is about."""

from collections.abc import Sequence
from typing import NamedTuple

from opscan.errors import OpscanError
from opscan.repo.build import cmake_files
from opscan.repo.given_paths import path_in_root
from opscan.repo.layout import OperatorDir
from opscan.repo.operator import Operator
from opscan.repo.repository import Repository
from opscan.tree.paths import is_within


class Selected(NamedTuple):
    directory: OperatorDir
    operators: Sequence[Operator]  # all of it, unless it is flat and files were named


def select(repository: Repository, typed_paths: Sequence[str]) -> list[Selected]:
    """A file outside any operator selects nothing, because a commit hook passes every staged file."""
    asked: dict[OperatorDir, list[str]] = {}
    for typed in typed_paths or [repository.root]:
        path = path_in_root(repository, typed)
        directories = repository.directories_under(path)
        if not directories and repository.tree.is_directory(path):
            raise OpscanError(f"{typed} holds no operator, and is part of none")
        for each in directories:
            asked.setdefault(each, []).append(path)
    repository.operators_of(sorted(asked))
    selection = [
        Selected(directory, [each for each in repository.operators_in(directory) if _is_meant(each, paths)])
        for directory, paths in sorted(asked.items())
    ]
    return [each for each in selection if each.operators]


def _is_meant(operator: Operator, paths: Sequence[str]) -> bool:
    return not operator.is_flat or any(is_within(file, path) for file in _files(operator) for path in paths)


def _files(operator: Operator) -> list[str]:
    return [*cmake_files(operator.directory), *(each for scan in operator.scans for each in (scan.file, *scan.headers))]


def shared_files(repository: Repository) -> frozenset[str]:
    """The files that operators of several directories read, through a link or an include."""
    readers: dict[str, set[str]] = {}
    for operator in repository.operators():
        for file in _files(operator):
            readers.setdefault(repository.tree.resolve(file), set()).add(operator.directory)
    return frozenset(path for path, each in readers.items() if len(each) > 1)
