"""Path patterns: those of opscan.toml and rule packs, and those of a shell or CMake."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase, translate
from functools import cache

from opscan.tree.base import Tree, Unreadable
from opscan.tree.paths import join

ANYTHING = "**"  # In a pattern for `fits`, it stands for text that is not known.


def matches(path: str, patterns: Iterable[str]) -> bool:
    """Whether a pattern matches the path or a directory above it.

    Patterns start at the root, `*` also crosses `/`,
    and a leading `**/` stands for any directories or none.
    """
    return bool(_as_regex(tuple(patterns)).match(path))


@cache
def _as_regex(patterns: tuple[str, ...]) -> re.Pattern[str]:
    forms = ["(?!)"]
    for pattern in patterns:
        # The text itself serves a name with brackets, and the root.
        forms.append("" if pattern == "." else rf"{re.escape(pattern)}(?:/|\Z)")
        for form in {pattern.removeprefix("./"), pattern.removeprefix("**/")}:
            forms += [translate(form), translate(form + "/*")]
    return re.compile("|".join(forms))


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
    if ANYTHING in pattern:
        return fnmatchcase(path, pattern.replace("**/", "*"))
    return path.count("/") == pattern.count("/") and fnmatchcase(path, pattern)
