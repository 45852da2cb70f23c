"""CMake's regular expressions, as far as they are simple enough to match in little time."""

import re

from opscan.cmake.paths import ROOT

_PIECE = re.compile(r"\\.|\[\^?\]?[^\]]*\]|.", re.DOTALL)
_MOST_REPEATS = 2
_MOST_GROUPS = 4
_LONGEST_TEXT = 256


def search(pattern: str, text: str) -> bool | None:
    """Whether the pattern matches somewhere in the text. None if that is left undecided."""
    if max(len(text), len(pattern)) > _LONGEST_TEXT or not (text + pattern).isascii():
        return None
    if ROOT in text:
        return _search_below_root(pattern, text.rpartition(ROOT)[2])
    pieces = _PIECE.findall(pattern)
    repeats = [index for index, piece in enumerate(pieces) if piece in ("*", "+", "?")]
    if len(repeats) > _MOST_REPEATS or pieces.count("(") > _MOST_GROUPS:
        return None
    if any(index == 0 or pieces[index - 1] in (")", "(", "*", "+", "?") for index in repeats):
        return None
    try:
        return re.search("".join(map(_in_python, pieces)), text, re.DOTALL) is not None
    except re.error:
        return None


def _search_below_root(pattern: str, tail: str) -> bool | None:
    """The root may lie anywhere, so only a result that the end of the path settles is known."""
    pieces = _PIECE.findall(pattern)
    if "^" in pieces:
        return None
    found = search(pattern, tail)
    sees_only_tail = (
        pieces[-1:] == ["$"] and len(pieces) <= len(tail) and not {"*", "+", "|"} & set(pieces)
    )
    return found if found or sees_only_tail else None


def _in_python(piece: str) -> str:
    if piece == "$":
        return r"\Z"
    if piece in ("^", ".", "*", "+", "?", "|", "(", ")"):
        return piece
    if piece.startswith("[") and len(piece) > 1:
        # Within brackets, CMake takes a backslash for itself.
        return "[" + re.sub(r"[\\\[&~|]", r"\\\g<0>", piece[1:])
    return re.escape(piece[-1])
