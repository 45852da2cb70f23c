"""Splits the text of a CMake file into tokens. It takes linear time and accepts any text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from opscan.tree.suffixes import CMAKE_FILE

# The last group that takes part in a match names the kind of token. Something that is never closed
# runs to the end of the text, so that the search for its end is made only once.
_TOKEN = re.compile(
    r"""
    \s* (?:
        (?P<comment>
            \#\[ (?P<comment_level>=*) \[ .*? \] (?P=comment_level) \]     # a bracket comment
          | \# (?!\[=*\[) [^\n]*                                           # a line comment
        )
      | (?P<unclosed_comment> \# .* )
      | (?P<paren> [()] )
      | " (?P<quoted> [^"\\]* (?: \\. [^"\\]* )* ) "
      | \[ (?P<level>=*) \[ (?:\r?\n)? (?P<bracket> .*? ) \] (?P=level) \]
      | (?P<unclosed> (?: " | \[=*\[ ) .* )
      | (?P<unquoted> (?:
            [^\s()\#"\\$]+
          | \$ (?: \( \w* \) )?                                            # make's $(NAME)
          | \\ [^\n]
          | " [^"\n()\#]* "                                                # as in -DNAME="a b"
        )+ )
      | (?P<stray> \\ )
      | \Z
    )
    """,
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_COMMENT_KINDS = ("comment", "unclosed_comment")


class Token(NamedTuple):
    text: str  # without its quotes or brackets
    kind: str  # the name of a group in the pattern above
    line: int
    start: int  # of the text, in the file


class Comment(NamedTuple):
    text: str  # with its `#`
    line: int
    start: int
    end: int


def is_cmake_file(path: str) -> bool:
    return path.endswith((CMAKE_FILE, ".cmake"))


def tokens(text: str, position: int = 0, line: int = 1) -> Iterator[Token]:
    """Without the comments, except one that is never closed. `line` is that of `position`."""
    counted = position
    for match in _TOKEN.finditer(text, position):
        kind = match.lastgroup
        if kind is None:
            return
        if kind == "comment":
            continue
        start = match.start(kind)
        line += text.count("\n", counted, start)
        counted = start
        yield Token(match[kind], kind, line, start)


def comments(text: str) -> list[Comment]:
    """The comments of any text, also of one with syntax errors."""
    found = []
    line = 1
    counted = 0
    # Most tokens are no comments, and making a Token of each would take most of the time.
    for match in _TOKEN.finditer(text):
        if match.lastgroup in _COMMENT_KINDS:
            start, end = match.span(match.lastgroup or "")
            line += text.count("\n", counted, start)
            counted = start
            found.append(Comment(text[start:end], line, start, end))
    return found


def without_comments(text: str) -> str:
    """The text with blanks in place of its comments.

    Everything else keeps its line and its offset.
    """
    pieces = []
    copied = 0
    for comment in comments(text):
        blanks = "\n".join(" " * len(line) for line in comment.text.split("\n"))
        pieces += [text[copied : comment.start], blanks]
        copied = comment.end
    return "".join([*pieces, text[copied:]])
