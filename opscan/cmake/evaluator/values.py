"""CMake's values. Each is a string, and a list is a string with `;` between its elements."""

import re
from collections.abc import Sequence

_LIST_SYNTAX = re.compile(r"\\;|[\[\];]")


class Literal(str):
    """Text that remembers where it is written, for as long as commands pass it on unchanged."""

    __slots__ = ("file", "line", "start")
    file: str
    line: int
    start: int  # the offset in the file


class _Joined(str):
    """A list that still has the strings which it was made of."""

    __slots__ = ("parts",)
    parts: Sequence[str]


def literal(text: str, file: str, line: int, start: int) -> str:
    """The text as a Literal, or as a list of them."""
    if ";" not in text:
        written = Literal(text)
        written.file, written.line, written.start = file, line, start
        return written
    parts = []
    for part in text.split(";"):
        parts.append(literal(part, file, line, start))
        start += len(part) + 1
    return joined(parts)


def joined(parts: Sequence[str]) -> str:
    if len(parts) == 1:
        return parts[0]
    text = _Joined(";".join(parts))
    text.parts = parts
    return text


def elements(text: str) -> list[str]:
    """The elements of a list, with the empty ones."""
    if ";" not in text:
        return [text] if text else []
    if "[" in text or "\\;" in text:
        return _split_with_care(text)
    if type(text) is _Joined and len(text.parts) == text.count(";") + 1:
        return list(text.parts)
    if type(text) is _Joined and len(text.parts) > 1:  # Some of its parts are lists themselves.
        return [element for part in text.parts for element in elements(part) or [""]]
    return text.split(";")


def _split_with_care(text: str) -> list[str]:
    """A `;` does not separate if it is escaped, or if it stands within brackets."""
    found = []
    depth = 0
    start = 0
    for sign in _LIST_SYNTAX.finditer(text):
        if sign[0] == "[":
            depth += 1
        elif sign[0] == "]":
            depth -= 1
        elif sign[0] == ";" and depth == 0:
            found.append(text[start : sign.start()])
            start = sign.end()
    return [element.replace("\\;", ";") for element in (*found, text[start:])]
