"""Lists each directory of a tree once, and passes over links that loop."""

import os
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from opscan.facts import Problem
from opscan.tree import Kind, Tree, Unreadable
from opscan.tree.local import check_named
from opscan.tree.paths import is_within, join, parent
from opscan.tree.roles import Role, classify


class _Listed(NamedTuple):
    directories: Sequence[str] = ()
    files: Sequence[str] = ()
    problems: Sequence[Problem] = ()


class Listings:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.links: dict[str, None] = {}  # the symbolic links that listings have met
        self._listed: dict[str, _Listed] = {}

    def entries(self, directory: str) -> tuple[Sequence[str], Sequence[str]]:
        """The sorted names of the subdirectories and of the files, without links that loop."""
        listed = self._list(directory)
        return listed.directories, listed.files

    def files(
        self, directory: str, skipping: Collection[str] = (), endings: tuple[str, ...] = ("",)
    ) -> Iterator[str]:
        """The files below a directory whose names have one of the endings.

        Hidden directories, and those named in `skipping`, are left out.
        The files of each directory come in sorted order, before those of its subdirectories.
        """
        for path, listed in self._descend(directory, skipping):
            for name in listed.files:
                if name.endswith(endings):
                    yield join(path, name)

    def unlisted(self, directory: str, skipping: Collection[str] = ()) -> list[Problem]:
        """The directories that make the answer of `files` incomplete, as they cannot be listed."""
        below = self._descend(directory, skipping)
        return [problem for _, listed in below for problem in listed.problems]

    def _descend(self, directory: str, skipping: Collection[str]) -> Iterator[tuple[str, _Listed]]:
        waiting = [directory]
        while waiting:
            directory = waiting.pop()
            listed = self._list(directory)
            yield directory, listed
            for name in reversed(listed.directories):
                if name not in skipping and not name.startswith("."):
                    waiting.append(join(directory, name))

    def _list(self, directory: str) -> _Listed:
        if directory not in self._listed:
            self._listed[directory] = self._read(directory)
        return self._listed[directory]

    def _read(self, directory: str) -> _Listed:
        try:
            directories, files, links = self.tree.entries(directory)
        except Unreadable as error:
            # A path from a list of changes may be too long for the system, and lead nowhere.
            if not self.tree.is_directory(parent(directory)):
                return _Listed()
            return _Listed(problems=[Problem(directory, 1, f"this directory {error}")])
        directories = sorted(directories)
        for name in links:
            link = join(directory, name)
            if name in directories and self._loops(link):
                directories.remove(name)
            else:
                self.links[link] = None
        return _Listed(directories, sorted(files))

    def all_files(self) -> Iterator[str]:
        """Every file of the repository, without what builds leave at its root."""
        directories, files = self.entries(".")
        yield from files
        for name in directories:
            if Role.BUILD_OUTPUT not in classify(name) and not name.startswith("."):
                yield from self.files(name)

    def dangles(self, link: str) -> bool:
        """Whether a link leads to a place that does not exist.

        One that leads to itself hides nothing.
        """
        return self.tree.kind(link) is Kind.BROKEN_LINK and self.tree.resolve(link) != link

    def _loops(self, link: str) -> bool:
        """Whether a link leads to a directory that the way to the link has passed through."""
        tree = self.tree
        target = tree.absolute(tree.resolve(link))
        walked = os.path.dirname(tree.absolute(link))
        while walked != "/":
            real = tree.absolute(tree.resolve(tree.from_root(walked)))
            if target == "/" or is_within(real, target):
                return True
            walked = os.path.dirname(walked)
        return False

    def locate_to_read(self, typed: str) -> str | None:
        """Like `locate`, for an argument that may name code outside the work tree."""
        path = self.locate(typed)
        if path is not None and is_within(path, ".."):
            check_named(typed, "the path")
            self.tree.allow([path if self.tree.is_directory(path) else parent(path)], by_user=True)
        return path

    def locate(self, typed: str) -> str | None:
        """Turns a path that a person typed into one from the root, if it exists."""
        tree = self.tree
        here = os.getcwd()
        starts = [tree.root, here]
        if is_within(here, tree.root):
            starts.reverse()
        for start in starts:
            for spelling in (typed, typed.replace("\\", "/")):
                path = tree.from_root(os.path.join(start, spelling))
                if not tree.has_entry(path):
                    continue
                if not is_within(path, ".."):
                    return path
                # The user may have reached the root through a link.
                directory, name = os.path.split(tree.absolute(path))
                return tree.from_root(os.path.join(tree.resolve(tree.from_root(directory)), name))
        return None
