"""Splits a C++ file into code and directives. Comments are dropped, and line numbers are kept."""

import re
from typing import NamedTuple

from opscan import limits
from opscan.cpp.text.comments import comment_spans, comments_and_raw_strings, has_continued_line

_CONTINUATION = r"\\[ \t]*\n"
_CONTINUED_LINES = r"(?m)^(?:.*\\[ \t]*\n)+.*"
_DIRECTIVE = re.compile(r"#\s*(\w*)(.*)", re.DOTALL)
_HINT = r"opscan:\s*socs\s*=[ \t]*((?:[\w-]+(?:[ \t]*,[ \t]*[\w-]+)*)?)"
# This stands for a line break in a comment or a raw string, which does not end a directive.
_SOFT_BREAK = "\r"


class BrokenSource(Exception):
    """Text that no compiler would accept, in a way that puts the whole file in doubt."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


class Part(NamedTuple):
    """A directive with its argument, or whole lines of code."""

    line: int
    directive: str | None
    text: str


class Source(NamedTuple):
    parts: tuple[Part, ...]
    # The names in each `opscan: socs=` comment, by the line that the comment is about.
    hints: dict[int, tuple[str, ...]]


def lex(text: str) -> Source:
    """Split a text whose lines all end in `\\n`."""
    if has_continued_line(text):
        text = re.sub(_CONTINUED_LINES, _join_lines, text)
    code = _without_comments(text)
    _refuse_merge_conflict(code)
    return Source(_split(code + "\n"), _hints(text, code))


def _join_lines(continued: re.Match[str]) -> str:
    """Move the line breaks to the end, so that the lines below keep their numbers."""
    joined, count = re.subn(_CONTINUATION, "", continued[0])
    return joined + "\n" * count


def _without_comments(text: str) -> str:
    """Drop the comments, and rewrite each raw string as an ordinary one."""
    pieces = []
    copied = 0
    for start, end, raw_content, is_closed in comments_and_raw_strings(text):
        if not is_closed:
            kind = "comment" if raw_content is None else "string"
            line = text.count("\n", 0, start) + 1
            raise BrokenSource(line, f"this {kind} never ends; is the file cut off?")
        if text.startswith("//", start):
            pieces.append(text[copied:start])
        else:
            breaks = _SOFT_BREAK * text.count("\n", start, end)
            if raw_content is None:
                pieces += [text[copied:start], " ", breaks]
            else:
                pieces += [text[copied : start - len("R")], _quoted(raw_content), breaks]
        copied = end
    pieces.append(text[copied:])
    return "".join(pieces)


def _quoted(content: str) -> str:
    escaped = content.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return f'"{escaped}"'


def _refuse_merge_conflict(code: str) -> None:
    if "<<<<<<<" in code and (marker := re.search(r"^<{7}(?: |$)", code, re.MULTILINE)):
        line = _count_lines(code[: marker.start()]) + 1
        raise BrokenSource(line, "holds merge-conflict markers")


def _count_lines(code: str) -> int:
    return code.count("\n") + code.count(_SOFT_BREAK)


def _split(code: str) -> tuple[Part, ...]:
    parts = []
    line = 1
    directive_count = 0
    code_start = 0  # of the code that is not in `parts` yet
    line_end = 0
    while (sign := code.find("#", line_end)) >= 0:
        line_start = code.rfind("\n", 0, sign) + 1
        line_end = code.index("\n", sign) + 1
        if code[line_start:sign].strip():
            continue
        directive_count += 1
        if directive_count > limits.DIRECTIVES:
            error = limits.LimitExceeded("directives in a file", limits.DIRECTIVES)
            raise BrokenSource(line, str(error))

        code_before = code[code_start:line_start]
        if code_before.strip():
            parts.append(Part(line, None, code_before.replace(_SOFT_BREAK, "\n")))
        line += _count_lines(code[code_start:sign])

        directive = _DIRECTIVE.match(code, sign, line_end)
        assert directive, "the pattern matches any text that starts with #"
        parts.append(Part(line, directive[1], directive[2].rstrip().replace(_SOFT_BREAK, " ")))
        line += _count_lines(code[sign:line_end])
        code_start = line_end
    parts.append(Part(line, None, code[code_start:].replace(_SOFT_BREAK, "\n")))
    return tuple(parts)


def _hints(text: str, code: str) -> dict[int, tuple[str, ...]]:
    """A comment beside code is about that line. One on its own is about the next line of code."""
    if "opscan:" not in text:
        return {}
    code_lines = code.replace(_SOFT_BREAK, "\n").split("\n")
    hints = {}
    comment_row = counted = code_row = 0
    for start, end in comment_spans(text):
        hint = re.search(_HINT, text[start:end])
        if hint is None:
            continue
        comment_row += text.count("\n", counted, start)
        counted = start
        code_row = max(code_row, comment_row)
        while code_row < len(code_lines) and not code_lines[code_row].strip():
            code_row += 1
        hints[code_row + 1] = tuple(re.findall(r"[\w-]+", hint[1]))
    return hints
