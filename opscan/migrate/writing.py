"""Writes the files of one change, all or none, and never half a file."""

import errno
import os
import signal
from collections.abc import Sequence
from contextlib import ExitStack

from opscan.migrate.edits import Rewrite, read_exact, to_bytes
from opscan.migrate.outcome import Change, Remark, Unsafe
from opscan.repo import Repository
from opscan.tree import Tree, Unreadable
from opscan.tree.staging import stage

_INTERRUPTIONS = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT}


def write_changes(repository: Repository, changes: Sequence[Change]) -> tuple[list[Change], list[Remark]]:
    """The changes as they came out, and why any was given up."""
    done, failures = [], []
    for change in repository.runner.track(changes, "Writing"):
        try:
            write(repository.tree, change.rewrites)
            done.append(change)
        except Unsafe as unsafe:
            done.append(change.given_up(unsafe.remark))
            failures.append(unsafe.remark)
    return done, failures


def write(tree: Tree, rewrites: Sequence[Rewrite]) -> None:
    """Raises Unsafe, with every file as it was. An interruption waits until the last file is in place."""
    with ExitStack() as cleanup:
        blocked_before = signal.pthread_sigmask(signal.SIG_BLOCK, _INTERRUPTIONS)
        cleanup.callback(signal.pthread_sigmask, signal.SIG_SETMASK, blocked_before)
        staged, replaced = [], []
        try:
            for rewrite in rewrites:
                file, path = rewrite.file, tree.absolute(rewrite.file)
                if read_exact(tree, file) != rewrite.old:
                    raise Unsafe(file, 1, "the file has changed since it was read")
                # The way back is laid beforehand, so that it needs no room on a disk that has run full.
                backup = _stage(path, rewrite.old, cleanup) if rewrite is not rewrites[-1] else ""
                staged.append((file, path, _stage(path, rewrite.new, cleanup), backup))
            for file, path, new, backup in staged:  # noqa: B007 - the error names the file
                os.replace(new, path)
                replaced.append((backup, path))
        except Unreadable as error:
            raise Unsafe(file, 1, f"the file {error}") from None
        except OSError as error:
            for backup, path in replaced:
                os.replace(backup, path)
            raise Unsafe(file, 1, f"the file cannot be written: {error.strerror}") from None


def _stage(path: str, text: str, cleanup: ExitStack) -> str:
    if not os.access(path, os.W_OK):  # a rename would not ask
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    return stage(path, to_bytes(text), cleanup)
