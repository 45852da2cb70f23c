"""A rule, and what it finds."""

from typing import NamedTuple

ERROR = "error"
WARNING = "warning"


class Spot(NamedTuple):
    """What a comment needs in order to find the finding that it suppresses."""

    file: str
    line: int
    rule: str


class Finding(NamedTuple):
    file: str
    line: int
    rule: str
    severity: str
    message: str
    subject: str  # what it is about, such as a SoC; it never holds a line number
    operator: str | None  # its path

    @property
    def spot(self) -> Spot:
        return Spot(self.file, self.line, self.rule)

    def as_warning(self) -> "Finding":
        return self._replace(severity=WARNING)


class Extent(NamedTuple):
    """How much a run has checked."""

    operators: int = 0
    sources: int = 0  # the files that the rules of packs have searched
    files: tuple[str, ...] = ()  # the names of the files that serve all operators


class Rule(NamedTuple):
    """A rule's description. The texts are Markdown that also reads well in a terminal."""

    name: str
    severity: str
    summary: str
    why: str
    example: str
    remedy: str
    pack: str = ""

    def at(
        self, file: str, line: int, message: str, subject: str, operator: str | None = None
    ) -> Finding:
        return Finding(file, line, self.name, self.severity, message, subject, operator)


def place(file: str, line: int, seen_from: str) -> str:
    """How a message about the file `seen_from` names another place."""
    if file == seen_from:
        return f"line {line}"
    return f"{file}:{line}"
