"""Respells valid C++ that tree-sitter's grammar lacks, on the same lines, so that it parses."""

import re

from opscan.cpp.text.literals import LITERAL

BRACED_DEFAULT = "__braces"  # stands as the type of a default argument in braces

_GAP = rf"""
      {LITERAL}
    | (?P<unnamed> [*&] (?= \s+ = [^=] ) )                  # f(const char* = "a")
    | (?P<braces> = (?= \s* \{{ [^{{}};]* \}} \s* [,)] ) )  # f(List socs = {{"a"}})
"""


def within_grammar(code: str) -> str:
    """Give a name to a parameter that has only a default, and a type to a default in braces."""
    return re.sub(_GAP, _respelled, code, flags=re.VERBOSE)


def _respelled(gap: re.Match[str]) -> str:
    if gap["unnamed"]:
        return f"{gap[0]} __unnamed"
    if gap["braces"]:
        return f"{gap[0]} {BRACED_DEFAULT}"
    return gap[0]
