"""Replaces files safely: through a temporary file and a rename, and one process at a time.

The locks are `flock` on the files and directories themselves. So no lock file is left behind,
and the system releases a lock when its process ends in any way.
"""

import fcntl
import os
import re
import stat
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

_TEMPORARY_NAME = re.compile(r"\.opscan-[0-9a-f]+\.tmp")


def stage(path: str, content: bytes, cleanup: ExitStack, like: str | None = None) -> str:
    """Write the content beside the path, and return that temporary file. `cleanup` removes it.

    It gets the mode of the file at `like` or at the path and, if that is allowed, its owner.
    """
    temporary = os.path.join(os.path.dirname(path), f".opscan-{os.urandom(6).hex()}.tmp")
    like = like or path
    status = os.stat(like) if os.path.exists(like) else None
    descriptor = os.open(
        temporary,
        os.O_WRONLY | os.O_CREAT | os.O_EXCL,
        0o600 if status else 0o666,
    )
    cleanup.callback(os.close, descriptor)
    cleanup.callback(_discard, temporary)
    _lock(descriptor)  # tells `remove_abandoned` that the file is in use
    with open(descriptor, "wb", closefd=False) as stream:
        stream.write(content)
    if status:
        with suppress(PermissionError):
            os.fchown(descriptor, status.st_uid, status.st_gid)
        os.fchmod(descriptor, stat.S_IMODE(status.st_mode))
    os.fsync(descriptor)
    return temporary


def remove_abandoned(directory: str) -> None:
    """Remove the temporary files that a killed process has left in a directory."""
    try:
        names = os.listdir(directory)
    except OSError:
        return
    for name in filter(_TEMPORARY_NAME.fullmatch, names):
        path = os.path.join(directory, name)
        # A file that is in use, or that this user may not remove, stays.
        with (
            suppress(OSError),
            _opened(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK) as descriptor,
        ):
            fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
            os.unlink(path)


@contextmanager
def locked_directory(path: str, on_waiting: Callable[[], None]) -> Iterator[None]:
    """Hold the lock of a directory. If another process has it, call `on_waiting` and wait."""
    with _opened(path, os.O_RDONLY) as descriptor:
        _lock(descriptor, on_waiting)
        yield


@contextmanager
def locked_file(path: str) -> Iterator[None]:
    """Hold the lock of a file.

    Raises OSError if it may not be written, which a rename would not ask.
    """
    with _opened(path, os.O_RDWR | os.O_NONBLOCK) as descriptor:
        _lock(descriptor)
        yield


def _lock(descriptor: int, on_waiting: Callable[[], None] | None = None) -> None:
    with suppress(OSError):  # Some network file systems have no locks.
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if on_waiting:
                on_waiting()
            fcntl.flock(descriptor, fcntl.LOCK_EX)


@contextmanager
def _opened(path: str, flags: int) -> Iterator[int]:
    descriptor = os.open(path, flags)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _discard(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)
