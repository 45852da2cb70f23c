"""Scans a file once for each way in which its open conditions matter."""

from collections.abc import Callable
from typing import TypeVar

from opscan import limits
from opscan.cpp.preprocess.conditions import Decisions, Open, Undecided
from opscan.cpp.text.lexer import BrokenSource

Result = TypeVar("Result")


def explore(
    scan: Callable[[Decisions], Result],
    combine: Callable[[Open, Result, Result], Result],
    budget: limits.Budget,
) -> Result:
    """Run `scan`. If it raises `Undecided`, run it with that atom true and false, and combine the results."""

    def scan_with(decisions: Decisions) -> Result:
        budget.spend()
        try:
            return scan(decisions)
        except Undecided as undecided:
            atom = undecided.atom
        if atom.text in decisions:
            raise BrokenSource(1, f"cannot tell what the file does for each value of {atom.text}; give it with -D")
        if_true = scan_with({**decisions, atom.text: True})
        if_false = scan_with({**decisions, atom.text: False})
        return combine(atom, if_true, if_false)

    return scan_with({})
