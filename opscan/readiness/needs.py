"""The answer for one thing that AddConfigByArch needs of a build."""

from collections.abc import Iterable
from typing import NamedTuple

READY = "ready"
NOT_READY = "not-ready"
UNKNOWN = "unknown"


class Gap(NamedTuple):
    """A place where a build lacks something, or where opscan cannot tell whether it does."""

    file: str
    line: int
    message: str
    lines_to_add: tuple[str, ...] = ()
    subject: str = ""  # it stays the same when lines move, so baselines can use it
    is_certain: bool = True

    @property
    def text(self) -> str:
        """The message and the lines to add, as one line."""
        if not self.lines_to_add:
            return self.message
        quoted = " ".join(f"`{line}`" for line in self.lines_to_add)
        return f"{self.message}: {quoted}"


class Need(NamedTuple):
    name: str
    title: str
    state: str  # READY, NOT_READY or UNKNOWN
    summary: str
    gaps: tuple[Gap, ...] = ()

    @property
    def certain_gaps(self) -> list[Gap]:
        return [gap for gap in self.gaps if gap.is_certain]


class Question(NamedTuple):
    """A need before it is answered."""

    name: str
    title: str

    def ready(self, summary: str) -> Need:
        return Need(self.name, self.title, READY, summary)

    def unknown(self, summary: str) -> Need:
        return Need(self.name, self.title, UNKNOWN, summary)

    def with_gaps(self, gaps: Iterable[Gap], summary: str) -> Need:
        """One certain gap is enough to make the build not ready."""
        gaps = tuple(gaps)
        state = NOT_READY if any(gap.is_certain for gap in gaps) else UNKNOWN
        return Need(self.name, self.title, state, summary, gaps)
