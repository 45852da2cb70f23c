"""Keeps reading within the work tree.

A stranger's pull request may hold a link or an #include that leads to a secret of the CI job.
"""

import os
from collections.abc import Iterable

from opscan.tree.base import Unreadable
from opscan.tree.paths import is_within

# If this is set, it names all that may be read outside, and a repository can add nothing to it.
VARIABLE = "OPSCAN_ALLOW_DIRS"


class Outside(Unreadable):
    def __init__(self) -> None:
        setting = VARIABLE if is_fixed() else "allow-dirs in opscan.toml"
        super().__init__(
            "leads out of the work tree, so it is not read; "
            f"if you trust that place, add its directory to {setting}"
        )


def is_fixed() -> bool:
    return VARIABLE in os.environ


class Fence:
    def __init__(self, root: str, top: str | None) -> None:
        """`top` is that of git's work tree. Without git, the root stands for it."""
        self._root = root
        self._places = [(top or root).rstrip("/")]
        self._add(filter(None, os.environ.get(VARIABLE, "").split(os.pathsep)))

    def allow(self, paths: Iterable[str], by_user: bool) -> None:
        """A repository's own word counts only if the environment says nothing."""
        if by_user or not is_fixed():
            self._add(paths)

    def _add(self, paths: Iterable[str]) -> None:
        for path in paths:
            place = os.path.realpath(os.path.join(self._root, path)).rstrip("/")
            if not self._holds(place):
                self._places.append(place)

    def check(self, path: str) -> None:
        """Raises Outside unless the path, which is absolute, leads to a place that may be read."""
        if not self._holds(os.path.realpath(path)):
            raise Outside

    def _holds(self, real_path: str) -> bool:
        # Git's own directory is no part of the work tree, and a CI job keeps its token there.
        # HEAD has no secret, and tells at which commit a fetched project is.
        real_path = real_path.removesuffix("/.git/HEAD")
        return any(
            is_within(real_path, place) and ".git" not in real_path[len(place) :].split("/")
            for place in self._places
        )
