"""Splits a C++ file into code and directives, without comments and with every line's number kept."""

import re
from typing import NamedTuple

from opscan import limits

STRING = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"?'  # one that never ends takes the rest of its line, as in a compiler
CHARACTER = r"'(?:[^'\\\n]|\\.[^'\n]{0,8})'"
LITERAL = f"{STRING}|{CHARACTER}"
_RAW_START = r'(?<=R)"[^\s()\\"]{0,16}\('

# One match for each comment, taking the code before it in a single stride: a callback for each string
# would cost more than the rest of the scan.
CODE_THEN_COMMENT = re.compile(
    rf"""((?:[^"'/]+|(?!{_RAW_START}){STRING}|{CHARACTER}|'|/(?![/*]))*)"""
    r"""(//[^\n]*|/\*[^*]*(?:\*+[^*/][^*]*)*(?:\*+/|\**\Z)|"([^\s()\\"]{0,16})\(((?s:.*?))(?:\)\3"|\Z)|\Z)"""
)
_COMMENT_SIGN = re.compile(r"/[/*]")
_SPLICE = re.compile(r"\\[ \t]*\n")
_SPLICED_LINES = re.compile(r"^(?:.*\\[ \t]*\n)+.*", re.MULTILINE)
_DIRECTIVE = re.compile(r"#\s*(\w*)(.*)", re.DOTALL)
_HINT = re.compile(r"opscan:\s*socs\s*=[ \t]*((?:[\w-]+(?:[ \t]*,[ \t]*[\w-]+)*)?)")
_WORD = re.compile(rf"{LITERAL}|([A-Za-z_]\w*)|\d\w*")
# A line break that does not end a directive: one inside a comment or a raw string.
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
    hints: dict[int, tuple[str, ...]]  # the names in `opscan: socs=` comments, by the line that they speak of


def words(code: str) -> set[str]:
    """The identifiers and keywords in comment-free code."""
    return set(_WORD.findall(code)) - {""}


def lex(text: str) -> Source:
    if "\\" in text and _SPLICE.search(text):
        text = _SPLICED_LINES.sub(_join_lines, text)
    code = _without_comments(text)
    if "<<<<<<<" in code and (marker := re.search(r"^<{7}(?: |$)", code, re.MULTILINE)):
        raise BrokenSource(_count_lines(code[: marker.start()]) + 1, "holds merge-conflict markers")
    return Source(_split(code + "\n"), _hints(text, code) if "opscan:" in text else {})


def _join_lines(spliced: re.Match[str]) -> str:
    joined, count = _SPLICE.subn("", spliced[0])
    return joined + "\n" * count


def _without_comments(text: str) -> str:
    if 'R"' in text:
        return CODE_THEN_COMMENT.sub(_without_comment, text)
    # Only a raw string spans lines, so the lines before one that may start a comment need no reading.
    pieces, done = [], 0
    while sign := _COMMENT_SIGN.search(text, done):
        start = max(text.rfind("\n", done, sign.start()) + 1, done)
        match = CODE_THEN_COMMENT.match(text, start)
        assert match
        pieces += [text[done:start], _without_comment(match)]
        done = match.end()
    return "".join([*pieces, text[done:]])


def _without_comment(match: re.Match[str]) -> str:
    code, comment, delimiter, raw = match.groups()
    if not comment or comment.startswith("//"):
        return code
    closed = comment.endswith("*/") and len(comment) > 3 if raw is None else comment.endswith(f'){delimiter}"')
    if not closed:
        line = match.string.count("\n", 0, match.start(2)) + 1
        raise BrokenSource(line, f"this {'comment' if raw is None else 'string'} never ends; is the file cut off?")
    breaks = _SOFT_BREAK * comment.count("\n")
    if raw is None:
        return f"{code} {breaks}"
    escaped = raw.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return f'{code[:-1]}"{escaped}"{breaks}'


def _count_lines(code: str) -> int:
    return code.count("\n") + code.count(_SOFT_BREAK)


def _split(code: str) -> tuple[Part, ...]:
    parts = []
    line, done, end, count = 1, 0, 0, 0
    while (mark := code.find("#", end)) >= 0:
        start, end = code.rfind("\n", 0, mark) + 1, code.index("\n", mark) + 1
        if code[start:mark].strip():
            continue
        if (count := count + 1) > limits.DIRECTIVES:
            raise BrokenSource(line, str(limits.LimitExceeded("directives in a file", limits.DIRECTIVES)))
        if (before := code[done:start]).strip():
            parts.append(Part(line, None, before.replace(_SOFT_BREAK, "\n")))
        line += _count_lines(code[done:mark])
        directive = _DIRECTIVE.match(code, mark, end)
        assert directive
        parts.append(Part(line, directive[1], directive[2].rstrip().replace(_SOFT_BREAK, " ")))
        line += _count_lines(code[mark:end])
        done = end
    parts.append(Part(line, None, code[done:].replace(_SOFT_BREAK, "\n")))
    return tuple(parts)


def _hints(text: str, code: str) -> dict[int, tuple[str, ...]]:
    """A comment beside code speaks of that line; one that stands alone, of the next line of code."""
    lines = code.replace(_SOFT_BREAK, "\n").split("\n")
    hints = {}
    row = counted = target = 0
    for match in CODE_THEN_COMMENT.finditer(text):
        if match[4] is None and (hint := _HINT.search(match[2])):
            row += text.count("\n", counted, match.start(2))
            counted = match.start(2)
            target = next((each for each in range(max(row, target), len(lines)) if lines[each].strip()), len(lines))
            hints[target + 1] = tuple(re.findall(r"[\w-]+", hint[1]))
    return hints
