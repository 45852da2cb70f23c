"""Files that are no part of a tree: those that the user names, and opscan's own data."""

import os
import sys
from collections.abc import Sequence
from typing import Any

from opscan.errors import OpscanError
from opscan.tree import fence
from opscan.tree.base import Tree, Unreadable, check_size
from opscan.tree.paths import is_within

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

PACKAGE_DIR = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
# A wheel holds rules/ inside the package; a checkout holds it beside the package.
RULES_DIR = os.path.join(PACKAGE_DIR, "rules")
if not os.path.isdir(RULES_DIR):
    RULES_DIR = os.path.join(os.path.dirname(PACKAGE_DIR), "rules")

_STDIN = "-"
_INPUT_BYTES = 256 * 1024 * 1024


def read_input(path: str, what: str, errors: str = "strict") -> str:
    """The text of a file that the user named, or of stdin for `-`."""
    check_named(path, what)
    try:
        with open(0 if path == _STDIN else path, "rb", closefd=path != _STDIN) as stream:
            content = stream.read(_INPUT_BYTES + 1)
        check_size(len(content), _INPUT_BYTES)
    except Unreadable as error:
        raise OpscanError(f"cannot read {what} {path}: {error}") from None
    except OSError as error:
        raise OpscanError(f"cannot read {what} {path}: {error.strerror}") from None
    return _decode(content, f"{what} {path}", errors)


def check_named(path: str, what: str) -> None:
    """The user may name any path. But in an untrusted work tree, it may have become a link."""
    if not fence.is_fixed():
        return
    top = work_tree_top(os.getcwd())
    spelled = os.path.abspath(path)
    if top and is_within(spelled, top) and real_path(path) != spelled:
        try:
            fence.Fence(top, top).check(os.path.join(os.getcwd(), path))
        except fence.Outside as error:
            raise OpscanError(f"{what} {path} {error}") from None


def read_settings(tree: Tree, path: str, what: str, limit: int = _INPUT_BYTES) -> str:
    """The text of a file that the user keeps for opscan, such as its config or a baseline."""
    try:
        content = tree.read(path, limit)
    except Unreadable as error:
        reason = str(error).removeprefix("cannot be read: ")
        raise OpscanError(f"cannot read {what} {path}: {reason}") from None
    return _decode(content, f"{what} {path}", "strict")


def _decode(content: bytes, name: str, errors: str) -> str:
    try:
        text = content.decode("utf-8", errors).removeprefix("\ufeff")
    except UnicodeDecodeError:
        raise OpscanError(f"{name} is not UTF-8 text; save it as UTF-8") from None
    if "\0" in text:
        raise OpscanError(f"{name} holds NUL bytes, as UTF-16 does; save it as UTF-8 text")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def parse_toml(text: str, name: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise OpscanError(f"{name} is not valid TOML: {error}") from None
    except ValueError:
        raise OpscanError(f"{name} has a number with too many digits") from None


def read_toml(path: str, what: str) -> dict[str, Any]:
    return parse_toml(read_input(path, what), f"{what} {path}")


def real_path(path: str) -> str:
    return os.path.realpath(path)


def append_to(path: str, text: str) -> None:
    with open(path, "a", encoding="utf-8", errors="replace") as stream:
        stream.write(text)


def nearest_directory_with(marks: Sequence[str], start: str) -> str | None:
    """The first directory, from `start` upwards, that has an entry of one of these names."""
    directory = start
    while not any(os.path.lexists(os.path.join(directory, mark)) for mark in marks):
        if directory == os.path.dirname(directory):
            return None
        directory = os.path.dirname(directory)
    return directory


def work_tree_top(directory: str) -> str | None:
    """The top of the git work tree that holds the directory. It does not start git."""
    return nearest_directory_with([".git"], directory)


def prefix_from_top(root: str) -> str:
    """What turns a path from the root into one from git's top: `csrc/`, or nothing."""
    top = work_tree_top(root)
    if top in (None, root):
        return ""
    return os.path.relpath(root, top) + "/"
