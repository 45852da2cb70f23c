"""Sorts the problems of two sides into those that may hide a change, and the rest."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from opscan.compare.revisions import Side
from opscan.facts import Problem

_LINE_NUMBER = re.compile(r"(?<=:)\d+|(?<=line )\d+")


class Doubts:
    def __init__(self, old: Side, new: Side) -> None:
        self._old, self._new = old, new
        self.problems: set[Problem] = set()  # They are on the new side, and may hide a change.
        self.of_old_side: set[Problem] = set()  # A change cannot mend these, so they never fail it.
        self._unchanged: set[Problem] = set()

    def add(self, problems: Iterable[Problem]) -> None:
        self.problems.update(self._new.located(problems))

    def add_old(self, problems: Iterable[Problem]) -> None:
        self.of_old_side.update(self._old.located(problems))

    def weigh(
        self, old: Sequence[Problem], new: Sequence[Problem], may_hide: Callable[[], bool]
    ) -> bool:
        """Takes the problems that two sides have with one thing, and tells if it can be compared.

        `may_hide` is asked only if the new side has no problem that the old one lacks.
        """
        old_texts, new_texts = Counter(map(_text, old)), Counter(map(_text, new))
        self.add_old(problem for problem in old if _text(problem) not in new_texts)
        if new and (new_texts - old_texts or may_hide()):
            self.add(new)
            return False
        self._unchanged.update(self._new.located(new))
        return True

    def is_failing(self, problems: Iterable[Problem]) -> bool:
        return not self.problems.isdisjoint(self._new.located(problems))

    def notes(self) -> Iterator[str]:
        for problem in sorted(self.of_old_side):
            yield f"undecided on the old side, so not compared: {problem}"
        for problem in sorted(self._unchanged - self.problems):
            yield f"undecided on both sides, and not touched by this change: {problem}"


def _text(problem: Problem) -> str:
    """An edit above a problem moves its line."""
    return _LINE_NUMBER.sub("", problem.message)
