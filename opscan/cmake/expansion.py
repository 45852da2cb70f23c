"""Expands the references, escapes and lists of an argument, as a command receives it."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from itertools import islice, product
from typing import NamedTuple

from opscan import limits
from opscan.cmake.syntax import Argument
from opscan.cmake.values import (
    ANYTHING,
    NEVER_SET,
    Opaque,
    Operand,
    Value,
    Word,
    Words,
    assumed_words,
    distinct,
    either,
    main_cause,
    text_of,
    without_empty,
)

_LONGEST_VALUE = 64 * 1024
_MOST_COMBINATIONS = 512
_DEEPEST_REFERENCE = 16
_SPECIAL = re.compile(r"(\\.|\$(?:ENV|CACHE)?\{|\})", re.DOTALL)
# A backslash before a line break joins the lines. The one before `;` stays until the list is split.
_ESCAPES = {"\\t": "\t", "\\n": "\n", "\\r": "\r", "\\\n": "", "\\;": "\\;"}


class _Reference(NamedTuple):
    opening: str  # "${", "$ENV{" or "$CACHE{"
    name: "list[str | _Reference]"


class Expander(NamedTuple):
    """Expands the arguments of the commands in one file."""

    file: str
    look_up: Callable[[str, int], Value]  # takes the name of a variable, and the line that reads it
    substitutions: Mapping[str, Value]  # the arguments of the macro that is running

    def operands(self, argument: Argument) -> list[Operand]:
        text = argument.text
        value: Value
        if argument.kind == "bracket" or ("$" not in text and "\\" not in text):
            value = split(text, self.file, argument.line, argument)
        else:
            value = self._evaluate(_template(text), argument.line)
        if argument.kind in ("quoted", "bracket"):
            return [Operand(_at_least_empty(value, self.file, argument.line), True)]
        if isinstance(value, Opaque):
            return [
                Operand(
                    value._replace(assumed=value.assumed and without_empty(value.assumed)), False
                )
            ]
        return [Operand((word,), False) for word in value if word.text]

    def _evaluate(self, parts: Sequence[str | _Reference], line: int) -> Value:
        values = [part if isinstance(part, str) else self._follow(part, line) for part in parts]
        if len(values) == 1 and not isinstance(values[0], str):
            return values[0]  # so its words keep their own places
        return concatenated(values, self.file, line)

    def _follow(self, reference: _Reference, line: int) -> Value:
        if reference.opening != "${":
            return Opaque(self.file, line, f"{reference.opening}...}} comes from outside")
        match reference.name:
            case [str(name)] if name in self.substitutions:
                return self.substitutions[name]
            case [str(name)]:
                return self.look_up(name, line)
        computed = self._evaluate(reference.name, line)
        if not isinstance(computed, Opaque):
            return self.look_up(text_of(computed) or "", line)
        if computed.assumed is not None:
            value = self.look_up(text_of(computed.assumed) or "", line)
            return with_doubt(value, computed)
        if computed.choices and not computed.is_list:
            names = [pattern.replace(NEVER_SET, "") for pattern in computed.patterns]
            values = [self.look_up(name, line) for name in names]
            return with_doubt(either(values, computed), computed)
        return Opaque(computed.file, computed.line, computed.reason)


def with_doubt(value: Value, cause: Opaque) -> Opaque:
    """The value as the assumed one of something that the command line can still change."""
    if isinstance(value, Opaque):
        return value
    patterns = tuple([word.text for word in value]) or ("",)
    return cause._replace(patterns=distinct(patterns), assumed=value, is_list=len(value) > 1)


@lru_cache(maxsize=4096)
def _template(text: str) -> list[str | _Reference]:
    """The literal texts and the references that an argument is made of."""
    whole: list[str | _Reference] = []
    open_parts = [whole]
    for index, piece in enumerate(_SPECIAL.split(text)):
        is_special = index % 2 == 1
        if is_special and piece.endswith("{") and piece.startswith("$"):
            if len(open_parts) > _DEEPEST_REFERENCE:
                raise limits.LimitExceeded(
                    "the nesting of references", _DEEPEST_REFERENCE, "levels"
                )
            reference = _Reference(piece, [])
            open_parts[-1].append(reference)
            open_parts.append(reference.name)
        elif is_special and piece == "}" and len(open_parts) > 1:
            open_parts.pop()
        elif is_special and piece.startswith("\\"):
            open_parts[-1].append(_ESCAPES.get(piece, piece[1]))
        elif piece:
            open_parts[-1].append(piece)
    return whole


def split(text: str, file: str, line: int, written: Argument | None = None) -> Value:
    """The elements of a list, with the empty ones.

    `written` is the argument that has exactly this text.
    """
    if len(text) > _LONGEST_VALUE:
        raise limits.LimitExceeded("the length of a CMake value", _LONGEST_VALUE, "characters")
    words = []
    start = written.start if written else 0
    for element in text.split(";"):
        if element.endswith("\\") or element.count("[") != element.count("]"):
            # How often CMake splits such a list decides what its elements are.
            return Opaque(file, line, "a backslash or a bracket here hides a `;` of the list")
        words.append(Word(element, file, line, written, start))
        if written:
            start += len(element) + 1
            line += element.count("\n")
    return tuple(words)


def concatenated(parts: Sequence[str | Value], file: str, line: int) -> Value:
    """The value whose text is that of the parts, one after the other."""
    readings = [part if isinstance(part, str) else _assumed_text(part) for part in parts]
    assumed: Value | None = None
    if None not in readings:
        assumed = split("".join([text or "" for text in readings]), file, line)
    cause = main_cause(part for part in parts if not isinstance(part, str))
    if isinstance(assumed, Opaque) or cause is None:
        return assumed or ()

    combinations = list(islice(product(*map(_spellings, parts)), _MOST_COMBINATIONS + 1))
    texts = ["".join(combination) for combination in combinations]
    if len(texts) > _MOST_COMBINATIONS or any(len(text) > _LONGEST_VALUE for text in texts):
        return cause._replace(patterns=(ANYTHING,), assumed=assumed, is_list=True)
    patterns = distinct(pattern for text in texts for pattern in text.split(";"))
    return cause._replace(
        patterns=patterns, assumed=assumed, is_list=any(";" in text for text in texts)
    )


def _assumed_text(value: Value) -> str | None:
    words = assumed_words(value)
    return None if words is None else text_of(words)


def _spellings(part: str | Value) -> list[str]:
    """Texts that stand for all that a part may be, when it is joined to its neighbours."""
    if isinstance(part, str):
        return [part]
    if not isinstance(part, Opaque):
        return [text_of(part) or ""]
    spellings = list(part.patterns)
    if part.is_list and ANYTHING not in part.patterns:
        # A list may be empty. Only its first and last elements join the neighbours.
        spellings += ["", *(f"{pattern};{pattern};{pattern}" for pattern in part.patterns)]
    return spellings


def _at_least_empty(value: Value, file: str, line: int) -> Value:
    """In quotes, a variable that is not defined gives the empty string."""
    empty: Words = (Word("", file, line),)
    if isinstance(value, Opaque):
        return value._replace(assumed=empty) if value.assumed == () else value
    return value or empty
