"""Writing a file beside the one that it is to replace, so that a rename puts it there whole."""

import os
import stat
from contextlib import ExitStack, suppress


def stage(path: str, content: bytes, cleanup: ExitStack) -> str:
    """The temporary file, with the real one's mode and, if that is allowed, its owner. `cleanup` removes it."""
    temporary = os.path.join(os.path.dirname(path), f".opscan-{os.urandom(6).hex()}.tmp")
    status = os.stat(path) if os.path.exists(path) else None
    descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if status else 0o666)
    cleanup.callback(_discard, temporary)
    with open(descriptor, "wb") as stream:
        stream.write(content)
        stream.flush()
        if status:
            with suppress(PermissionError):
                os.fchown(descriptor, status.st_uid, status.st_gid)
            os.fchmod(descriptor, stat.S_IMODE(status.st_mode))
        os.fsync(descriptor)
    return temporary


def _discard(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)
