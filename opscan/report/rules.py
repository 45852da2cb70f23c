"""The output of `opscan rules`. docs/reference/rules.md holds the same explanations."""

import re
from collections.abc import Iterable

from opscan.checks.finding import Rule
from opscan.report import plain

HEADER = ("rule", "severity", "pack", "finds")
_WIDTH = 100
_CODE = re.compile(r"`[^`]*`")
_UNBREAKABLE = "\N{NO-BREAK SPACE}"


def rows(rules: Iterable[Rule]) -> list[tuple[str, ...]]:
    return [(rule.name, rule.severity, rule.pack or "-", rule.summary) for rule in rules]


def explanation(rule: Rule) -> str:
    """Markdown that reads as well in a terminal."""
    import textwrap

    def paragraph(text: str) -> str:
        whole_code = _CODE.sub(
            lambda code: code[0].replace(" ", _UNBREAKABLE), " ".join(text.split())
        )
        filled = textwrap.fill(whole_code, _WIDTH, break_long_words=False, break_on_hyphens=False)
        return filled.replace(_UNBREAKABLE, " ")

    origin = f", in the pack `{rule.pack}`" if rule.pack else ""
    parts = [f"## {rule.name}", paragraph(f"{rule.severity.title()}{origin}. {rule.summary}")]
    if rule.why:
        parts.append(paragraph(f"Why it matters: {rule.why}"))
    if rule.example:
        parts += ["Example:", textwrap.indent(rule.example, "    ")]
    parts.append(paragraph(f"Remedy: {rule.remedy}"))
    return "".join(plain.printable(line) + "\n" for line in "\n\n".join(parts).split("\n"))
