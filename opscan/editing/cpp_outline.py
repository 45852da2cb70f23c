"""A C++ file as it is written: its comments, directives and statements, each with its offsets.

The scanner reads preprocessed code, in which only line numbers survive. An edit needs offsets.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from opscan.cpp.text.brackets import closing_bracket, marks
from opscan.cpp.text.comments import comment_spans, mask
from opscan.editing.edits import LINE_BREAK

FILE_SCOPE = -1  # stands for the block of a statement that is in no braces

_DIRECTIVE = re.compile(
    r"""
    (?<![^\r\n]) [ \t\f\v]*                 # the start of a line
    (?P<sign>\#) [ \t]* (?P<name>\w*)
    (?:
        [^\r\n\\]+
      | \\ [ \t]* (?:\r\n?|\n)              # a backslash continues the line
      | \\
    )*
    """,
    re.VERBOSE,
)
_VISIBLE = re.compile(r"\S")

# The branches of `#if` that are open at some place. Each is known by the offset where it starts.
Branches = tuple[int, ...]


class Directive(NamedTuple):
    name: str
    start: int  # of its `#`
    end: int  # before its line break
    branches: Branches  # those that are open after it


class Statement(NamedTuple):
    """Code up to a `;`, or up to the `}` of a block. `if (x) f();` is one statement."""

    start: int
    end: int
    block: int  # the offset of the brace that opens its block, or FILE_SCOPE


class Outline:
    def __init__(self, text: str) -> None:
        self.text = text
        self.directives: list[Directive] = []
        self._comments = list(comment_spans(text))
        self._line_starts = [0, *(line_break.end() for line_break in LINE_BREAK.finditer(text))]
        # `code` is as long as the text.
        # Comments and directives are spaces, and literals are all `"`.
        self.code = _DIRECTIVE.sub(self._take_directive, mask(text.replace("\ufeff", " ")))
        # The bracket matcher would read a run of `"` as the start of a string.
        self._without_literals = self.code.replace('"', " ")
        self.statements = sorted(self._find_statements())

    def _take_directive(self, match: re.Match[str]) -> str:
        name = match["name"]
        branches = self.branches_at(match.start())
        if name.startswith(("el", "endif")):
            branches = branches[:-1]
        if name.startswith(("if", "el")):
            branches = (*branches, match.start())
        self.directives.append(Directive(name, match.start("sign"), match.end(), branches))
        return " " * len(match[0])

    def _find_statements(self) -> Iterator[Statement]:
        start = 0
        block = FILE_SCOPE
        is_in_parentheses = False
        interrupted: list[tuple[int, int, bool]] = []  # those three, at each bracket that is open
        for mark in marks(self._without_literals):
            if mark.symbol in "({":
                interrupted.append((start, block, is_in_parentheses))
                is_in_parentheses = mark.symbol == "("
                if mark.symbol == "{":
                    start = mark.end
                    block = mark.position
                continue
            if mark.opening:
                start, block, is_in_parentheses = interrupted.pop()
            if mark.symbol != ")" and not is_in_parentheses:
                yield Statement(self.next_code(start), mark.end, block)
                start = mark.end

    def closing_bracket(self, opening: int, end: int) -> int | None:
        return closing_bracket(self._without_literals, opening, end)

    def is_at_file_scope(self, position: int) -> bool:
        """Whether no brace is open at the position."""
        return self.code.count("{", 0, position) == self.code.count("}", 0, position)

    def next_code(self, position: int) -> int:
        """Return the offset of the first code at or after the position."""
        visible = _VISIBLE.search(self.code, position)
        if visible is None:
            return len(self.code)
        return visible.start()

    def line(self, position: int) -> int:
        return bisect_right(self._line_starts, position)

    def line_start(self, position: int) -> int:
        return self._line_starts[self.line(position) - 1]

    def line_break(self, position: int) -> str:
        """Return the line break that ends this line, or else the first one of the file."""
        found = LINE_BREAK.search(self.text, position) or LINE_BREAK.search(self.text)
        if found is None:
            return "\n"
        return found[0]

    def branches_at(self, position: int) -> Branches:
        count_before = bisect_right(
            self.directives,
            position,
            key=lambda directive: directive.start,
        )
        if count_before == 0:
            return ()
        return self.directives[count_before - 1].branches

    def directives_in(self, start: int, end: int) -> list[Directive]:
        return [directive for directive in self.directives if start <= directive.start < end]

    def comments_in(self, start: int, end: int) -> list[str]:
        spans = [span for span in self._comments if start <= span.start < end]
        return [self.text[span.start : span.end] for span in spans]

    def compact(self, start: int, end: int) -> str:
        """Return the code without white space, so that it can be compared."""
        return "".join(self.code[start:end].split())
