"""Another tree as it would be after some of its files were edited, added or deleted."""

import posixpath
from collections.abc import Iterable, Mapping

from opscan import limits
from opscan.tree.base import Kind, Listing, Tree, Unreadable, check_size
from opscan.tree.paths import parent


class OverlayTree(Tree):
    """A content of None deletes the file. A new file brings its directories with it."""

    def __init__(self, below: Tree, contents: Mapping[str, bytes | None]) -> None:
        super().__init__(below.root)
        self._below = below
        self._contents = {below.resolve(path): content for path, content in contents.items()}
        self._kinds: dict[str, Kind] = {}  # of the paths that come or go
        for path, content in self._contents.items():
            kind = Kind.FILE
            if content is None:
                self._kinds[path] = Kind.MISSING
            while content is not None and not below.has_entry(path):
                self._kinds[path] = kind
                path, kind = parent(path), Kind.DIRECTORY

    def read(self, path: str, limit: int = limits.FILE_BYTES) -> bytes:
        real = self._below.resolve(path)
        if real not in self._contents:
            return self._below.read(path, limit)
        content = self._contents[real]
        if content is None:
            raise Unreadable("cannot be read: No such file or directory")
        check_size(len(content), limit)
        return content

    def entries(self, directory: str) -> Listing:
        listing = self._below.entries(directory)
        if not self._kinds:
            return listing
        real = self._below.resolve(directory)
        own = {
            posixpath.basename(path): kind
            for path, kind in self._kinds.items()
            if parent(path) == real
        }
        directories = [name for name, kind in own.items() if kind is Kind.DIRECTORY]
        files = [name for name, kind in own.items() if kind is Kind.FILE]
        files += [name for name in listing.files if name not in own]
        return Listing([*listing.directories, *directories], files, listing.links)

    def kind(self, path: str) -> Kind:
        if self._kinds and (kind := self._kinds.get(self._below.resolve(path))):
            return kind
        return self._below.kind(path)

    def resolve(self, path: str) -> str:
        return self._below.resolve(path)

    def allow(self, paths: Iterable[str], by_user: bool = False) -> None:
        self._below.allow(paths, by_user)

    def left_out(self) -> list[str]:
        return self._below.left_out()
