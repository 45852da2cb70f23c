"""Finds the comments of a C++ file, with their exact offsets.

The text may be just as it was saved, with any kind of line break and with lines that a backslash
continues. Raw strings are found here too, because they can hold anything and span lines.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from opscan.cpp.text.literals import CHARACTER, POSSESSIVE

_CONTINUATION = r"\\[ \t]*(?:\r\n?|\n)"
_STRING = rf'"[^"\\\r\n]*(?:(?:{_CONTINUATION}|\\.)[^"\\\r\n]*)*"?'
_RAW_DELIMITER = r'[^\s()\\"]{0,16}'

# One match takes all the code up to the next comment. A match for each string would be slower.
_CODE_THEN_COMMENT = re.compile(
    rf"""
    (?:
        [^"'/]+{POSSESSIVE}
      | (?! (?<=R) "{_RAW_DELIMITER}\( ) {_STRING}
      | {CHARACTER}
      | '                                  # a digit separator
      | /(?![/*])                          # a division
    )*
    (?P<found>
        // [^\r\n\\]*{POSSESSIVE} (?: (?:{_CONTINUATION}|\\) [^\r\n\\]* )*
      | /\* [^*]*{POSSESSIVE} (?: \*+{POSSESSIVE} [^*/] [^*]*{POSSESSIVE} )*
        (?: \*+/ | \** (?P<open_comment>\Z) )
      | " (?P<delimiter>{_RAW_DELIMITER}) \(
          (?P<content>(?s:.*?))
          (?: \) (?P=delimiter) " | (?P<open_string>\Z) )
      | \Z
    )
    """,
    re.VERBOSE,
)
_COMMENT_START = re.compile(r"/[/*]")
_CONTINUED_LINE = re.compile(_CONTINUATION)


class Span(NamedTuple):
    start: int
    end: int


class Passage(NamedTuple):
    """A comment or a raw string. A raw string starts at its quote, after the `R`."""

    start: int
    end: int
    raw_content: str | None  # None for a comment
    is_closed: bool  # False if the text ends inside it


def has_continued_line(text: str) -> bool:
    # Most files have backslashes only in the comment at their top,
    # and `rfind` is much quicker than a pattern.
    first, last = text.find("\\"), text.rfind("\\")
    return last >= 0 and bool(
        _CONTINUED_LINE.search(text, first, last) or _CONTINUED_LINE.match(text, last)
    )


def comments_and_raw_strings(text: str) -> Iterator[Passage]:
    # If no string spans lines, the lines before the next `//` or `/*` need no reading.
    can_skip_lines = 'R"' not in text and not has_continued_line(text)
    position = 0
    while position < len(text):
        if can_skip_lines:
            sign = _COMMENT_START.search(text, position)
            if sign is None:
                return
            position = max(position, text.rfind("\n", position, sign.start()) + 1)
        match = _CODE_THEN_COMMENT.match(text, position)
        assert match, "the pattern matches any text"
        start, position = match.span("found")
        if start < position:
            is_closed = match["open_comment"] is None and match["open_string"] is None
            yield Passage(start, position, match["content"], is_closed)


def comment_spans(text: str) -> Iterator[Span]:
    """Yield each comment with its `//` or `/* */`. One that is never closed runs to the end."""
    for passage in comments_and_raw_strings(text):
        if passage.raw_content is None:
            yield Span(passage.start, passage.end)


def blank_comments(text: str) -> str:
    """Return the text with spaces in place of its comments. All offsets and lines stay the same."""
    pieces = []
    copied = 0
    for start, end in comment_spans(text):
        pieces += [text[copied:start], _blanks_for(text[start:end])]
        copied = end
    pieces.append(text[copied:])
    return "".join(pieces)


def _blanks_for(comment: str) -> str:
    if "\r" in comment:
        return "\r".join(map(_blanks_for, comment.split("\r")))
    return "\n".join([" " * len(line) for line in comment.split("\n")])


def mask(text: str) -> str:
    """Return a text of the same length in which only code is left.

    Each character of a comment becomes a space, and each character of a literal becomes `"`.
    That includes the line breaks inside them.
    """
    pieces = []
    copied = 0
    for passage in comments_and_raw_strings(text):
        start, filler = passage.start, " "
        if passage.raw_content is not None:
            start, filler = start - len("R"), '"'
        pieces += [_mask_literals(text[copied:start]), filler * (passage.end - start)]
        copied = passage.end
    pieces.append(_mask_literals(text[copied:]))
    return "".join(pieces)


def _mask_literals(code: str) -> str:
    return re.sub(f"{_STRING}|{CHARACTER}", lambda literal: '"' * len(literal[0]), code)
