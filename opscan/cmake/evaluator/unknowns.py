"""Text that only a real configure can tell, such as that of an environment variable.

One private-use character, a *mark*, stands for it within a value. So most commands need not know
of unknown text at all: they pass it on like any other.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from opscan import limits
from opscan.cmake.evaluator.values import elements, joined
from opscan.facts import Problem
from opscan.tree.patterns import ANYTHING

_FIRST_MARK = 0xF0000
_MOST_MARKS = 0x10FFFD - _FIRST_MARK
_MARK = re.compile(f"[{chr(_FIRST_MARK)}-{chr(_FIRST_MARK + _MOST_MARKS)}]")
_MOST_CHOICES = 64
_MOST_MARKS_AT_ONCE = 6

Value = str | None  # None is a variable that is not defined


class Unknown(NamedTuple):
    cause: Problem
    choices: tuple[Value, ...] | None = None  # None if it may be any text
    variable: str = ""  # if it is what the command line may give to this variable


def mark_in(text: str) -> str | None:
    if text.isascii():
        return None
    found = _MARK.search(text)
    return found[0] if found else None


def without_marks(text: str) -> str:
    """Makes text from a file safe to use as a value. Its offsets stay the same."""
    return text if text.isascii() else _MARK.sub("\ufffd", text)


def as_pattern(text: str) -> str:
    return text if text.isascii() else _MARK.sub(ANYTHING, text)


class Unknowns:
    """The marks of one run, and what each of them stands for."""

    def __init__(self) -> None:
        self._by_mark: dict[str, Unknown] = {}
        self._marks: dict[Unknown, str] = {}
        self._possible: dict[str, list[tuple[str, str | None]]] = {}

    def copy(self) -> "Unknowns":
        other = Unknowns()
        other._by_mark, other._marks = self._by_mark.copy(), self._marks.copy()
        return other

    def __getitem__(self, mark: str) -> Unknown:
        return self._by_mark[mark]

    def mark(self, unknown: Unknown) -> str:
        if unknown not in self._marks:
            if len(self._marks) > _MOST_MARKS:
                raise limits.LimitExceeded("unknown values", _MOST_MARKS)
            mark = self._marks[unknown] = chr(_FIRST_MARK + len(self._marks))
            self._by_mark[mark] = unknown
        return self._marks[unknown]

    def may_be_undefined(self, value: str) -> bool:
        unknown = self._by_mark.get(value)
        return unknown is not None and (unknown.choices is None or None in unknown.choices)

    def either(self, values: Sequence[Value], mark: str) -> Value:
        """A value that is one of these. The mark says why it is not known which."""
        values = list(dict.fromkeys(values))
        if len(values) == 1:
            return values[0]
        # What all the lists begin with stays known. That is most of a list which only grows.
        shortest = min(values, key=lambda value: len(value or ""))
        longer = [value or "" for value in values if value is not shortest]
        if shortest and all(value.startswith(shortest + ";") for value in longer):
            added = [value[len(shortest) + 1 :] for value in longer]
            return f"{shortest};{self._one_of([None, *added], mark)}"
        return self._one_of(values, mark)

    def _one_of(self, values: Sequence[Value], mark: str) -> str:
        choices: dict[Value, None] = {}
        for value in values:
            inner = self._by_mark.get(value or "")
            choices.update(dict.fromkeys(inner.choices if inner and inner.choices else [value]))
        cause = self[mark].cause
        if len(choices) > _MOST_CHOICES:
            return self.mark(Unknown(cause))
        return self.mark(Unknown(cause, tuple(choices)))

    def readings(self, texts: Sequence[str]) -> list[Sequence[str]]:
        """The texts with each combination of choices. Marks that may be any text stay in them."""
        done: list[Sequence[str]] = []
        waiting = [texts]
        while waiting:
            reading = waiting.pop()
            marks = dict.fromkeys(_MARK.findall("".join(reading)))
            with_choices = [mark for mark in marks if self[mark].choices]
            if not with_choices:
                done.append(reading)
                continue
            mark = with_choices[0]
            is_too_many = len(done) + len(waiting) > _MOST_CHOICES
            if is_too_many or len(with_choices) > _MOST_MARKS_AT_ONCE:
                return [[_MARK.sub(lambda found: self.any_text(found[0]), text) for text in texts]]
            for choice in reversed(self[mark].choices or ()):
                waiting.append([_with_choice(text, mark, choice) for text in reading])
        return done

    def any_text(self, mark: str) -> str:
        """A mark with the same cause, that may be any text."""
        return self.mark(self[mark]._replace(choices=None))

    def apply(self, function: Callable[..., Value], *texts: str) -> Value:
        """The result of a function that understands only known text."""
        mark = mark_in("".join(texts))
        if mark is None:
            return function(*texts)
        results = [mark_in("".join(each)) or function(*each) for each in self.readings(texts)]
        return self.either(results, mark)

    def for_each_element(self, function: Callable[[str], Value], text: str) -> str:
        """The list with a function's result in place of each element. None drops the element."""
        results = []
        for element in elements(text):
            unknown = self._by_mark.get(element)
            if unknown and unknown.choices:
                choices = [self.for_each_element(function, each or "") for each in unknown.choices]
                results.append(self.either(choices, element) or None)
            else:
                results.append(self.apply(function, element))
        return joined([result for result in results if result is not None])

    def possible(self, text: str) -> Iterator[tuple[str, str | None]]:
        """Each element that a list may have, with a mark if it may also lack that element."""
        for element in elements(text):
            mark = mark_in(element)
            if mark is None:
                yield element, None
                continue
            if element not in self._possible:
                self._possible[element] = list(self._expand(element, mark))
            yield from self._possible[element]

    def _expand(self, element: str, mark: str) -> Iterator[tuple[str, str | None]]:
        unknown = self[mark]
        if element == mark and unknown.choices:
            lists = [dict(self.possible(choice or "")) for choice in unknown.choices]
        else:
            lists = [
                {part: mark_in(part) for part in elements(reading)}
                for (reading,) in self.readings([element])
            ]
        for part in dict.fromkeys(part for each in lists for part in each):
            is_certain = all(each.get(part, mark) is None for each in lists)
            yield part, None if is_certain else mark


def _with_choice(text: str, mark: str, choice: Value) -> str:
    if text == mark:
        return choice or ""
    if not choice and ";" in text:
        # A mark that is a whole element leaves no empty element behind.
        text = ";".join(element for element in text.split(";") if element != mark)
    return text.replace(mark, choice or "")
