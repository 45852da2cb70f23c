"""The files that a clean checkout of a git commit would have. Nothing is checked out."""

import os
from typing import NamedTuple

from opscan import limits
from opscan.errors import OpscanError
from opscan.tree.base import Kind, Listing, Tree, Unreadable, check_size
from opscan.tree.disk import DiskTree
from opscan.tree.git import Git
from opscan.tree.git_objects import DIRECTORY, LINK, SUBMODULE, Entry, ObjectStore
from opscan.tree.paths import is_within, join, relative

_MOST_LINKS = 40  # on the way to one file, as Linux allows


class _Place(NamedTuple):
    """Where a path leads."""

    path: str  # absolute, and without symbolic links
    entry: Entry | None  # None if the commit has nothing there


class CommitTree(Tree):
    """It reads a directory only when a path leads through it.

    A submodule is an empty directory, as in a fresh clone.
    A path that leaves the repository is read from the disk.
    """

    def __init__(self, root: str | os.PathLike[str], revision: str) -> None:
        super().__init__(os.path.realpath(root))
        self._disk = DiskTree(self.root)
        git = Git.holding(self.root, f"read {revision}", "Run it in a clone, or name one with --root.")
        self.commit = git.require_commit(revision)
        self._top = git.top
        self._objects = ObjectStore(git, self.commit)
        self._top_entry = self._objects.top_directory()
        self._places = {".": self._follow(_Place(self._top, self._top_entry), relative(self.root, self._top))}
        if not self.is_directory("."):
            raise OpscanError(f"{revision} has no directory {relative(self.root, self._top)}. Is --root right?")

    def read(self, path: str, limit: int = limits.FILE_BYTES) -> bytes:
        place = self._find(path)
        if self._is_outside(place):
            return self._disk.read(relative(place.path, self.root), limit)
        if place.entry is None:
            raise Unreadable("cannot be read: No such file or directory")
        if _is_directory(place.entry):
            raise Unreadable("cannot be read: not a regular file")
        content = self._objects.content(place.entry, path)
        check_size(len(content), limit)
        return content

    def entries(self, directory: str) -> Listing:
        place = self._find(directory)
        if self._is_outside(place):
            return self._disk.entries(relative(place.path, self.root))
        directories, files, links = [], [], []
        for name, entry in self._children(place).items():
            is_directory = _is_directory(entry)
            if entry.mode == LINK:
                links.append(name)
                is_directory = self.is_directory(join(directory, name))
            if is_directory:
                directories.append(name)
            else:
                files.append(name)
        return Listing(directories, files, links)

    def kind(self, path: str) -> Kind:
        place = self._find(path)
        if self._is_outside(place):
            kind = self._disk.kind(relative(place.path, self.root))
        elif place.entry is None:
            kind = Kind.MISSING
        else:
            kind = Kind.DIRECTORY if _is_directory(place.entry) else Kind.FILE
        if kind is Kind.MISSING:
            directory, _, name = path.rpartition("/")
            if name in self._children(self._find(directory or ".")):
                return Kind.BROKEN_LINK
        return kind

    def resolve(self, path: str) -> str:
        return relative(self._find(path).path, self.root)

    def _is_outside(self, place: _Place) -> bool:
        return place.entry is None and not is_within(place.path, self._top)

    def _children(self, place: _Place) -> dict[str, Entry]:
        if place.entry is None or place.entry.mode != DIRECTORY:
            return {}
        return self._objects.children(place.entry, place.path)

    def _find(self, path: str) -> _Place:
        if path not in self._places:
            directory, _, name = path.rpartition("/")
            if directory in self._places:
                self._places[path] = self._follow(self._places[directory], name)
            else:
                self._places[path] = self._follow(self._places["."], path)
        return self._places[path]

    def _follow(self, place: _Place, path: str) -> _Place:
        """Walks a path name by name, as the operating system does."""
        waiting = path.split("/")[::-1]
        links_followed = 0
        while waiting:
            name = waiting.pop()
            if name in ("", "."):
                continue
            if name == "..":
                place = self._place_of(os.path.dirname(place.path), must_exist=place)
                continue
            if self._is_outside(place):
                place = self._place_of(os.path.realpath(os.path.join(place.path, name)))
                continue
            entry = self._children(place).get(name)
            if entry is None or entry.mode != LINK:
                place = _Place(f"{place.path}/{name}", entry)
                continue
            links_followed += 1
            if links_followed > _MOST_LINKS:
                return _Place(f"{place.path}/{name}", None)
            target = os.fsdecode(self._objects.content(entry, name))
            waiting += target.split("/")[::-1]
            if target.startswith("/"):
                place = _Place("/", None)
        return place

    def _place_of(self, real_path: str, must_exist: _Place | None = None) -> _Place:
        """The place of an absolute path without links. It is missing if the way there led through a missing one."""
        if must_exist and must_exist.entry is None and not self._is_outside(must_exist):
            return _Place(real_path, None)
        if not is_within(real_path, self._top):
            return _Place(real_path, None)
        return self._follow(_Place(self._top, self._top_entry), relative(real_path, self._top))


def _is_directory(entry: Entry) -> bool:
    return entry.mode in (DIRECTORY, SUBMODULE)
