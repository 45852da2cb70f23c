"""Reads a file as text that turns back into the same bytes, and edits that text."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from opscan.tree import Tree, source_text
from opscan.tree.overlay import OverlayTree

LINE_BREAK = re.compile(r"\r\n?|\n")
_BLANKS = re.compile(r"[ \t]*(?P<line_break>\r\n?|\n)?")


class Edit(NamedTuple):
    """Puts a text in the place of the characters from `start` up to `end`."""

    start: int
    end: int
    text: str


class Rewrite(NamedTuple):
    """The whole text of a file, before and after its edits."""

    file: str
    old: str | None  # None for a file that is added
    new: str | None  # None for one that is deleted
    copy_of: str | None = None  # the file whose mode an added file takes


class Remark(NamedTuple):
    """Something that the user is told about a place in a file."""

    file: str
    line: int
    message: str

    def as_reason_for(self, consequence: str) -> "Remark":
        return self._replace(message=f"{consequence}: {self.message}")


class Unsafe(Exception):
    """An edit cannot be shown to be safe. The remark says why."""

    def __init__(self, file: str, line: int, message: str) -> None:
        super().__init__(message)
        self.remark = Remark(file, line, message)


def read_exact(tree: Tree, file: str) -> str:
    """Return the text with its BOM, its own line ends, and the bytes that are not UTF-8."""
    return tree.read(file).decode("utf-8", "surrogateescape")


def to_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def as_read(text: str) -> str:
    """Return what the readers of C++ and CMake see of a file that has this exact text."""
    return source_text(to_bytes(text))


def is_linked(tree: Tree, file: str) -> bool:
    """Whether the path leads through a symbolic link.

    A rename would cut such a link, and git applies no diff there.
    """
    return tree.resolve(file) != tree.from_root(file)


def with_rewrites(tree: Tree, rewrites: Iterable[Rewrite]) -> Tree:
    """Return the tree as it would be once the files are written."""
    contents = {each.file: None if each.new is None else to_bytes(each.new) for each in rewrites}
    return OverlayTree(tree, contents)


def in_exact_text(exact: str, edit: Edit) -> Edit:
    """Translate an edit from the text that the readers see, which has no BOM and no CRLF."""
    start, end, text = edit
    unseen = [line_break.end() - 1 for line_break in re.finditer("\r\n", exact)]
    if exact.startswith("\ufeff"):
        unseen.insert(0, 0)
    for position in unseen:
        if start >= position:
            start += 1
        if end >= position:
            end += 1
    if line_end := LINE_BREAK.search(exact, start) or LINE_BREAK.search(exact):
        text = text.replace("\n", line_end[0])
    return Edit(start, end, text)


def apply(text: str, edits: Iterable[Edit]) -> str:
    """Return the edited text.

    A removal also takes its white space, and its line if that is empty.
    """
    edited = ""
    removals = []  # their offsets in the edited text
    copied = 0
    for edit in sorted(set(edits)):
        edited += text[copied : edit.start] + edit.text
        copied = edit.end
        if not edit.text:
            removals.append(len(edited))
    edited += text[copied:]

    tidy_from = len(edited) + 1
    for removal in reversed(removals):
        if removal < tidy_from:
            tidy_from, end = _surplus_space(edited, removal)
            edited = edited[:tidy_from] + edited[end:]
    return edited


def _surplus_space(text: str, removal: int) -> tuple[int, int]:
    """Return the start and the end of the white space that a removal has made useless."""
    space_start = len(text[:removal].rstrip(" \t"))
    after = _BLANKS.match(text, removal)
    assert after, "the pattern matches any text"
    starts_line = space_start == 0 or text[space_start - 1] in "\r\n"
    ends_line = bool(after["line_break"])
    if starts_line and ends_line:
        return space_start, after.end()
    if ends_line:
        return space_start, after.start("line_break")
    if starts_line:
        return removal, after.end()
    if text.startswith(")", removal):
        return space_start, removal
    # Something stands on both sides. The space before the removal stays, if there is any.
    if space_start < removal:
        return removal, after.end()
    return removal, removal
