"""The files as they are on disk."""

import errno
import os
import stat
from collections.abc import Iterable

from opscan import limits
from opscan.tree import sparse
from opscan.tree.base import Kind, Listing, Tree, Unreadable, check_size
from opscan.tree.fence import Fence, Outside
from opscan.tree.local import work_tree_top
from opscan.tree.paths import join, parent, relative

_NO_DIRECTORY = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP)
_WAYS_OUT = ("..", ".git")


class DiskTree(Tree):
    """Lists each directory once. After writing files, open a new tree."""

    def __init__(self, root: str | os.PathLike[str]) -> None:
        super().__init__(os.path.realpath(root))
        self._fence = Fence(self.root, work_tree_top(self.root))
        self._plain = {".", ""}  # the paths that are known to lie below the root, with no link
        self._listings: dict[str, Listing] = {}

    def allow(self, paths: Iterable[str], by_user: bool = False) -> None:
        self._fence.allow(paths, by_user)

    def _on_disk(self, path: str) -> str:
        """The name by which to open a path. Raises Unreadable if it leads beyond the fence."""
        on_disk = f"{self.root}/{path}"
        if path not in self._plain and not self._is_plain(path):
            self._fence.check(on_disk)
        return on_disk

    def _is_plain(self, path: str) -> bool:
        """Following every link of every path would take as long as reading the files."""
        steps = []
        while path not in self._plain:
            steps.append(path)
            path, _, name = path.rpartition("/")
            if name in _WAYS_OUT:
                return False
            listing = self._listings.get(path or ".")
            if (listing is None or listing.links) and os.path.islink(f"{self.root}/{steps[-1]}"):
                return False
        self._plain.update(steps)
        return True

    def read(self, path: str, limit: int = limits.FILE_BYTES) -> bytes:
        try:
            # Without O_NONBLOCK, a pipe in the place of the file would block forever.
            descriptor = os.open(self._on_disk(path), os.O_RDONLY | os.O_NONBLOCK)
            try:
                status = os.fstat(descriptor)
                if not stat.S_ISREG(status.st_mode):
                    raise Unreadable("cannot be read: not a regular file")
                check_size(status.st_size, limit)
                return os.read(descriptor, status.st_size)
            finally:
                os.close(descriptor)
        except OSError as error:
            raise Unreadable(f"cannot be read: {error.strerror}") from None

    def entries(self, directory: str) -> Listing:
        if directory not in self._listings:
            self._listings[directory] = self._list(directory)
        return self._listings[directory]

    def _list(self, directory: str) -> Listing:
        directories, files, links = [], [], []
        try:
            with os.scandir(self._on_disk(directory)) as entries:
                for entry in entries:
                    if entry.is_symlink():
                        links.append(entry.name)
                        is_directory = os.path.isdir(entry.path)
                    else:
                        is_directory = entry.is_dir()
                    if is_directory:
                        directories.append(entry.name)
                    else:
                        files.append(entry.name)
        except Outside:
            if self.is_directory(directory):
                raise
        except OSError as error:
            if error.errno not in _NO_DIRECTORY:
                raise Unreadable(f"cannot be listed: {error.strerror}") from None
        return Listing(directories, files, links)

    def kind(self, path: str) -> Kind:
        on_disk = f"{self.root}/{path}"
        try:
            mode = os.lstat(on_disk).st_mode
        except (OSError, ValueError):
            return Kind.MISSING
        if stat.S_ISLNK(mode):
            try:
                mode = os.stat(on_disk).st_mode
            except OSError:
                return Kind.BROKEN_LINK
        if stat.S_ISREG(mode):
            return Kind.FILE
        if stat.S_ISDIR(mode):
            return Kind.DIRECTORY
        return Kind.SPECIAL

    def resolve(self, path: str) -> str:
        reached = "."
        for name in path.split("/"):
            if name == ".." and reached != ".":
                reached = parent(reached)
            elif name not in ("", "."):
                reached = join(reached, name)
                if not self._is_plain(reached):
                    return relative(os.path.realpath(f"{self.root}/{path}"), self.root)
        return reached

    def left_out(self) -> list[str]:
        return sparse.left_out(self.root)
