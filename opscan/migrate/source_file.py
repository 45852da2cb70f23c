"""A file with definitions, and the local headers that it reads in any build."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from opscan.cpp.text.lexer import lex
from opscan.editing.cpp_calls import Site, find_sites
from opscan.editing.cpp_outline import Outline
from opscan.editing.edits import as_read, read_exact
from opscan.facts import FileScan
from opscan.model import Repository

DEFINE = re.compile(r"#\s*define\s+(\w+)")


class SourceFile:
    """Nothing is read until one of the file's calls may move. Reading raises Unreadable."""

    def __init__(self, repository: Repository, scan: FileScan, headers: Sequence[str]) -> None:
        self.repository = repository
        self.scan = scan
        self.file = scan.file
        self._headers = headers

    @cached_property
    def outline(self) -> Outline:
        return Outline(self._texts[self.file])

    @cached_property
    def sites(self) -> list[Site]:
        return find_sites(self.outline)

    @cached_property
    def macros(self) -> frozenset[str]:
        """The names that the file or its headers define, or that the user gave with -D."""
        names = [name for name, macro in self.repository.macros.items() if macro is not None]
        for text in self._texts.values():
            names += DEFINE.findall(text)
        return frozenset(names)

    @cached_property
    def hinted_lines(self) -> frozenset[int]:
        """The lines whose SoCs an `opscan: socs=` comment gives."""
        return frozenset(lex(as_read(self.outline.text)).hints)

    def outlines_with(self, pattern: re.Pattern[str]) -> Iterator[tuple[str, Outline]]:
        """Yield the file and each of its headers, if the pattern occurs in its text."""
        for file, text in self._texts.items():
            if pattern.search(text):
                yield file, self.outline if file == self.file else Outline(text)

    @cached_property
    def _texts(self) -> dict[str, str]:
        return {
            file: read_exact(self.repository.tree, file) for file in (self.file, *self._headers)
        }
