"""Reads the directories and files of a commit through one running `git cat-file --batch`."""

import os
import re
import subprocess
import sys
import weakref
from typing import NamedTuple

from opscan.errors import OpscanError
from opscan.tree.base import check_size
from opscan.tree.git import Git

DIRECTORY, LINK, SUBMODULE = b"40000", b"120000", b"160000"


class Entry(NamedTuple):
    """What a directory of a commit says of one name."""

    mode: bytes
    object_id: bytes  # as raw bytes


class ObjectStore:
    def __init__(self, git: Git, commit: str, shares_with: "ObjectStore | None" = None) -> None:
        """Two commits have most directories in common, so their stores may share those."""
        self._git = git
        self._commit = commit
        # An entry of a tree object is a mode, a name, and a raw id of the repository's hash size.
        self._entry = re.compile(rb"(\d+) ([^\0]+)\0(.{%d})" % (len(commit) // 2), re.DOTALL)
        self._directories: dict[bytes, dict[str, Entry]] = (
            shares_with._directories if shares_with else {}
        )
        # By process id, since forked processes cannot share a pipe.
        self._readers: dict[int, subprocess.Popen[bytes]] = {}

    def top_directory(self) -> Entry:
        first_line = self._read(self._commit, "the commit").partition(b"\n")[0]
        return Entry(DIRECTORY, bytes.fromhex(first_line.removeprefix(b"tree ").decode()))

    def children(self, directory: Entry, path: str) -> dict[str, Entry]:
        """The path serves only to name the directory in an error."""
        if directory.object_id not in self._directories:
            listed = self._entry.findall(self.content(directory, path))
            self._directories[directory.object_id] = {
                os.fsdecode(name): Entry(mode, object_id) for mode, name, object_id in listed
            }
        return self._directories[directory.object_id]

    def content(self, entry: Entry, path: str, limit: int = sys.maxsize) -> bytes:
        """Raises Unreadable if it has more than `limit` bytes.

        The path serves only to name it in an error.
        """
        return self._read(entry.object_id.hex(), path, limit)

    def _read(self, object_id: str, path: str, limit: int = sys.maxsize) -> bytes:
        reader = self._reader()
        assert reader.stdin and reader.stdout
        try:
            reader.stdin.write(object_id.encode() + b"\n")
            reader.stdin.flush()
        except BrokenPipeError:
            raise self._missing(path) from None
        # The answer is a line with the id, the type and the size,
        # and then the content and a line break.
        header = reader.stdout.readline().split()
        if len(header) != 3:
            raise self._missing(path)
        size = int(header[2])
        if size > limit:
            # Starting git again is quicker than reading past a huge file.
            _stop(self._readers.pop(os.getpid()))
        check_size(size, limit)
        content = reader.stdout.read(size)
        if reader.stdout.read(1) != b"\n":
            raise self._missing(path)
        return content

    def _reader(self) -> "subprocess.Popen[bytes]":
        process = os.getpid()
        if process not in self._readers:
            reader = self._git.start("cat-file", "--batch")
            self._readers[process] = reader
            weakref.finalize(self, _stop, reader)
        return self._readers[process]

    def _missing(self, path: str) -> OpscanError:
        return OpscanError(
            f"git cannot read {path} of commit {self._commit[:12]}, "
            "as this clone is partial or damaged; "
            f"run: {self._git.fetch_of_files(self._commit)}"
        )


def _stop(reader: "subprocess.Popen[bytes]") -> None:
    if reader.returncode is None:
        reader.kill()
        reader.communicate()
