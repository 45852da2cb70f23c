"""Bounds on the work that one file may cause. docs/scanner.md compares them with what real code needs."""

FILE_BYTES = 2 * 1024 * 1024
INCLUDE_DEPTH = 64
PREPROCESSED_BYTES = 8 * 1024 * 1024
MACRO_TOKENS = 300_000
NESTING = 200
EVALUATION_STEPS = 200_000
BUILD_VARIANTS = 256
PARSE_SECONDS = 1.0


class LimitExceeded(Exception):
    """Reading a file has passed one of the bounds above."""

    def __init__(self, what: str, limit: float, unit: str = "") -> None:
        super().__init__(f"past the limit on {what} ({limit:,}{' ' + unit if unit else ''})")


class Budget:
    """A count of work that raises when it is used up."""

    __slots__ = ("limit", "spent", "unit", "what")

    def __init__(self, what: str, limit: int, unit: str = "") -> None:
        self.what, self.limit, self.unit = what, limit, unit
        self.spent = 0

    def spend(self, amount: int = 1) -> None:
        self.spent += amount
        if self.spent > self.limit:
            raise LimitExceeded(self.what, self.limit, self.unit)
