"""Path patterns, as opscan.toml and rule packs write them."""

from collections.abc import Iterable
from fnmatch import fnmatchcase


def matches(path: str, patterns: Iterable[str]) -> bool:
    """Whether a pattern matches the path or a directory above it.

    Patterns start at the root, `*` also crosses `/`, and a leading `**/` stands for any directories or none.
    """
    for pattern in patterns:
        forms = (pattern, pattern[3:]) if pattern.startswith("**/") else (pattern,)
        if any(fnmatchcase(path, form) or fnmatchcase(path, form + "/*") for form in forms):
            return True
    return False
