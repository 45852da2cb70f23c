"""Patterns for the string and character literals of C++, and the words of code outside them."""

import re

# A string that never ends takes the rest of its line, as it does in a compiler.
STRING = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"?'
CHARACTER = r"'(?:[^'\\\n]|\\.[^'\n]{0,8})'"
LITERAL = f"{STRING}|{CHARACTER}"

# Literals and numbers are matched only so that the letters in them are not taken for words.
_WORD = re.compile(rf"{LITERAL}|([A-Za-z_]\w*)|\d\w*")


def words(code: str) -> set[str]:
    """Return the identifiers and keywords in code that has no comments."""
    return set(_WORD.findall(code)) - {""}
