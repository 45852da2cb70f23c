"""The files that a clean checkout of a git commit would have. Nothing is checked out."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from opscan import limits
from opscan.errors import OpscanError
from opscan.tree.base import Kind, Listing, Tree, Unreadable
from opscan.tree.disk import DiskTree
from opscan.tree.git import Git
from opscan.tree.git_objects import DIRECTORY, LINK, SUBMODULE, Entry, ObjectStore
from opscan.tree.paths import is_within, join, relative

_MOST_LINKS = 40  # on the way to one file, as Linux allows


class _Place(NamedTuple):
    """Where a path leads."""

    path: str  # absolute, and without symbolic links
    kind: Kind
    entry: Entry | None = None  # None if the commit has nothing there


class CommitTree(Tree):
    """It reads a directory only when a path leads through it.

    A submodule is an empty directory, as in a fresh clone.
    A path that leaves the repository is left to the disk, with its fence.
    """

    def __init__(
        self,
        root: str | os.PathLike[str],
        revision: str,
        label: str | None = None,
        beside: Tree | None = None,
    ) -> None:
        """The label names the revision in an error, if the user did not type it.

        If `beside` is another commit with this root, what the two have in common is read once.
        """
        super().__init__(os.path.realpath(root))
        self._disk = DiskTree(self.root)
        git = Git(self.root, f"read {revision}", "Run it in a clone, or name one with --root.")
        self.commit = git.require_commit(revision)
        shared = beside._objects if isinstance(beside, CommitTree) else None
        self._objects: ObjectStore = ObjectStore(git, self.commit, shared)
        self._top = _Place(git.top, Kind.DIRECTORY, self._objects.top_directory())
        root_from_top = relative(self.root, git.top)
        self._places = {".": self._follow(self._top, root_from_top)}
        if not self.is_directory("."):
            raise OpscanError(
                f"{label or revision} has no directory {root_from_top}. Is --root right?"
            )

    def read(self, path: str, limit: int = limits.FILE_BYTES) -> bytes:
        place = self._find(path)
        if self._is_outside(place):
            return self._disk.read(relative(place.path, self.root), limit)
        if place.entry is None:
            raise Unreadable("cannot be read: No such file or directory")
        if place.kind is not Kind.FILE:
            raise Unreadable("cannot be read: not a regular file")
        return self._objects.content(place.entry, path, limit)

    def content_id(self, path: str) -> bytes | None:
        """Files with the same id have the same content. None if the commit has no such file."""
        entry = self._find(path).entry
        return entry.object_id if entry else None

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
        kind = self._find(path).kind
        if kind is Kind.MISSING:
            directory, _, name = path.rpartition("/")
            if self._link_target(self._find(directory or "."), name) is not None:
                return Kind.BROKEN_LINK
        return kind

    def resolve(self, path: str) -> str:
        return relative(self._find(path).path, self.root)

    def allow(self, paths: Iterable[str], by_user: bool = False) -> None:
        self._disk.allow(paths, by_user)

    def _is_outside(self, place: _Place) -> bool:
        return place.entry is None and place.kind is not Kind.MISSING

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
            if place.kind is not Kind.DIRECTORY or links_followed > _MOST_LINKS:
                return _Place(
                    os.path.normpath("/".join([place.path, *reversed(waiting)])), Kind.MISSING
                )
            name = waiting.pop()
            target = self._link_target(place, name)
            if target is None:
                place = self._step(place, name)
                continue
            links_followed += 1
            waiting += target.split("/")[::-1]
            if target.startswith("/"):
                place = self._at("/")
        return place

    def _link_target(self, directory: _Place, name: str) -> str | None:
        """None if the name is no symbolic link."""
        if self._is_outside(directory):
            path = os.path.join(directory.path, name)
            return os.readlink(path) if os.path.islink(path) else None
        entry = self._children(directory).get(name)
        if entry is None or entry.mode != LINK:
            return None
        return os.fsdecode(self._objects.content(entry, name))

    def _step(self, directory: _Place, name: str) -> _Place:
        """One step along a name that is no symbolic link."""
        if name in ("", "."):
            return directory
        if name == "..":
            return self._at(os.path.dirname(directory.path))
        path = os.path.join(directory.path, name)
        if self._is_outside(directory):
            return self._at(path)
        entry = self._children(directory).get(name)
        if entry is None:
            return _Place(path, Kind.MISSING)
        return _Place(path, Kind.DIRECTORY if _is_directory(entry) else Kind.FILE, entry)

    def _at(self, real_path: str) -> _Place:
        if is_within(real_path, self._top.path):
            return self._follow(self._top, relative(real_path, self._top.path))
        return _Place(real_path, self._disk.kind(relative(real_path, self.root)))


def _is_directory(entry: Entry) -> bool:
    return entry.mode in (DIRECTORY, SUBMODULE)
