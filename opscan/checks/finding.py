"""A rule, and what it finds."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

from opscan.editing.draft import Draft

ERROR = "error"
WARNING = "warning"


class Spot(NamedTuple):
    """What a comment needs in order to find the finding that it suppresses."""

    file: str
    line: int
    rule: str


class Fix(NamedTuple):
    """An edit as plain data, so that a finding can be compared, and come from another process."""

    is_safe: bool  # whether it only copies a fact from the definition
    function: Callable[..., None]  # takes a draft and the arguments, and may raise Unsafe
    arguments: tuple[Hashable, ...]

    @property
    def safety(self) -> str:
        return "safe" if self.is_safe else "unsafe"

    def apply(self, draft: Draft) -> None:
        self.function(draft, *self.arguments)


class Finding(NamedTuple):
    file: str
    line: int
    rule: str
    severity: str
    message: str
    subject: str  # what it is about, such as a SoC; it never holds a line number
    operator: str | None  # its path
    # The faults that one finding sums up, such as the combinations that lack a binary. They tell
    # whether an old finding got worse. Baselines store them, so they never hold a line number.
    faults: tuple[str, ...] = ()
    fix: Fix | None = None

    @property
    def spot(self) -> Spot:
        return Spot(self.file, self.line, self.rule)

    def as_warning(self) -> "Finding":
        return self._replace(severity=WARNING)

    def with_safe_fix(self, function: Callable[..., None], *arguments: Hashable) -> "Finding":
        return self._replace(fix=Fix(True, function, arguments))

    def with_unsafe_fix(self, function: Callable[..., None], *arguments: Hashable) -> "Finding":
        """For an edit that a person might decide against."""
        return self._replace(fix=Fix(False, function, arguments))

    def summing_up(self, faults: Iterable[str]) -> "Finding":
        return self._replace(faults=tuple(sorted(faults)))

    def worsening(self, severity: str, faults: Iterable[str]) -> str | None:
        """How it is worse than it was with that severity and those faults. None if it is not."""
        if (severity, self.severity) == (WARNING, ERROR):
            return "it was only a warning before"
        added = list((Counter(self.faults) - Counter(faults)).elements())
        if len(added) > 1:
            return f"it has {len(added)} new faults, such as {added[0]}"
        return f"it has a new fault: {added[0]}" if added else None

    def got_worse(self, how: str) -> "Finding":
        return self._replace(message=f"{self.message}; this old finding got worse, as {how}")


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
