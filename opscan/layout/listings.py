"""Lists the directories of a tree, passes over links that loop, and notes what cannot be read."""

import os
from collections.abc import Collection, Iterator

from opscan.facts import Problem
from opscan.tree import Kind, Tree, Unreadable
from opscan.tree.paths import is_within, join, parent

BUILD_OUTPUT = ("build", "build_out")


class Listings:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.problems: dict[Problem, None] = {}  # what makes any answer incomplete
        self.links: dict[str, None] = {}  # the symbolic links that listings have met

    def entries(self, directory: str) -> tuple[list[str], list[str]]:
        """The names of the subdirectories and of the files. A link that would loop is left out."""
        try:
            directories, files, links = self.tree.entries(directory)
        except Unreadable as error:
            # A path from a list of changes may be too long for the system, and lead nowhere.
            if self.tree.is_directory(parent(directory)):
                self.problems[Problem(directory, 1, f"this directory {error}")] = None
            return [], []
        for name in links:
            link = join(directory, name)
            if name in directories and self._loops(link):
                directories.remove(name)
            else:
                self.links[link] = None
        return directories, files

    def files(
        self,
        directory: str,
        skipping: Collection[str] = (),
        endings: tuple[str, ...] = ("",),
    ) -> Iterator[str]:
        """The files below a directory whose names have one of the endings.

        Hidden directories, and those named in `skipping`, are left out.
        The files of each directory come in sorted order, before those of its subdirectories.
        """
        waiting = [directory]
        while waiting:
            directory = waiting.pop()
            directories, files = self.entries(directory)
            for name in sorted(files):
                if name.endswith(endings):
                    yield join(directory, name)
            for name in sorted(directories, reverse=True):
                if name not in skipping and not name.startswith("."):
                    waiting.append(join(directory, name))

    def all_files(self) -> Iterator[str]:
        """Every file of the repository, without what builds leave at its root."""
        directories, files = self.entries(".")
        yield from sorted(files)
        for name in sorted(directories):
            if name not in BUILD_OUTPUT and not name.startswith("."):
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
