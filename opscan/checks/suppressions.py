"""Comments that accept a finding: `opscan: ignore=RULE[,RULE...]`, beside the line or above it."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple

from opscan import cmake
from opscan.checks.finding import WARNING, Rule, Spot
from opscan.cpp.text.comments import comment_spans
from opscan.tree import Tree, Unreadable, source_text

RULE = Rule(
    "unused-suppression",
    WARNING,
    "An `opscan: ignore=` comment suppresses nothing.",
    why="""The fault was fixed, or the comment is misplaced or misspelt. If the comment stays, it
    hides a new fault on that line. A run reports a comment only if it applied the comment's rule to
    its file.""",
    example='this->AICore().AddConfig("ascend950");  // opscan: ignore=unknown-soc',
    remedy="Remove the comment, or put it on or just above the line that the finding names.",
)

MARK = "opscan:"

_REQUEST = re.compile(
    r"""
    opscan: \s* ignore \b
    (?: \s* = [ \t]*
        (?P<rules> [\w-]+ (?: [ \t]* , [ \t]* [\w-]+ )* )
    )?
    """,
    re.VERBOSE,
)
_MARKDOWN_COMMENT = re.compile(
    r"""
    `[^`\n]*`                               # code, which may show a comment
    | (?P<comment> <!-- .*? (?: --> | \Z ) )
    """,
    re.VERBOSE | re.DOTALL,
)
_SCRIPT_COMMENT = re.compile(r"(?<!\S)#.*")
_SCRIPT_SUFFIXES = (".sh", ".bash", ".py", ".toml", ".yaml", ".yml")


class Suppression(NamedTuple):
    file: str
    line: int  # of the comment
    target: int  # the line that it is about
    rule: str  # empty if it names none

    @property
    def spot(self) -> Spot:
        return Spot(self.file, self.target, self.rule)


def read(tree: Tree, file: str) -> list[Suppression]:
    """The suppressions of a file. One that is missing or unreadable has none."""
    if file.endswith(".json"):
        return []
    try:
        content = tree.read(file)
        return find(file, source_text(content)) if MARK.encode() in content else []
    except Unreadable:
        return []


def find(file: str, text: str) -> list[Suppression]:
    """The suppressions in a text.

    A comment beside code is about that line. One that stands alone is about the next line of code.
    """
    if MARK not in text:
        return []
    requests: list[tuple[int, str]] = []
    code = []
    copied = 0
    line = 1
    for start, end in _comment_spans(file, text):
        comment = text[start:end]
        line += text.count("\n", copied, start)
        for request in _REQUEST.finditer(comment):
            request_line = line + comment.count("\n", 0, request.start())
            for rule in (request["rules"] or "").split(","):
                requests.append((request_line, rule.strip()))
        code += [text[copied:start], "\n" * comment.count("\n")]
        line += comment.count("\n")
        copied = end
    code.append(text[copied:])

    lines = "".join(code).split("\n")
    code_lines = [number for number, content in enumerate(lines, 1) if content.strip()]
    return [Suppression(file, line, _first_from(line, code_lines), rule) for line, rule in requests]


def _first_from(line: int, code_lines: list[int]) -> int:
    index = bisect_left(code_lines, line)
    if index == len(code_lines):
        return line
    return code_lines[index]


def _comment_spans(file: str, text: str) -> Iterable[tuple[int, int]]:
    if cmake.is_cmake_file(file):
        return [(comment.start, comment.end) for comment in cmake.comments(text)]
    if file.endswith(".md"):
        return [match.span() for match in _MARKDOWN_COMMENT.finditer(text) if match["comment"]]
    if file.endswith(_SCRIPT_SUFFIXES) or text.startswith("#!"):
        return [match.span() for match in _SCRIPT_COMMENT.finditer(text)]
    return comment_spans(text)
