"""Files as text that turns back into the very same bytes, and edits of that text."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from opscan.tree import Tree, source_text
from opscan.tree.overlay import OverlayTree

_LINE_END = re.compile(r"[ \t]*(\r\n?|\n)?")


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class Rewrite(NamedTuple):
    file: str
    old: str
    new: str


def read_exact(tree: Tree, file: str) -> str:
    return tree.read(file).decode("utf-8", "surrogateescape")


def to_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def as_read(text: str) -> str:
    """What the readers of C++ and CMake would be given for a file of this text."""
    return source_text(to_bytes(text))


def is_linked(tree: Tree, file: str) -> bool:
    """Whether the path leads through a symbolic link. A rename would cut the link, and git applies no diff there."""
    return tree.resolve(file) != tree.from_root(file)


def with_rewrites(tree: Tree, rewrites: Iterable[Rewrite]) -> Tree:
    return OverlayTree(tree, {rewrite.file: to_bytes(rewrite.new) for rewrite in rewrites})


def apply(text: str, edits: Iterable[Edit]) -> str:
    """An edit that puts nothing in takes its white space along, and its line if nothing else is left on it."""
    pieces: list[str] = []
    gaps, done = [], 0
    for edit in sorted(set(edits)):
        pieces += [text[done : edit.start], edit.text]
        done = edit.end
        if not edit.text:
            gaps.append(sum(map(len, pieces)))
    text = "".join(pieces) + text[done:]
    closed_from = len(text) + 1
    for gap in reversed(gaps):
        if gap < closed_from:
            closed_from, end = _blank_around(text, gap)
            text = text[:closed_from] + text[end:]
    return text


def _blank_around(text: str, gap: int) -> tuple[int, int]:
    """The white space that a removal has left without purpose."""
    start = len(text[:gap].rstrip(" \t"))
    after = _LINE_END.match(text, gap)
    assert after
    if text[start - 1 : start] in "\r\n":
        return (start, after.end()) if after[1] else (gap, after.end())
    if after[1] or text.startswith(")", gap):
        return start, after.start(1) if after[1] else gap
    # Between two things on one line, the space before the gap stays if there is any.
    return (gap, after.end()) if start < gap else (gap, gap)
