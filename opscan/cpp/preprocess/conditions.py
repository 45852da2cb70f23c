"""Conditions on macros that only the build knows. They are called open conditions.

Code under an open condition is followed along with the rest, and its registrations carry the
condition. That is exact as long as the code changes nothing else. If it does, `Undecided` is
raised. The file is then scanned twice more: with one part of the condition taken as true, and
with that part taken as false.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple


class Open(NamedTuple):
    """A value that depends only on macros which the build may pass in."""

    text: str
    atom: str  # the first part of it that can be taken as true or false
    compound: bool = False  # whether it needs brackets as an operand
    negation_of: "Open | None" = None

    @classmethod
    def of(cls, text: str, compound: bool = False) -> "Open":
        return cls(text, text, compound)

    @property
    def operand(self) -> str:
        return f"({self.text})" if self.compound else self.text

    def negated(self) -> "Open":
        return self.negation_of or Open("!" + self.operand, self.atom, negation_of=self)

    def joined(self, operator: str, other: "Open") -> "Open":
        return Open(f"{self.operand} {operator} {other.operand}", self.atom, compound=True)


Condition = tuple[Open, ...]  # holds when all of its terms hold
Decisions = Mapping[str, bool]  # the atoms that are taken as true or false in one scan


class Undecided(Exception):
    """The scan cannot go on without knowing whether `atom` holds."""

    def __init__(self, term: Open) -> None:
        is_compound = " " in term.atom and not term.atom.endswith(")")
        self.atom = Open.of(term.atom, is_compound)


def settle(term: Open, decisions: Decisions, context: Condition) -> bool | Open:
    """Return the truth of a term if the decisions or the enclosing conditions give it.

    Otherwise return the term.
    """
    if term.text in decisions:
        return decisions[term.text]
    if term in context:
        return True
    is_undefined = decisions.get(f"defined({term.text})") is False
    if is_undefined or term.negated() in context:
        return False
    return term


def require(condition: Iterable[Open], context: Condition) -> None:
    """Raise `Undecided` unless the condition is sure to hold in this context."""
    for term in condition:
        if term not in context:
            raise Undecided(term)


def describe(condition: Condition) -> str | None:
    """Write a condition as C++. One that always holds gives None."""
    if len(condition) == 1:
        return condition[0].text
    return " && ".join(term.operand for term in condition) or None


def either(atom: Open, if_true: Condition | None, if_false: Condition | None) -> Condition:
    """Combine the conditions under which something was found with an atom true, and with it false.

    None means that it was not found in that scan.
    """
    if if_true == if_false:
        return if_true or ()
    sides = []
    if if_true is not None:
        sides.append((atom, *if_true))
    if if_false is not None:
        sides.append((atom.negated(), *if_false))
    if len(sides) == 1:
        return sides[0]
    return (Open(" || ".join(map(_as_operand, sides)), atom.atom, compound=True),)


def _as_operand(condition: Condition) -> str:
    if len(condition) == 1:
        return condition[0].operand
    return f"({describe(condition)})"
