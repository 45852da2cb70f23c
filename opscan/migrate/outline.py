"""A C++ file as written: its comments, directives and statements, each with its exact place.

The scanner reads preprocessed code, in which only line numbers survive. An edit needs offsets.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from opscan.cpp.text.lexer import CHARACTER

LINE_BREAK = re.compile(r"\r\n?|\n")
_REST_OF_LINE = r"(?:[^\r\n\\]+|\\[ \t]*(?:\r\n?|\n)|\\)*"
_NOT_CODE = re.compile(
    rf"(?P<comment>//{_REST_OF_LINE}|/\*.*?\*/)"
    r'|R"(?P<tag>[^\s()\\"]{0,16})\(.*?\)(?P=tag)"'
    rf'|"(?:[^"\\\r\n]|\\\r\n|\\.)*"|{CHARACTER}',
    re.DOTALL,
)
_DIRECTIVE = re.compile(rf"(?<![^\r\n])[ \t\f\v]*#[ \t]*(\w*){_REST_OF_LINE}")
_MARK = re.compile(r"[(){};]")
_VISIBLE = re.compile(r"\S")


class Span(NamedTuple):
    start: int
    end: int


class Directive(NamedTuple):
    name: str
    start: int  # of its `#`
    end: int  # before its line break
    region: tuple[int, ...]  # the branches of #if that are open after it, each known by where it starts


class Statement(NamedTuple):
    """Code up to a `;` or a block's `}`. With `if (x) f();` that is the whole, never `f();` alone."""

    start: int
    end: int
    block: int  # where the brace stands that opens its block, or -1


class Outline:
    def __init__(self, text: str) -> None:
        self.text = text
        self.comments: list[Span] = []
        self.directives: list[Directive] = []
        masked = _NOT_CODE.sub(self._mask, text.replace("\ufeff", " "))
        # As long as the text, with spaces for comments and directives, and nothing but `"` in literals.
        self.code = _DIRECTIVE.sub(self._take_directive, masked)
        self.statements = sorted(self._statements())
        self._line_starts = [0, *(each.end() for each in LINE_BREAK.finditer(text))]

    def _mask(self, match: re.Match[str]) -> str:
        if match["comment"]:
            self.comments.append(Span(*match.span()))
        return (" " if match["comment"] else '"') * len(match[0])

    def _take_directive(self, match: re.Match[str]) -> str:
        name, region = match[1], self.region(match.start())
        if name.startswith(("el", "endif")):
            region = region[:-1]
        if name.startswith(("if", "el")):
            region = (*region, match.start())
        self.directives.append(Directive(name, match.start() + match[0].index("#"), match.end(), region))
        return " " * len(match[0])

    def _statements(self) -> Iterator[Statement]:
        opened: list[tuple[str, int, int]] = []  # each bracket, with the statement and the block that it interrupts
        start, block = 0, -1
        for mark in _MARK.finditer(self.code):
            symbol = mark[0]
            if symbol in "({":
                opened.append((symbol, start, block))
                if symbol == "{":
                    start, block = mark.end(), mark.start()
                continue
            if symbol != ";" and opened:
                _, start, block = opened.pop()
            if symbol != ")" and not (opened and opened[-1][0] == "("):
                yield Statement(self.next_code(start), mark.end(), block)
                start = mark.end()

    def next_code(self, position: int) -> int:
        visible = _VISIBLE.search(self.code, position)
        return visible.start() if visible else len(self.code)

    def line(self, position: int) -> int:
        return bisect_right(self._line_starts, position)

    def line_start(self, position: int) -> int:
        return self._line_starts[self.line(position) - 1]

    def line_break(self, position: int) -> str:
        """The one that ends this line, or else the file's first."""
        found = LINE_BREAK.search(self.text, position) or LINE_BREAK.search(self.text)
        return found[0] if found else "\n"

    def region(self, position: int) -> tuple[int, ...]:
        before = bisect_right(self.directives, position, key=lambda each: each.start)
        return self.directives[before - 1].region if before else ()

    def directives_in(self, start: int, end: int) -> list[Directive]:
        return [each for each in self.directives if start <= each.start < end]

    def comments_in(self, start: int, end: int) -> list[str]:
        return [self.text[each.start : each.end] for each in self.comments if start <= each.start < end]

    def compact(self, start: int, end: int) -> str:
        """Code without any white space, for comparing."""
        return "".join(self.code[start:end].split())
