"""Paths as text. A path in a tree starts at its root, uses `/`, and is "." for the root itself."""

import os


def join(directory: str, name: str) -> str:
    if directory == ".":
        return name
    return f"{directory}/{name}"


def parent(path: str) -> str:
    return path.rpartition("/")[0] or "."


def stem(path: str) -> str:
    """The name of a file without its last suffix."""
    return os.path.splitext(os.path.basename(path))[0]


def is_within(path: str, directory: str) -> bool:
    """Whether the path is the directory, or lies below it.

    Every path counts as within ".", even `../x`.
    """
    return directory in (".", path) or path.startswith(directory + "/")


def relative(path: str, root: str) -> str:
    """A normalised absolute path, spelled from the root. It starts with `..` if it lies outside."""
    if path.startswith(root + "/"):
        return path[len(root) + 1 :]
    return os.path.relpath(path, root)
