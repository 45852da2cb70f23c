"""Edits the words of CMake files, each in the style in which it is written."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Protocol

from opscan.cmake.lexer import Token, tokens
from opscan.editing.edits import (
    Edit,
    Rewrite,
    Unsafe,
    apply,
    as_read,
    in_exact_text,
    is_linked,
    read_exact,
)
from opscan.tree import Tree

LIST_ELEMENT = re.compile(r"[^;]+")

FileEdit = tuple[str, Edit]


class Word(Protocol):
    """An element of an argument, as the run of a build gives it."""

    @property
    def text(self) -> str: ...
    @property
    def file(self) -> str: ...
    @property
    def line(self) -> int: ...
    @property
    def start(self) -> int | None: ...


def separator_in(argument: Token, word: str) -> str:
    """What stands between a word of this argument and one that is put after it."""
    if argument.text != word:
        return ";"
    return '" "' if argument.kind == "quoted" else " "


class WordEditor:
    """Each edit raises Unsafe unless its word is spelled out in one of the editable files."""

    def __init__(self, tree: Tree, editable: Collection[str]) -> None:
        self._tree = tree
        self._editable = editable
        self._texts: dict[str, str] = {}

    def replace(self, word: Word, text: str) -> FileEdit:
        _, start, end = self._locate(word)
        return self._edit(word.file, start, end, text)

    def add_after(self, word: Word, texts: Sequence[str]) -> FileEdit:
        argument, _, end = self._locate(word)
        separator = separator_in(argument, word.text)
        return self._edit(word.file, end, end, "".join(separator + text for text in texts))

    def remove(self, words: Sequence[Word]) -> Iterator[FileEdit]:
        """An argument goes with its quotes. An element of a `;` list goes with one separator."""
        removed = {(word.file, word.start) for word in words}
        for word in words:
            argument, start, end = self._locate(word)
            elements = LIST_ELEMENT.finditer(argument.text)
            starts = [argument.start + element.start() for element in elements]
            kept = [other for other in starts if (word.file, other) not in removed]
            if not kept:
                quote_length = int(argument.kind == "quoted")
                start = argument.start - quote_length
                end = argument.start + len(argument.text) + quote_length
            elif kept[0] < start:
                start -= 1
            else:
                end += 1
            yield self._edit(word.file, start, end, "")

    def rewrites(self, edits: Iterable[FileEdit]) -> list[Rewrite]:
        by_file: dict[str, list[Edit]] = {}
        for file, edit in sorted(edits):
            by_file.setdefault(file, []).append(edit)
        return [
            Rewrite(file, self._texts[file], apply(self._texts[file], own))
            for file, own in by_file.items()
        ]

    def _locate(self, word: Word) -> tuple[Token, int, int]:
        """The argument that holds the word, and where the word starts and ends."""
        file, start = word.file, word.start
        if file not in self._editable:
            message = f"{word.text} is set in a file that other operators may read"
            raise Unsafe(file, word.line, message)
        if is_linked(self._tree, file):
            raise Unsafe(file, word.line, "the file is reached through a symbolic link")
        if file not in self._texts:
            self._texts[file] = read_exact(self._tree, file)
        if start is not None:
            end = start + len(word.text)
            for token in tokens(as_read(self._texts[file])):
                holds_word = token.start <= start and end <= token.start + len(token.text)
                if holds_word and token.kind in ("quoted", "unquoted"):
                    return token, start, end
        message = f"{word.text} is not written here as a plain or quoted word"
        raise Unsafe(file, word.line, message)

    def _edit(self, file: str, start: int, end: int, text: str) -> FileEdit:
        """The offsets are those of the CMake reader, which sees no BOM and no CRLF."""
        return file, in_exact_text(self._texts[file], Edit(start, end, text))
