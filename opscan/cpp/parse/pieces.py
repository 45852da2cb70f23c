"""Cuts code at its brackets into top-level declarations.

When tree-sitter recovers from one unknown macro, it can swallow the rest of the file. If the
declarations are parsed one by one, an error spoils only the declaration that holds it.
"""

import re
from typing import NamedTuple

from tree_sitter import Range

from opscan import limits
from opscan.cpp.text.brackets import Mark, Unbalanced, marks

_STEPS_PER_MARK = 10
_FLAGS = re.VERBOSE | re.ASCII
_MACRO = r"[A-Z_][A-Z\d_]+"
_NAMESPACE_HEAD = re.compile(
    r"""
      (?P<inline> inline \s+ )? namespace (?P<path> [\w:\s]* )
    | extern \s* "C(?:\+\+)?" \s*
    """,
    _FLAGS,
)
_CLASS_HEAD = re.compile(
    r"""
    (?: (?:typedef|static|const|constexpr) \s+ )*
    (?:class|struct|enum|union)\b [^(]*? \{
    """,
    _FLAGS,
)
_MACRO_CALL_HEAD = re.compile(rf"{_MACRO} \s* \(", _FLAGS)
# White space, and macros without arguments that stand before a declaration.
_LEADING_MACROS = re.compile(
    rf"\s* (?: {_MACRO} \s+ (?= namespace\b | class\b | struct\b | {_MACRO}\s*\( ) )*", _FLAGS
)
# What follows a closing bracket if the declaration goes on after it.
_CONTINUATION = re.compile(r"\s* (?: [;,.:({)=] | -> | const\b | noexcept\b | catch\b )", _FLAGS)


class Piece(NamedTuple):
    namespace: tuple[str, ...]
    range: Range
    is_macro_call: bool


def pieces(source: bytes, budget: limits.Budget) -> list[Piece]:
    """Return the declarations in order. Raise `Unbalanced` if a bracket has no partner."""
    # Latin-1 gives one character for each byte, so the offsets are those that tree-sitter uses.
    return _Cutter(source.decode("latin-1")).cut(budget)


class _Cutter:
    def __init__(self, code: str) -> None:
        self._code = code
        self._pieces: list[Piece] = []
        self._namespaces: list[tuple[str, ...]] = [()]  # the full path of each open one
        self._start = 0  # of the code that is not cut off yet
        self._row = 0  # of `_start`

    def cut(self, budget: limits.Budget) -> list[Piece]:
        openings: list[int] = []
        for mark in marks(self._code):
            budget.spend(_STEPS_PER_MARK)
            if mark.is_stray:
                raise self._has_no_partner(mark)
            if mark.symbol in "({":
                openings.append(mark.position)
                self._open(mark)
            elif mark.opening:
                openings.pop()
                self._close(mark, mark.opening.position)
            elif mark.depth == self._namespace_depth:
                self._cut_off(mark.end, mark)
        if openings:
            message = "a bracket here is never closed; is the file cut off?"
            raise Unbalanced(self._code.count("\n", 0, openings[-1]), message)
        self._add_piece(len(self._code), self._code.count("\n") + 1, is_macro_call=False)
        return self._pieces

    @property
    def _namespace_depth(self) -> int:
        return len(self._namespaces) - 1

    def _open(self, mark: Mark) -> None:
        if mark.symbol == "{" and mark.depth == self._namespace_depth + 1:
            head = _NAMESPACE_HEAD.fullmatch(self._code, self._head(mark.end), mark.position)
            if head:
                names = [] if head["inline"] else re.findall(r"\w+", head["path"] or "")
                self._namespaces.append((*self._namespaces[-1], *names))
                self._move_past(mark)
        if mark.depth >= limits.NESTING:
            raise limits.TooDeep()

    def _close(self, mark: Mark, opening: int) -> None:
        if mark.depth < self._namespace_depth:
            self._cut_off(mark.position, mark)
            self._namespaces.pop()
        elif mark.depth > self._namespace_depth or _CONTINUATION.match(self._code, mark.end):
            return
        elif mark.symbol == "}":
            if not _CLASS_HEAD.match(self._code, self._head(mark.end), mark.end):
                self._cut_off(mark.end, mark)
        elif _MACRO_CALL_HEAD.fullmatch(self._code, self._head(mark.end), opening + 1):
            self._cut_off(mark.end, mark, is_macro_call=True)

    def _head(self, end: int) -> int:
        """Return the offset at which the current declaration begins."""
        skipped = _LEADING_MACROS.match(self._code, self._start, end)
        assert skipped, "the pattern matches the empty text"
        return skipped.end()

    def _cut_off(self, end: int, mark: Mark, is_macro_call: bool = False) -> None:
        self._add_piece(end, self._row_of(mark.end), is_macro_call)
        self._move_past(mark)

    def _add_piece(self, end: int, last_row: int, is_macro_call: bool) -> None:
        start = self._head(end)
        if start < end:
            extent = Range((self._row_of(start), 0), (last_row, end - start), start, end)
            self._pieces.append(Piece(self._namespaces[-1], extent, is_macro_call))

    def _move_past(self, mark: Mark) -> None:
        self._row = self._row_of(mark.end)
        self._start = mark.end

    def _row_of(self, position: int) -> int:
        return self._row + self._code.count("\n", self._start, position)

    def _has_no_partner(self, mark: Mark) -> Unbalanced:
        symbol, position = mark.symbol, mark.position
        if mark.opening and mark.depth >= self._namespace_depth:
            symbol, position = mark.opening
        return Unbalanced(self._code.count("\n", 0, position), f"this `{symbol}` has no partner")
