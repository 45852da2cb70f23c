"""Reads `#include` lines."""

import re
from functools import cache
from typing import NamedTuple

from opscan.cpp.text.comments import blank_comments

# A name cannot hold the characters that start one. That keeps the search linear on a long line.
_NAME = r'[^"<>\n]'
_DIRECTIVE = rf"""
    (?:
        include\w*
        (?: \s | \\\r?\n | /\*[^*\n]*\*/ )*
        (?: " | <(?={_NAME}*\.) )            # a name with no dot is the standard library's
      |
        define [ \t]+ \w+ [ \t]+             # `#include MACRO` may use this macro
        ["<] (?={_NAME}*\.\w+[">])
    )
    ({_NAME}+)
"""
_OR_MACRO = r"| include [ \t]+ [A-Za-z_]"
_SYSTEM_HEADER = r"""(?x)
      (?: sys | linux | bits ) / .*
    | (?: std[a-z]+ | strings? | assert | ctype | dlfcn | errno | fcntl | float | inttypes
        | limits | math | omp | pthread | signal | time | unistd ) \.h
    # People sometimes put these headers of the standard library in quotes.
    | algorithm | array | cmath | cstd[a-z]+ | cstring | iostream
    | map | memory | set | string | vector
"""


class Include(NamedTuple):
    name: str  # with `/` between its parts
    is_quoted: bool  # False if it stands in angle brackets


def parse_include(argument: str) -> Include | None:
    """Read what follows the word `include`. Return None if that is a macro, and not a name."""
    argument = argument.strip()
    closing = {'"': '"', "<": ">"}.get(argument[:1])
    if closing is None:
        return None
    name = argument[1:].partition(closing)[0]
    return Include(_clean(name), is_quoted=closing == '"')


def is_system_header(name: str) -> bool:
    """Whether the C library, the C++ library or the system has a header of this name."""
    return bool(re.fullmatch(_SYSTEM_HEADER, name))


def mentioned_names(content: bytes) -> list[bytes]:
    """Return the names that a file may include, as written and under any condition.

    This is quick because it does not look for comments, so it also takes the names in them.
    """
    return _directive_pattern().findall(content)


def mentioned_names_and_macros(content: bytes) -> list[bytes]:
    """Return the same as `mentioned_names`, and an empty name for each `#include MACRO`."""
    return _directive_pattern(_OR_MACRO).findall(content)


def mentioned_includes(content: bytes) -> tuple[Include, ...]:
    """Return the same as `mentioned_names`, as text and with the kind of each."""
    includes = []
    for match in _directive_pattern().finditer(content):
        is_quoted = content.startswith(b'"', match.start(1) - 1)
        includes.append(Include(_clean(match[1].decode("utf-8", "surrogateescape")), is_quoted))
    return tuple(includes)


def included_names(content: bytes) -> set[str]:
    """Return the names that a file includes under any condition, without those in comments."""
    end = max((match.end() + 1 for match in _directive_pattern().finditer(content)), default=0)
    # Latin-1 gives one character for each byte, and the same bytes back.
    code = blank_comments(content[:end].decode("latin-1")).encode("latin-1")
    return {_clean(name.decode("utf-8", "surrogateescape")) for name in mentioned_names(code)}


@cache
def _directive_pattern(ending: str = "") -> re.Pattern[bytes]:
    return re.compile(rf"\# [ \t]* (?: {_DIRECTIVE} {ending} )".encode(), re.VERBOSE)


def _clean(name: str) -> str:
    return name.strip().replace("\\", "/")
