"""Paths in CMake values. A run spells the root as ROOT, so no answer depends on where it lies."""

import posixpath
import re
from collections.abc import Callable, Iterator
from fnmatch import translate
from functools import lru_cache

from opscan import limits
from opscan.tree import Listing, Unreadable
from opscan.tree.paths import join

ROOT = "/_tree_"
OUTSIDE = "/_out_"  # the build directory, and any other place that is not in the tree

_WILDCARD = re.compile(r"[*?\[]")
_MOST_DIRECTORIES = 50_000


def absolute(path: str) -> str:
    """How a run spells a path from the root."""
    return ROOT if path == "." else f"{ROOT}/{path}"


def from_root(text: str, directory: str) -> str | None:
    """The path that a command in this directory means. None if it lies outside the tree."""
    if not text.startswith("/"):
        text = f"{ROOT}/{directory}/{text}"
    if "/." in text or "//" in text or text.endswith("/"):
        text = posixpath.normpath(text)
    if text.startswith(ROOT + "/"):
        return text[len(ROOT) + 1 :]
    return "." if text == ROOT else None


class Globber:
    """Looks patterns up as file(GLOB) does. A wildcard does not match a hidden directory."""

    def __init__(self, entries: Callable[[str], Listing], is_hidden: Callable[[str], bool]) -> None:
        self._entries = entries
        self._is_hidden = is_hidden

    def find(self, pattern: str, is_recursive: bool, with_directories: bool) -> list[str]:
        above, _, name = pattern.rpartition("/")
        directories = self._directories(above or ".")
        if is_recursive:
            directories = [below for top in directories for below in self._walk(top)]
        matches = _matcher(name)
        found = []
        for directory in directories:
            listing = self._listing(directory)
            found += [join(directory, file) for file in listing.files if matches(file)]
            if with_directories:
                found += self._children(directory, name)
        return found

    def _directories(self, pattern: str) -> list[str]:
        if not _WILDCARD.search(pattern):
            return [pattern]
        found = ["."]
        for name in pattern.split("/"):
            found = [child for directory in found for child in self._children(directory, name)]
            _check_count(len(found))
        return found

    def _children(self, directory: str, name: str) -> list[str]:
        matching = filter(_matcher(name), self._listing(directory).directories)
        children = [join(directory, child) for child in matching]
        if _WILDCARD.search(name):
            return [child for child in children if not self._is_hidden(child)]
        return children

    def _walk(self, top: str) -> Iterator[str]:
        """CMake follows no links here."""
        waiting = [top]
        for directory in waiting:  # The list grows on the way.
            _check_count(len(waiting))
            yield directory
            links = [join(directory, name) for name in self._listing(directory).links]
            waiting += [child for child in self._children(directory, "*") if child not in links]

    def _listing(self, directory: str) -> Listing:
        try:
            return self._entries(directory)
        except Unreadable:  # CMake finds nothing there either.
            return Listing([], [])


def _check_count(count: int) -> None:
    if count > _MOST_DIRECTORIES:  # as links that lead in a circle can give
        raise limits.LimitExceeded("the directories that match a glob", _MOST_DIRECTORIES)


@lru_cache(maxsize=4096)
def _matcher(name: str) -> Callable[[str], object]:
    if not _WILDCARD.search(name):
        return name.__eq__
    start, star, end = name.partition("*")
    if star and not _WILDCARD.search(start + end):
        # Most patterns are this simple, and many are used once. Compiling them would take longer.
        return lambda text: text.startswith(start) and text[len(start) :].endswith(end)
    return re.compile(translate(name.replace("[^", "[!"))).match
