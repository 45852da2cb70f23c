"""The paths that a person gives to a command that works on a part of the repository."""

from opscan.errors import OpscanError
from opscan.model import Repository
from opscan.tree.paths import is_within


def path_in_root(repository: Repository, typed: str) -> str:
    """The path from the root. Raises OpscanError if it does not exist, or lies outside."""
    path = repository.layout.locate(typed)
    if not typed or path is None:
        raise OpscanError(f"{typed or repr(typed)} does not exist")
    if is_within(path, ".."):
        path = repository.tree.resolve(path)  # the root, through a link
    if is_within(path, ".."):
        raise OpscanError(
            f"{typed} is outside the root {repository.root}; name its repository with --root"
        )
    return path
