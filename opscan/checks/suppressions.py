"""Comments that accept a finding: `opscan: ignore=RULE[,RULE...]`, beside the line or above it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from opscan.checks.finding import WARNING, Rule, Spot
from opscan.cpp.text.lexer import CODE_THEN_COMMENT

RULE = Rule(
    "unused-suppression",
    WARNING,
    "An `opscan: ignore=` comment suppresses nothing.",
    why="""The fault was mended, or the comment is misplaced or misspelt. Left there, it would hide a new fault on that
    line. It is reported only by a run that applied its rule to its file.""",
    example='this->AICore().AddConfig("ascend950");  // opscan: ignore=unknown-soc',
    remedy="Remove the comment, or put it on or just above the line that the finding names.",
)

MARK = "opscan:"
_REQUEST = re.compile(r"opscan:\s*ignore\b(?:\s*=[ \t]*([\w-]+(?:[ \t]*,[ \t]*[\w-]+)*))?")
# In each, group 2 is a comment.
_CMAKE_COMMENT = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|(\\.)|(#\[(=*)\[.*?\]\3\]|#[^\n]*)', re.DOTALL)
_MARKDOWN_COMMENT = re.compile(r"(`[^`\n]*`)|(<!--.*?(?:-->|\Z))", re.DOTALL)


class Suppression(NamedTuple):
    file: str
    line: int  # of the comment
    target: int  # the line that it speaks of
    rule: str  # empty if it names none

    @property
    def spot(self) -> Spot:
        return self.file, self.target, self.rule


def find(file: str, text: str) -> list[Suppression]:
    """A comment beside code speaks of that line; one that stands alone, of the next line of code."""
    if MARK not in text or file.endswith(".json"):
        return []
    code, requests = [], []
    done, line = 0, 1
    for start, end in _comments(file, text):
        comment = text[start:end]
        line += text.count("\n", done, start)
        for each in _REQUEST.finditer(comment):
            requests.append((line + comment.count("\n", 0, each.start()), re.findall(r"[\w-]+", each[1] or "")))
        code += [text[done:start], "\n" * comment.count("\n")]
        done, line = end, line + comment.count("\n")
    lines = "".join([*code, text[done:]]).split("\n")

    def next_code(start: int) -> int:
        return next((row for row in range(start, len(lines) + 1) if lines[row - 1].strip()), start)

    return [Suppression(file, at, next_code(at), rule) for at, rules in requests for rule in rules or [""]]


def _comments(file: str, text: str) -> Iterator[tuple[int, int]]:
    is_cmake = file.endswith(("CMakeLists.txt", ".cmake"))
    pattern = _CMAKE_COMMENT if is_cmake else _MARKDOWN_COMMENT if file.endswith(".md") else CODE_THEN_COMMENT
    return (each.span(2) for each in pattern.finditer(text) if each[2] and not each[2].startswith('"'))
