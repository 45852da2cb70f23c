"""Findings on a terminal: in colour, each with its source line."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import TextIO

from rich.console import Console
from rich.text import Text

from opscan.checks.finding import ERROR, Finding
from opscan.report.findings import described
from opscan.report.plain import printable
from opscan.report.wrapping import width_of, wrapped
from opscan.tree import Tree, Unreadable

_LONGEST_EXCERPT = 1000


def show_findings(stream: TextIO, findings: Sequence[Finding], tree: Tree) -> None:
    @lru_cache(maxsize=1)
    def lines(file: str) -> list[str]:
        try:
            return tree.text(file).split("\n")
        except Unreadable:
            return []

    console = Console(file=stream)
    for finding in findings:
        colour = "red" if finding.severity == ERROR else "yellow"
        place = printable(f"{finding.file}:{finding.line}:")
        severity, rule = f"{finding.severity}:", f"[{finding.rule}]"
        words = f"{place} {severity} {printable(described(finding))} {rule}"
        heading = Text("\n".join(wrapped(words, console.width)))
        for word, style in ((place, "bold"), (severity, f"bold {colour}"), (rule, "dim")):
            start = heading.plain.rfind(word) if word is rule else heading.plain.find(word)
            heading.stylize(style, start, start + len(word))
        console.print(heading, soft_wrap=True)
        code = "".join(lines(finding.file)[finding.line - 1 : finding.line]).strip()
        if code.strip("{["):  # a finding on a whole JSON file has nothing to show
            margin = f"{finding.line:6} │ "
            excerpt = _shortened(code[:_LONGEST_EXCERPT], console.width - len(margin))
            console.print(Text.assemble((margin, "dim"), (excerpt, "cyan")), soft_wrap=True)
        console.print()


def _shortened(code: str, width: int) -> str:
    """As much as fits. It ends between two names or paths, never within one."""
    code = printable(code.replace("\t", " "))
    if width_of(code) <= width:
        return code
    kept = ""
    for piece in re.findall(r"[\w./-]+|.", code):
        if width_of(kept + piece) >= width:
            break
        kept += piece
    return kept + "…"
