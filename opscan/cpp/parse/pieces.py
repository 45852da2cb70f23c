"""Cuts code at its brackets into top-level declarations.

tree-sitter's recovery from one unknown macro can swallow the rest of a file. Parsed one by one, a
declaration with an error spoils only itself.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Range

from opscan import limits
from opscan.cpp.text.lexer import LITERAL

_MARK = re.compile(rf"{LITERAL}|[(){{}};]".encode())
_NAMESPACE = re.compile(rb'(?:(inline)\s+)?namespace([\w:\s]*)|extern\s*"C(?:\+\+)?"\s*')
_MACRO_CALL = re.compile(rb"[A-Z_][A-Z\d_]+\s*\(")
_LONE_MACROS = re.compile(rb"\s*(?:[A-Z_][A-Z\d_]+\s+(?=namespace\b|class\b|struct\b|[A-Z_][A-Z\d_]+\s*\())*")
_GOES_ON = re.compile(rb"\s*(?:[;,.:({)=]|->|const\b|noexcept\b|catch\b)")
_CLASS_HEAD = re.compile(rb"(?:typedef\s+|static\s+|const\s+|constexpr\s+)*(?:class|struct|enum|union)\b[^(]*?\{")
_CLOSING = {b")": b"(", b"}": b"{"}


class Unbalanced(Exception):
    def __init__(self, row: int, message: str) -> None:
        super().__init__(message)
        self.row = row


class Piece(NamedTuple):
    namespace: tuple[str, ...]
    range: Range
    is_macro_call: bool


def pieces(source: bytes, clock: limits.Clock) -> Iterator[Piece]:
    namespaces: list[tuple[tuple[str, ...], int]] = [((), 0)]
    opened: list[re.Match[bytes]] = []
    start = row = 0

    def head(end: int) -> int:
        """Where the current declaration begins, past white space and macros that stand alone."""
        skipped = _LONE_MACROS.match(source, start, end)
        return skipped.end() if skipped else start

    for mark in _MARK.finditer(source):
        clock.check()
        symbol, end = mark[0], mark.end()
        ends_piece = is_macro_call = False
        if symbol == b"{" and not opened and (namespace := _NAMESPACE.fullmatch(source, head(end), mark.start())):
            names = () if namespace[1] else tuple(re.findall(r"\w+", (namespace[2] or b"").decode()))
            namespaces.append(((*namespaces[-1][0], *names), end))
        elif symbol in b"({":
            opened.append(mark)
            if len(opened) + len(namespaces) > limits.NESTING:
                raise limits.TooDeep()
            continue
        elif symbol == b"}" and not opened and len(namespaces) > 1:
            ends_piece, end = True, mark.start()
        elif symbol in _CLOSING:
            if not opened or opened[-1][0] != _CLOSING[symbol]:
                culprit = opened[-1] if opened else mark
                raise Unbalanced(
                    source.count(b"\n", 0, culprit.start()), f"this `{culprit[0].decode()}` has no partner"
                )
            opening = opened.pop()
            if opened or _GOES_ON.match(source, end):
                continue
            is_macro_call = symbol == b")" and bool(_MACRO_CALL.fullmatch(source, head(end), opening.end()))
            if not is_macro_call and (symbol == b")" or _CLASS_HEAD.match(source, head(end), end)):
                continue
            ends_piece = True
        elif symbol == b";" and not opened:
            ends_piece = True
        else:
            continue
        first = head(end)
        first_row, row = row + source.count(b"\n", start, first), row + source.count(b"\n", start, mark.end())
        if ends_piece and first < end:
            yield Piece(namespaces[-1][0], Range((first_row, 0), (row, end - first), first, end), is_macro_call)
        if end != mark.end():
            namespaces.pop()
        start = mark.end()

    if opened or len(namespaces) > 1:
        position = opened[-1].start() if opened else namespaces[-1][1]
        raise Unbalanced(source.count(b"\n", 0, position), "a bracket here is never closed; is the file cut off?")
    first = head(len(source))
    if first < len(source):
        first_row = row + source.count(b"\n", start, first)
        yield Piece((), Range((first_row, 0), (source.count(b"\n") + 1, 0), first, len(source)), False)
