"""CMake's regular expressions, as far as they are sure to match in little time."""

import re
from functools import lru_cache

_PIECE = re.compile(r"\\.|\[\^?\]?[^\]]*\]|.", re.DOTALL)
_REPEATS = ("*", "+", "?")
_MOST_WORK = 10**10  # by a bound that real patterns stay far below


def compiled(pattern: str, text: str) -> re.Pattern[str] | None:
    """None if the pattern is malformed, or if a search of this text could take long."""
    translated, loops = _translated(pattern)
    if len(text) ** (loops + 1) > _MOST_WORK:
        return None
    return translated


@lru_cache(maxsize=1024)
def _translated(pattern: str) -> tuple[re.Pattern[str] | None, int]:
    pieces = _PIECE.findall(pattern)
    for before, piece in zip(["(", *pieces], pieces, strict=False):
        repeats_group = before == ")" and piece in ("*", "+")
        if repeats_group or (piece in _REPEATS and before in ("(", *_REPEATS)):
            return None, 0
    branchings = pieces.count("?") + pieces.count("(")
    loops = pieces.count("*") + pieces.count("+") + branchings // 8
    try:
        return re.compile("".join(map(_in_python, pieces)), re.DOTALL), loops
    except (re.error, RecursionError):
        return None, 0


def _in_python(piece: str) -> str:
    if piece == "$":
        return r"\Z"
    if piece in ("^", ".", "*", "+", "?", "|", "(", ")"):
        return piece
    if piece.startswith("[") and len(piece) > 1:
        # Within brackets, CMake takes a backslash for itself.
        return "[" + re.sub(r"[\\\[&~|]", r"\\\g<0>", piece[1:])
    return re.escape(piece[-1])
