"""Bounds on the work that one file may cause.

Counts decide, so that every machine gives the same answer. docs/reference/scanner.md compares
them with what real code needs.
"""

import time

FILE_BYTES = 2 * 1024 * 1024
DIRECTIVES = 50_000
INCLUDE_DEPTH = 64
PREPROCESSED_BYTES = 8 * 1024 * 1024
MACRO_TOKENS = 300_000
NESTING = 200
EVALUATION_STEPS = 100_000
CMAKE_STEPS = 300_000  # for each directory
BUILD_VARIANTS = 256
LIST_STEPS = 1_000_000
SETTING_CHARACTERS = 20_000  # of one string in opscan.toml or in a pack
SETTING_ITEMS = 10_000  # of one list or table there
SHELL_PIPES = 4_000
SHELL_STEPS = 250_000
SYNTAX_STEPS = 4_000_000  # of parsing, indexing and searching; each is about a microsecond
SCAN_SECONDS = 60  # a backstop for work that no count foresees, far above what the counts allow

_STEPS_PER_LOOK = 16  # at the clock, which takes longer than a small step


class LimitExceeded(Exception):
    """Reading a file has passed one of the bounds above."""

    def __init__(self, what: str, limit: float, unit: str = "") -> None:
        super().__init__(f"past the limit on {what} ({limit:,}{' ' + unit if unit else ''})")


class TooDeep(LimitExceeded):
    def __init__(self) -> None:
        super().__init__("nesting", NESTING, "levels")


class Clock:
    """Raises once this thread has used up its processor time.

    A busy machine does not make that sooner.
    """

    def __init__(self) -> None:
        self._end = time.thread_time() + SCAN_SECONDS
        self._not_before = time.monotonic() + SCAN_SECONDS  # this clock is much the cheaper to read

    def check(self) -> None:
        if time.monotonic() > self._not_before:
            if (left := self._end - time.thread_time()) <= 0:
                raise LimitExceeded("processor time", SCAN_SECONDS, "seconds")
            self._not_before = time.monotonic() + left


class Budget:
    """A count of work that raises when it is used up, or when its clock has run out."""

    __slots__ = ("clock", "limit", "spent", "unit", "what")

    def __init__(self, what: str, limit: int, unit: str = "", clock: Clock | None = None) -> None:
        self.what = what
        self.limit = limit
        self.unit = unit
        self.clock = clock
        self.spent = 0

    def spend(self, amount: int = 1) -> None:
        self.spent += amount
        if self.spent > self.limit:
            raise LimitExceeded(self.what, self.limit, self.unit)
        if self.clock and self.spent % _STEPS_PER_LOOK < amount:
            self.clock.check()


def syntax_budget(clock: Clock) -> Budget:
    return Budget("parsing and searching code", SYNTAX_STEPS, "steps", clock)
