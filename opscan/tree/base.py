"""What every tree can do. A new kind of tree implements the abstract methods."""

import os
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable
from enum import Enum
from typing import NamedTuple

from opscan import limits
from opscan.tree.paths import relative

UTF_16_MARKS = (b"\xff\xfe", b"\xfe\xff")


class Unreadable(Exception):
    """A file or directory whose content cannot be had.

    The message names the cause, but not the path.
    """


class Kind(Enum):
    """What a path leads to, after its symbolic links have been followed."""

    FILE = "file"
    DIRECTORY = "directory"
    SPECIAL = "special"  # a pipe, a socket or a device
    BROKEN_LINK = "broken link"
    MISSING = "missing"


class Listing(NamedTuple):
    """The names in a directory, in no order."""

    directories: list[str]  # with the links that lead to directories
    files: list[str]  # all others, with the broken links
    links: Collection[str] = ()  # the names above that are symbolic links


class Tree(ABC):
    """The files of a repository.

    Every path is from the root, and may lead out of it through `..`. What lies outside the work
    tree cannot be read or listed, unless it was allowed. See `fence`.
    """

    def __init__(self, root: str) -> None:
        self.root = root  # the real path of the root on disk

    @abstractmethod
    def read(self, path: str, limit: int = limits.FILE_BYTES) -> bytes:
        """The content of a regular file of at most `limit` bytes. Raises Unreadable."""

    @abstractmethod
    def entries(self, directory: str) -> Listing:
        """Empty if there is no such directory. Raises Unreadable if it cannot be listed."""

    @abstractmethod
    def kind(self, path: str) -> Kind: ...

    @abstractmethod
    def resolve(self, path: str) -> str:
        """The path with every symbolic link followed. It need not exist."""

    @abstractmethod
    def allow(self, paths: Iterable[str], by_user: bool = False) -> None:
        """Opens places outside the work tree, which the user or the repository has named."""

    def left_out(self) -> list[str]:
        """The files that the repository has and this tree lacks, as in a sparse checkout."""
        return []

    def text(self, path: str, limit: int = limits.FILE_BYTES) -> str:
        """The content as a compiler takes it. Raises Unreadable."""
        return source_text(self.read(path, limit))

    def text_or_empty(self, path: str, limit: int = limits.FILE_BYTES) -> str:
        """For a file that may be missing, or whose fault another reader reports."""
        try:
            return self.text(path, limit)
        except Unreadable:
            return ""

    def is_file(self, path: str) -> bool:
        return self.kind(path) is Kind.FILE

    def is_directory(self, path: str) -> bool:
        return self.kind(path) is Kind.DIRECTORY

    def exists(self, path: str) -> bool:
        """Whether the path leads to something. A broken link does not."""
        return self.kind(path) not in (Kind.MISSING, Kind.BROKEN_LINK)

    def has_entry(self, path: str) -> bool:
        """Whether anything has this name, even a broken link."""
        return self.kind(path) is not Kind.MISSING

    def absolute(self, path: str) -> str:
        """Where the path is on disk, for messages and for other programs."""
        return os.path.normpath(os.path.join(self.root, path))

    def from_root(self, path: str) -> str:
        """The normal spelling of a path that is absolute, or that starts at the root."""
        return relative(self.absolute(path), self.root)


def source_text(data: bytes) -> str:
    """Source as a compiler takes it.

    ASCII counts, other bytes pass through, and every line ends in a line feed.
    """
    if b"\0" in data:
        raise Unreadable(
            "holds NUL bytes, as UTF-16 does, and build tools cannot read that; save it as UTF-8"
        )
    text = data.decode("utf-8", "surrogateescape").removeprefix("\ufeff")
    if "\r" in text:
        return text.replace("\r\n", "\n").replace("\r", "\n")
    return text


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise Unreadable(str(limits.LimitExceeded("file size", limit, "bytes")))
