"""Writes the files of one change together or not at all, and never half a file."""

import os
import signal
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from opscan.editing.edits import Rewrite, Unsafe, read_exact, to_bytes
from opscan.tree import Tree, Unreadable
from opscan.tree.paths import parent
from opscan.tree.staging import locked_file, remove_abandoned, stage

_INTERRUPTIONS = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT}


class _Staged(NamedTuple):
    file: str
    new: str | None  # the temporary file with the new text, unless the file is deleted
    backup: str | None  # one with the old text, if a later file of the change could still fail


def write(tree: Tree, rewrites: Sequence[Rewrite]) -> None:
    """Write all the files. Or raise Unsafe, with every file as it was."""
    with ExitStack() as locks:
        # The lock on the root does not keep out a run with another root.
        # The order avoids a deadlock.
        for file in sorted(rewrite.file for rewrite in rewrites if rewrite.old is not None):
            with _as_unsafe(file):
                locks.enter_context(locked_file(tree.absolute(file)))
        with _uninterrupted(), ExitStack() as new_directories:
            with ExitStack() as cleanup:
                staged = []
                for rewrite in rewrites:
                    with _as_unsafe(rewrite.file):
                        _prepare(tree, parent(rewrite.file), new_directories)
                        staged.append(_stage(tree, rewrite, rewrite is not rewrites[-1], cleanup))
                for rewrite in rewrites:
                    _check_unchanged(tree, rewrite)
                _rename(tree, staged)
            new_directories.pop_all()


def _prepare(tree: Tree, directory: str, undo: ExitStack) -> None:
    """Make the directory, or clear it of what a killed run has left."""
    path = tree.absolute(directory)
    if tree.is_directory(directory):
        remove_abandoned(path)
    else:
        _prepare(tree, parent(directory), undo)
        os.mkdir(path)
        undo.callback(os.rmdir, path)


def _stage(tree: Tree, rewrite: Rewrite, needs_backup: bool, cleanup: ExitStack) -> _Staged:
    path = tree.absolute(rewrite.file)
    backup = new = None
    # The backup is written first, so that going back needs no room on a disk that has run full.
    if needs_backup and rewrite.old is not None:
        backup = stage(path, to_bytes(rewrite.old), cleanup)
    if rewrite.new is not None:
        like = rewrite.copy_of and tree.absolute(rewrite.copy_of)
        new = stage(path, to_bytes(rewrite.new), cleanup, like)
    return _Staged(rewrite.file, new, backup)


def _check_unchanged(tree: Tree, rewrite: Rewrite) -> None:
    with _as_unsafe(rewrite.file):
        exists = tree.has_entry(rewrite.file)
        if (read_exact(tree, rewrite.file) if exists else None) != rewrite.old:
            raise Unsafe(
                rewrite.file,
                1,
                "the file has changed since it was read; run the command again",
            )


def _rename(tree: Tree, staged: Sequence[_Staged]) -> None:
    with ExitStack() as undo:
        for file, new, backup in staged:
            path = tree.absolute(file)
            is_added = not tree.has_entry(file)
            with _as_unsafe(file):
                if new:
                    os.replace(new, path)
                else:
                    os.unlink(path)
            if backup:
                undo.callback(os.replace, backup, path)
            elif is_added:
                undo.callback(os.unlink, path)
        undo.pop_all()


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Make Ctrl-C and the like wait until the end of the block."""
    blocked_before = signal.pthread_sigmask(signal.SIG_BLOCK, _INTERRUPTIONS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked_before)


@contextmanager
def _as_unsafe(file: str) -> Iterator[None]:
    try:
        yield
    except Unreadable as error:
        raise Unsafe(file, 1, f"the file {error}") from None
    except OSError as error:
        raise Unsafe(file, 1, f"the file cannot be written: {error.strerror}") from None
