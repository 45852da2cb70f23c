"""Reading files: a repository's sources, the user's own input, and the data that ships with opscan."""

import os
import stat
import sys
from typing import Any

from opscan import limits
from opscan.errors import OpscanError

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

PACKAGE_DIR = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
# A wheel holds rules/ inside the package; a checkout holds it beside the package.
RULES_DIR = os.path.join(PACKAGE_DIR, "rules")
if not os.path.isdir(RULES_DIR):
    RULES_DIR = os.path.join(os.path.dirname(PACKAGE_DIR), "rules")


class Unreadable(Exception):
    """A file whose text cannot be had. The message names the cause, but not the file."""


def read_bytes(path: str, limit: int = limits.FILE_BYTES) -> bytes:
    """The content of a regular file. Never blocks on a pipe or a device that stands in its place."""
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                raise Unreadable("cannot be read: not a regular file")
            if status.st_size > limit:
                raise Unreadable(str(limits.LimitExceeded("file size", limit, "bytes")))
            return os.read(descriptor, status.st_size)
        finally:
            os.close(descriptor)
    except OSError as error:
        raise Unreadable(f"cannot be read: {error.strerror}") from None


def source_text(data: bytes) -> str:
    """Source as a compiler takes it: ASCII counts, other bytes pass through, and every line ends in \\n."""
    if b"\0" in data:
        raise Unreadable("holds NUL bytes, as UTF-16 does, and build tools cannot read that; save it as UTF-8")
    text = data.decode("utf-8-sig", "surrogateescape")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_source(path: str, limit: int = limits.FILE_BYTES) -> str:
    return source_text(read_bytes(path, limit))


def read_input(path: str, what: str, errors: str = "strict") -> str:
    """The text of a file that the user named, or of stdin for `-`."""
    try:
        with open(0 if path == "-" else path, encoding="utf-8-sig", errors=errors, closefd=path != "-") as stream:
            text = stream.read()
    except OSError as error:
        raise OpscanError(f"cannot read {what} {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise OpscanError(f"{what} {path} is not UTF-8 text; save it as UTF-8") from None
    if "\0" in text:
        raise OpscanError(f"{what} {path} holds NUL bytes, as UTF-16 does; save it as UTF-8 text")
    return text


def read_toml(path: str, what: str) -> dict[str, Any]:
    try:
        return tomllib.loads(read_input(path, what))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise OpscanError(f"{what} {path} is not valid TOML: {error}") from None


def relative(path: str, root: str) -> str:
    """How output spells a normalised absolute path: from the root, with `/`."""
    return path[len(root) + 1 :] if path.startswith(root + "/") else os.path.relpath(path, root)
