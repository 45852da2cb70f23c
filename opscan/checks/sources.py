"""The source text around a finding, so that the finding can point at the line to change."""

import re
from collections.abc import Iterator

from opscan.cpp.text.comments import blank_comments
from opscan.cpp.text.lexer import BrokenSource, lex
from opscan.facts import Registration, Step
from opscan.tree import Tree

_LONGEST_CALL = 8  # lines


class Sources:
    """Each file is read when a finding first needs it."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._lines: dict[str, list[str]] = {}
        self._code_lines: dict[str, list[str]] = {}
        self._answered_lines: dict[str, set[int]] = {}

    def lines(self, file: str) -> list[str]:
        if file not in self._lines:
            self._lines[file] = self._tree.text_or_empty(file).split("\n")
        return self._lines[file]

    def code_lines(self, file: str) -> list[str]:
        """The lines of a C++ file without their comments."""
        if file not in self._code_lines:
            self._code_lines[file] = blank_comments(self._tree.text_or_empty(file)).split("\n")
        return self._code_lines[file]

    def is_answered_by_hand(self, registration: Registration) -> bool:
        """Whether an `opscan: socs=` comment stands for the call."""
        file = registration.file
        if file not in self._answered_lines:
            try:
                self._answered_lines[file] = set(lex(self._tree.text_or_empty(file)).hints)
            except BrokenSource:
                self._answered_lines[file] = set()
        return registration.line in self._answered_lines[file]

    def place_of(self, registration: Registration) -> tuple[str, int]:
        """The innermost call that spells out the SoC or the arch, or else the registering call."""
        return next(self.calls_naming(registration), (registration.file, registration.line))

    def calls_naming(self, registration: Registration) -> Iterator[tuple[str, int]]:
        """The calls that spell out the SoC or the arch, the innermost first.

        They are the registering call, and the calls of the helpers and macros around it.
        """
        name = re.escape(registration.arch or registration.soc)
        word = re.compile(rf"(?<!\w){name}(?!\w)", re.IGNORECASE)
        calls: list[Registration | Step] = [registration, *reversed(registration.via)]
        for call in calls:
            code = "\n".join(statement_lines(self.code_lines(call.file), call.line))
            if word.search(code.partition(";")[0]):
                yield call.file, call.line


def statement_lines(lines: list[str], line: int) -> list[str]:
    """Enough lines to hold the statement that starts on a line."""
    return lines[line - 1 : line - 1 + _LONGEST_CALL]
