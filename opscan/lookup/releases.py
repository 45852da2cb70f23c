"""The release tags of a repository, from the oldest version to the newest."""

import os
import re

from opscan.tree.git import Git

_RELEASE = re.compile(
    r"""
    (?: release [-_/]? )? v?
    (?: (?P<date> 20\d{6} ) | (?P<numbers> \d+ (?: \.\d+ )* ) )
    (?P<suffix> .* )
    """,
    re.VERBOSE | re.IGNORECASE,
)
_BEFORE_THE_RELEASE = re.compile(r"[-._]?(?:a|b|rc|pre|dev)", re.IGNORECASE)


def release_tags(git: Git) -> list[str]:
    """Dates would not do, since an old series gets its fixes after a new one has begun."""
    listed = git.run("for-each-ref", "--format=%(refname:strip=2)", "refs/tags").stdout
    matches = filter(None, map(_RELEASE.fullmatch, os.fsdecode(listed).splitlines()))
    return [match[0] for match in sorted(matches, key=_order)]


def _order(tag: re.Match[str]) -> tuple[list[int], bool, str]:
    """v1.0-beta.2, v1.0-beta.10, v1.0rc1, v1.0.0 and v1.0.post1 are in order."""
    date, suffix = tag["date"], tag["suffix"]
    parts = (date[:4], date[4:6], date[6:]) if date else tag["numbers"].split(".")
    numbers = list(map(int, parts))
    while numbers[-1:] == [0]:
        numbers.pop()
    padded = re.sub(r"\d+", lambda number: number[0].zfill(10), suffix.lower().lstrip("-._"))
    return numbers, not _BEFORE_THE_RELEASE.match(suffix), padded
