"""What a run of a build's CMake has shown. Every fact has its file and line."""

from collections.abc import Collection
from typing import NamedTuple

from opscan.facts import Problem
from opscan.tree import patterns

EXPORTING = ("CACHE", "PARENT_SCOPE")  # The run records either as the last argument of a set().


class Word(NamedTuple):
    """One element of an argument.

    Unknown text is `**`, or `${NAME}` if the command line may give it.
    A path in the tree starts with `/` for the root.
    """

    text: str
    file: str  # where it is spelled out, or else where its command stands
    line: int
    start: int | None = None  # the offset of its text in the file, if it is spelled out
    doubt: Problem | None = None  # why it may be missing, or may be another


class Call(NamedTuple):
    """A command as it ran. Besides CMake's own, those of `Event` in the evaluator occur."""

    name: str
    arguments: tuple[Word, ...]
    inputs: frozenset[str]  # the variables from the command line that reach its arguments
    written: tuple[str, ...]  # its arguments before they were expanded
    file: str
    line: int
    directory: str  # CMAKE_CURRENT_SOURCE_DIR
    doubt: Problem | None  # why it may not run
    caller: "Call | None"  # the call of the function or macro that it stands in
    definition: tuple[str, int] | None  # the file and line of the function or macro
    keywords: frozenset[str]  # those that the function or macro parses

    @property
    def origin(self) -> "Call":
        """The command in the directory's own files that led to this one."""
        return self.caller.origin if self.caller else self

    @property
    def callers(self) -> "list[Call]":
        """The calls that it stands in, the innermost first."""
        return [self.caller, *self.caller.callers] if self.caller else []

    @property
    def is_exported(self) -> bool:
        """Whether it is a set() that outlives its scope."""
        return self.name == "set" and any(word.text in EXPORTING for word in self.arguments[-1:])

    def after(self, keyword: str, others: Collection[str] = ()) -> list[Word]:
        """The words between a keyword and the next one.

        If the keywords of the command are not known, any word in capitals is taken for one.
        """
        words = []
        is_after = False
        for word in self.arguments:
            is_guessed = (
                keyword not in self.keywords and word.text.isupper() and word.text.isidentifier()
            )
            if word.text == keyword:
                is_after = True
            elif word.text in self.keywords or word.text in others or is_guessed:
                is_after = is_after and word.doubt is not None
            elif is_after:
                words.append(word)
        return words


class Source(NamedTuple):
    """A file that the build compiles."""

    path: str  # from the root; a pattern if a part of it is not known
    target: str
    file: str  # of the command in the directory's own files that led to it
    line: int
    doubt: Problem | None  # why it may not be compiled


class Glob(NamedTuple):
    """A pattern that was looked up, whether or not it found anything."""

    pattern: str  # from the root
    as_given: str  # with `/` for the root, and with its `.` and `..`
    is_recursive: bool
    doubt: Problem | None


class NamedPath(NamedTuple):
    """A file or directory that a command may name. It need not exist."""

    pattern: str  # from the root; `*` stays within a name, and `**` is any text
    file: str
    line: int
    command: str
    directory: str  # whose CMake runs the command

    def matches(self, path: str) -> bool:
        return patterns.fits(path, self.pattern)
