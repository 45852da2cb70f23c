"""What a CMake variable or argument holds: known words with their places, or an opaque value."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from opscan.cmake.syntax import Argument

# These two stand in a pattern for a part that is not known.
ANYTHING = "**"
NEVER_SET = "\0"  # a variable that no file has set; the command line still may

_MOST_PATTERNS = 256


class Word(NamedTuple):
    """One element of a list."""

    text: str
    file: str
    line: int
    written: Argument | None = (
        None  # the argument that spells it out, if it came straight from there
    )
    start: int = 0  # of its text, in the file


Words = tuple[Word, ...]


class Opaque(NamedTuple):
    """A value that only a real configure can tell. The place and the reason say why."""

    file: str
    line: int
    reason: str
    patterns: tuple[str, ...] = (ANYTHING,)  # each of its elements matches one of these globs
    assumed: Words | None = None  # the value if the command line sets nothing, where that is known
    is_list: bool = True  # whether it may have more than one element

    @property
    def choices(self) -> tuple[str, ...] | None:
        """Every word that it may hold, if the command line sets nothing.

        None if that is not known.
        """
        if any("*" in pattern or "?" in pattern or "[" in pattern for pattern in self.patterns):
            return None
        texts = (pattern.replace(NEVER_SET, "") for pattern in self.patterns)
        return tuple(dict.fromkeys(text for text in texts if text))

    @property
    def globs(self) -> tuple[str, ...]:
        """The patterns, with `**` for every part that is not known."""
        return tuple(pattern.replace(NEVER_SET, ANYTHING) for pattern in self.patterns)


# No words at all is a variable that is not defined. The empty string is one empty word.
Value = Words | Opaque
Elements = Sequence[Word | Opaque]


class Operand(NamedTuple):
    """One argument as a command receives it.

    Only a quoted one can hold several words, or an empty one.
    """

    value: Value
    is_quoted: bool

    @property
    def text(self) -> str | None:
        return text_of(self.value)

    @property
    def is_one_argument(self) -> bool:
        """An opaque value without quotes may turn into any number of arguments."""
        if self.is_quoted or not isinstance(self.value, Opaque):
            return True
        may_be_empty = any(
            not pattern.strip(NEVER_SET) or ANYTHING in pattern for pattern in self.value.patterns
        )
        return not (self.value.is_list or may_be_empty)


def text_of(value: Value) -> str | None:
    if isinstance(value, Opaque):
        return None
    if len(value) == 1:
        return value[0].text
    return ";".join([word.text for word in value])


def texts_of(words: Iterable[Word]) -> list[str]:
    return [word.text for word in words]


def words_in(elements: Elements) -> Words:
    return tuple(element for element in elements if isinstance(element, Word))


def without_empty(words: Iterable[Word]) -> Words:
    return tuple([word for word in words if word.text])


def patterns_of(value: Value) -> tuple[str, ...]:
    if isinstance(value, Opaque):
        return value.patterns
    return tuple(texts_of(value)) or ("",)


def distinct(patterns: Iterable[str]) -> tuple[str, ...]:
    """Each pattern once. If they are too many, one that matches anything stands for the rest."""
    unique = tuple(dict.fromkeys(patterns))
    if len(unique) > _MOST_PATTERNS:
        return (*unique[: _MOST_PATTERNS - 1], ANYTHING)
    return unique


def assumed_words(value: Value) -> Words | None:
    """The words in a configure whose command line sets nothing, if they are known."""
    if isinstance(value, Opaque):
        return value.assumed
    return value


def settled(value: Value) -> Value:
    """The assumed words, or else the opaque value."""
    words = assumed_words(value)
    return value if words is None else words


def main_cause(values: Iterable[Value]) -> Opaque | None:
    """The opaque value that best explains why something made of these is not known."""
    causes = [value for value in values if isinstance(value, Opaque)]
    return min(causes, key=lambda cause: cause.assumed is not None, default=None)


def joined(values: Sequence[Value]) -> Value:
    """One list made of several."""
    if len(values) == 1:
        return values[0]
    parts = [assumed_words(value) for value in values]
    words = tuple([word for part in parts for word in part or ()])
    cause = main_cause(values)
    if cause is None:
        return words
    patterns = distinct(pattern for value in values if value for pattern in patterns_of(value))
    return cause._replace(patterns=patterns, assumed=None if None in parts else words, is_list=True)


def either(values: Sequence[Value], cause: Opaque) -> Value:
    """A value that is one of these. If they differ, the cause says why it is not known which."""
    first = values[0]
    if all(value is first for value in values):
        return first
    readings = [assumed_words(value) for value in values]
    spellings = {None if words is None else tuple(texts_of(words)) for words in readings}
    assumed = readings[0] if len(spellings) == 1 else None
    if assumed is not None and main_cause(values) is None:
        return first
    return cause._replace(
        patterns=distinct(pattern for value in values for pattern in patterns_of(value)),
        assumed=assumed,
        is_list=any(
            value.is_list if isinstance(value, Opaque) else len(value) > 1 for value in values
        ),
    )


def detached(value: Value) -> Value:
    """The same value, without the claim that editing its place would change only this value."""
    if isinstance(value, Opaque):
        if value.assumed:
            return value._replace(assumed=_detached_words(value.assumed))
        return value
    return _detached_words(value)


def _detached_words(words: Words) -> Words:
    return tuple([Word(word.text, word.file, word.line) for word in words])
