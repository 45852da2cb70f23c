"""A rule, and what it finds."""

from typing import NamedTuple

ERROR, WARNING = "error", "warning"

Spot = tuple[str, int, str]  # the file, line and rule, by which a comment finds its finding


class Finding(NamedTuple):
    file: str
    line: int
    rule: str
    severity: str
    message: str
    subject: str  # what it is about, such as a SoC; with no line number, so that it outlasts edits around it
    operator: str | None

    @property
    def spot(self) -> Spot:
        return self.file, self.line, self.rule


class Extent(NamedTuple):
    """How much a run has checked."""

    operators: int
    sources: int  # by the rules of packs
    has_kernel_options: bool


class Rule(NamedTuple):
    """The texts are Markdown that also reads well as it is."""

    name: str
    severity: str
    summary: str
    why: str
    example: str
    remedy: str
    pack: str = ""

    def at(self, file: str, line: int, message: str, subject: str, operator: str | None = None) -> Finding:
        return Finding(file, line, self.name, self.severity, message, subject, operator)


def place(file: str, line: int, seen_from: str) -> str:
    """How a message about one file names another place."""
    return f"line {line}" if file == seen_from else f"{file}:{line}"
