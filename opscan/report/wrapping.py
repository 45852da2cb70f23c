"""Breaks text into lines for a terminal, only between words."""

import re
from collections.abc import Iterator
from unicodedata import east_asian_width

# A command that the user should run stays on one line, so that it can be copied.
_WORD = re.compile(r"(?P<blanks> *)(?P<word>(?<=run: ).+|[^ ]+)")
_SMALL_INDENT = "  "


def terminal_width() -> int:
    from shutil import get_terminal_size

    return get_terminal_size().columns


def width_of(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)


def wrapped(text: str, width: int, start: str = "", indent: str = _SMALL_INDENT) -> Iterator[str]:
    """`start` stands before the first line, and `indent` before each other one.

    A long word, such as a path, moves to the left as far as it needs. It is never cut.
    """
    line = start
    for blanks, word in _WORD.findall(text):
        if width_of(line + blanks + word) <= width:
            line += blanks + word
            continue
        if line.strip():
            yield line.rstrip()
        margins = (indent, _SMALL_INDENT)
        line = next((each for each in margins if width_of(each + word) <= width), "") + word
    yield line.rstrip()
