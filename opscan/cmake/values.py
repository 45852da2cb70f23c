"""What a CMake variable or argument holds: words with their places, or something that only a configure can tell."""

from collections.abc import Sequence
from typing import NamedTuple

from opscan.cmake.syntax import Argument

MOST_HINTS = 64


class Word(NamedTuple):
    """One element of a list."""

    text: str
    file: str
    line: int
    written: Argument | None = None  # the argument that spells it out, if no variable is part of that
    start: int = 0  # of its text, in the file


class Opaque(NamedTuple):
    file: str
    line: int
    reason: str
    hints: tuple[str, ...] = ()  # texts that it may hold or be made from


Value = tuple[Word, ...] | Opaque
Variables = dict[str, Value]
Elements = Sequence[Word | Opaque]  # the arguments of a command, once expanded


def texts_of(value: Value) -> tuple[str, ...]:
    return value.hints if isinstance(value, Opaque) else tuple(word.text for word in value)


def hints_of(elements: Elements) -> tuple[str, ...]:
    texts = (text for each in elements for text in (each.hints if isinstance(each, Opaque) else (each.text,)))
    return tuple(texts)[:MOST_HINTS]


def known_texts(elements: Elements) -> list[str]:
    """The text of each element, with "" for one that is opaque."""
    return [each.text if isinstance(each, Word) else "" for each in elements]


def words_in(elements: Elements) -> tuple[Word, ...]:
    return tuple(each for each in elements if isinstance(each, Word))


def as_value(elements: Elements) -> Value:
    """One opaque element makes the whole list opaque."""
    opaque = next((each for each in elements if isinstance(each, Opaque)), None)
    words = words_in(elements)
    return opaque._replace(hints=(*opaque.hints, *texts_of(words))[:MOST_HINTS]) if opaque else words


def merged(outcomes: Sequence[Variables], file: str, line: int) -> Variables:
    """The variables after the if() at that place, from those after each of its branches."""
    variables = dict(outcomes[0])
    for name in {name for each in outcomes for name in each}:
        values = [each.get(name, ()) for each in outcomes]
        if all(value is values[0] for value in values):
            continue
        if any(texts_of(value) != texts_of(values[0]) or isinstance(value, Opaque) for value in values):
            hints = tuple(dict.fromkeys(text for value in values for text in texts_of(value)))
            variables[name] = Opaque(file, line, f"{name} depends on the if() here", hints)
    return variables
