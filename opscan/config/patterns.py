"""Path patterns as people write them, turned into those that can match a path from the root."""

import re
from collections.abc import Iterable

from opscan import limits

_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_SEPARATOR = re.compile(r"[,;](?![^\[]*\])")  # but not within [...]
_DRIVE = re.compile(r"[A-Za-z]:/")
_MOST_ALTERNATIVES = 1000
_LONGEST = 1000  # fnmatch takes quadratic time for some patterns
_SHOWN_LENGTH = 200


def patterns_in(written: str) -> list[str]:
    """The patterns that one string stands for. Raises ValueError if it could never match."""
    patterns = []
    try:
        for alternative in _alternatives(written):
            # A name may hold a comma,
            # but it is likelier that several patterns were written in one string.
            parts = [part for part in _SEPARATOR.split(alternative) if part.strip()]
            whole = [alternative] if len(alternative) <= _LONGEST else []
            patterns += [_clean(part) for part in dict.fromkeys([*whole, *parts])]
    except ValueError as error:
        raise ValueError(f"has the pattern {written[:_SHOWN_LENGTH]!r}, which {error}") from None
    return patterns


def patterns_of_each(strings: Iterable[str]) -> list[list[str]]:
    """Like `patterns_in`, with a bound on all patterns together, as each path is tried on each."""
    expanded = []
    count = 0
    for written in strings:
        expanded.append(patterns_in(written))
        count += len(expanded[-1])
        if count > limits.SETTING_ITEMS:
            raise ValueError(f"expands to more than {limits.SETTING_ITEMS:,} patterns")
    return expanded


def _alternatives(written: str) -> list[str]:
    """Expands `{a,b}` as a shell does, and lets `/**/` stand for no directory too."""
    done: list[str] = []
    waiting = [written.replace("\\", "/")]
    while waiting:
        if len(done) + len(waiting) > _MOST_ALTERNATIVES:
            raise ValueError(f"expands to more than {_MOST_ALTERNATIVES} patterns")
        pattern = waiting.pop(0)
        if braces := _BRACES.search(pattern):
            before, after = pattern[: braces.start()], pattern[braces.end() :]
            waiting += [before + choice + after for choice in braces[1].split(",")]
        elif "/**/" in pattern:
            waiting += [pattern.replace("/**/", "/", 1), pattern.replace("/**/", "/*/", 1)]
        else:
            done.append(pattern)
    return done


def _clean(pattern: str) -> str:
    pattern = pattern.strip()
    if len(pattern) > _LONGEST:
        raise ValueError(f"has more than {_LONGEST:,} characters")
    if pattern.startswith("!"):
        raise ValueError("begins with `!`; there are no exceptions, so list what is to match")
    if _DRIVE.match(pattern) or pattern.startswith("~/"):
        raise ValueError("is an absolute path; write it from the root")
    parts = [part for part in pattern.split("/") if part not in ("", ".")]
    if ".." in parts:
        raise ValueError("holds `..`; write it from the root")
    if not pattern:
        raise ValueError("is empty")
    return "/".join(parts) or "."


def is_anchored(written: str) -> bool:
    """Whether the pattern says that it starts at the root, as `./x` and `/x` do."""
    return written.strip().replace("\\", "/").startswith(("./", "/"))
