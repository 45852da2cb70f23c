"""Finds where a value stands in a JSON text. The standard parser gives values without places."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

_BETWEEN_VALUES = re.compile(r"[\s,:]*")


class Member(NamedTuple):
    """An element of a list, or a member of an object."""

    key: int | str
    value: Any
    start: int  # the offsets of the value in the text
    end: int


def members(text: str, start: int = 0) -> Iterator[Member]:
    """The members of the list or object at an offset. The text must be valid JSON."""
    decoder = json.JSONDecoder()
    offset = _next_value(text, start)
    is_object = text[offset] == "{"
    offset = _next_value(text, offset + 1)
    position = 0
    while text[offset] not in "]}":
        key: int | str = position
        if is_object:
            key, offset = decoder.raw_decode(text, offset)
            offset = _next_value(text, offset)
        value, end = decoder.raw_decode(text, offset)
        yield Member(key, value, offset, end)
        offset = _next_value(text, end)
        position += 1


def member_at(text: str, start: int, key: str) -> Member:
    """A member that the object at an offset is known to have. Of two, the last counts."""
    return [member for member in members(text, start) if member.key == key][-1]


def line_of(text: str, *path: int | str) -> int:
    """The line of the value that keys and positions lead to.

    If that value does not exist, it is the line of the last one on the way.
    """
    offset = _next_value(text, 0)
    for key in path:
        if text[offset] not in "[{":
            break
        found = next((member for member in members(text, offset) if member.key == key), None)
        if found is None:
            break
        offset = found.start
    return text.count("\n", 0, offset) + 1


def _next_value(text: str, offset: int) -> int:
    gap = _BETWEEN_VALUES.match(text, offset)
    assert gap is not None  # the pattern also matches nothing
    return gap.end()
