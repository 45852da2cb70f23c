"""Valid C++ that tree-sitter's grammar lacks, respelled on the same lines so that it parses."""

import re

from opscan.cpp.text.lexer import LITERAL

BRACED_DEFAULT = "__braces"  # stands as the type of a default argument in braces

_GAP = re.compile(rf"{LITERAL}|(?P<unnamed>[*&](?=\s+=[^=]))|(?P<braces>=(?=\s*\{{[^{{}};]*\}}\s*[,)]))")


def within_grammar(code: str) -> str:
    """Mends `f(const char* = "a")` and `f(List socs = {"a"})`."""
    return _GAP.sub(_respelled, code)


def _respelled(gap: re.Match[str]) -> str:
    return gap[0] + (" __unnamed" if gap["unnamed"] else f" {BRACED_DEFAULT}" if gap["braces"] else "")
