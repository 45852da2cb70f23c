"""The operators that a migration is about."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from opscan.errors import OpscanError
from opscan.repo.build import cmake_files
from opscan.repo.given_paths import path_in_root
from opscan.repo.layout import OperatorDir, is_within
from opscan.repo.operator import Operator
from opscan.repo.repository import Repository


class Selected(NamedTuple):
    directory: OperatorDir
    operators: Sequence[Operator]  # all of it, unless it is flat and files were named


def select(repository: Repository, typed_paths: Sequence[str]) -> list[Selected]:
    """A file outside any operator selects nothing, because a commit hook passes every staged file."""
    asked: dict[OperatorDir, list[str]] = {}
    for typed in typed_paths or [repository.root]:
        path = path_in_root(repository, typed)
        directories = repository.directories_under(path)
        if not directories and os.path.isdir(repository.absolute(path)):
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
            readers.setdefault(os.path.realpath(repository.absolute(file)), set()).add(operator.directory)
    return frozenset(os.path.relpath(path, repository.root) for path, each in readers.items() if len(each) > 1)
