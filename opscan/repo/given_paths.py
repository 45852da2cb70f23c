"""The paths that a person gives to a command that works on a part of the repository."""

import os

from opscan.errors import OpscanError
from opscan.repo.layout import is_within
from opscan.repo.repository import Repository


def existing_path(repository: Repository, typed: str) -> str:
    """The path from the root. It may lead out of it."""
    path = repository.layout.locate(typed) if typed else None
    if path is None:
        raise OpscanError(f"{typed or repr(typed)} does not exist")
    return path


def path_in_root(repository: Repository, typed: str) -> str:
    path = existing_path(repository, typed)
    if is_within(path, ".."):
        path = os.path.relpath(os.path.realpath(typed), repository.root)  # the root, through a link
    if is_within(path, ".."):
        raise OpscanError(f"{typed} is outside the root {repository.root}; name its repository with --root")
    return path
