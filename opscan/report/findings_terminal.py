"""Findings on a terminal: in colour, each with its source line."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TextIO

from rich.console import Console
from rich.text import Text

from opscan.checks.finding import ERROR, Finding
from opscan.report.findings import described
from opscan.report.plain import printable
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
        heading = Text.assemble(
            (printable(f"{finding.file}:{finding.line}: "), "bold"),
            (f"{finding.severity}: ", f"bold {colour}"),
            printable(described(finding)),
            (f" [{finding.rule}]", "dim"),
        )
        console.print(heading, soft_wrap=True)
        code = "".join(lines(finding.file)[finding.line - 1 : finding.line]).strip()[
            :_LONGEST_EXCERPT
        ]
        if code.strip("{["):  # a finding on a whole JSON file has nothing to show
            excerpt = Text.assemble((f"{finding.line:6} │ ", "dim"), (printable(code), "cyan"))
            console.print(excerpt, no_wrap=True, overflow="ellipsis")
        console.print()
