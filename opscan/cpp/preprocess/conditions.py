"""Conditions on macros that only the build knows.

Code under such a condition is followed along with the rest, and its registrations carry the condition.
That is exact as long as the code changes nothing else. Where it does, `Undecided` is raised, and the file
is scanned again with one atom of the condition taken as true, and again with it taken as false.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple


class Open(NamedTuple):
    """A value that depends only on macros which the build may pass in."""

    text: str
    atom: str  # the first part of it that can be taken as true or false
    compound: bool = False  # needs brackets as an operand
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


Condition = tuple[Open, ...]  # holds when all of its terms do
Decisions = Mapping[str, bool]  # the atoms that are taken as true or false in one scan


class Undecided(Exception):
    """The scan cannot go on without knowing whether `atom` holds."""

    def __init__(self, term: Open) -> None:
        self.atom = Open.of(term.atom, compound=" " in term.atom and not term.atom.endswith(")"))


def settle(term: Open, decisions: Decisions, context: Condition) -> bool | Open:
    """The truth of a term, if the decisions or the enclosing conditions give it."""
    if term.text in decisions:
        return decisions[term.text]
    if term in context:
        return True
    if term.negated() in context or decisions.get(f"defined({term.text})") is False:
        return False
    return term


def require(condition: Iterable[Open], context: Condition) -> None:
    """Go on only if the condition is sure to hold in this context."""
    for term in condition:
        if term not in context:
            raise Undecided(term)


def describe(condition: Condition) -> str | None:
    if len(condition) == 1:
        return condition[0].text
    return " && ".join(term.operand for term in condition) or None


def either(atom: Open, if_true: Condition | None, if_false: Condition | None) -> Condition:
    """The condition of something found in the scans for both truths of an atom; None is "not found"."""
    if if_true == if_false:
        return if_true or ()
    sides = [(term, *rest) for term, rest in ((atom, if_true), (atom.negated(), if_false)) if rest is not None]
    if len(sides) == 1:
        return sides[0]
    texts = (side[0].operand if len(side) == 1 else f"({describe(side)})" for side in sides)
    return (Open(" || ".join(texts), atom.atom, compound=True),)
