"""Patterns for the literals and the names of C++, and the words of code."""

import re
import sys

# After `*` or `+`, this makes a repeat possessive, where Python can do that.
# Use it only where giving characters back could never help.
# It then changes no match, and saves a third of the time.
POSSESSIVE = "+" if sys.version_info >= (3, 11) else ""

# A string that never ends takes the rest of its line, as it does in a compiler.
STRING = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"?'
CHARACTER = r"'(?:[^'\\\n]|\\.[^'\n]{0,8})'"
LITERAL = f"{STRING}|{CHARACTER}"

# By custom, only macros have such names.
MACRO_STYLE = re.compile(r"[A-Z_][A-Z\d_]+|__\w+")

# Literals and numbers are matched only so that the letters in them are not taken for words.
_WORD = re.compile(rf"{LITERAL}|([A-Za-z_]\w*)|\d\w*")


def words(code: str) -> set[str]:
    """Return the identifiers and keywords in code that has no comments."""
    return set(_WORD.findall(code)) - {""}
