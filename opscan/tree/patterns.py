"""Path patterns: those of opscan.toml and rule packs, and those of a shell or CMake."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from opscan.tree.base import Tree, Unreadable
from opscan.tree.paths import is_within, join


def matches(path: str, patterns: Iterable[str]) -> bool:
    """Whether a pattern matches the path or a directory above it.

    Patterns start at the root, `*` also crosses `/`,
    and a leading `**/` stands for any directories or none.
    """
    for pattern in patterns:
        if is_within(path, pattern):  # also for a name with brackets, and for the root itself
            return True
        for form in {pattern.removeprefix("./"), pattern.removeprefix("**/")}:
            if fnmatchcase(path, form) or fnmatchcase(path, form + "/*"):
                return True
    return False


def glob(tree: Tree, pattern: str) -> list[str]:
    """The sorted paths that match a pattern in which `*` does not cross `/`."""
    paths = ["."]
    for part in pattern.split("/"):
        if any(sign in part for sign in "*?["):
            paths = [
                join(path, name)
                for path in paths
                for name in _names(tree, path)
                if fnmatchcase(name, part)
            ]
        elif part:
            paths = [join(path, part) for path in paths]
    return sorted(tree.from_root(path) for path in paths if tree.has_entry(path))


def _names(tree: Tree, directory: str) -> list[str]:
    try:
        listing = tree.entries(directory)
    except Unreadable:  # a shell and CMake pass over such a directory too
        return []
    return listing.directories + listing.files


def fits(path: str, pattern: str) -> bool:
    """Whether a path matches a glob in which `*` stays within a name, and `**` is any text."""
    if path == pattern:
        return True
    if "**" in pattern:
        return fnmatchcase(path, pattern.replace("**/", "*"))
    return path.count("/") == pattern.count("/") and fnmatchcase(path, pattern)
