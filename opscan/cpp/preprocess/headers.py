"""Finds the files that `#include` names, and reads each only once."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from opscan.cpp.text.includes import Include, mentioned_names
from opscan.cpp.text.lexer import Source, lex
from opscan.tree import Tree

_COMMON_INCLUDE_DIRS = ("common/inc", "common/include", "common")
_OPERATOR_INCLUDE_DIRS = ("op_host", "op_kernel")
_SYSTEM_HEADER = re.compile(
    r"(?:sys|linux|bits)/.*|(?:std[a-z]+|strings?|assert|ctype|dlfcn|errno|fcntl|float|inttypes|limits|math|pthread"
    r"|securec|signal|time|unistd)\.h"
)


class Library(NamedTuple):
    """What the preprocessor must be told about a library whose headers it does not read."""

    macros: Collection[str]  # these keep the library's meaning, whatever a file defines them as
    telling_words: Collection[str]  # a file that uses the library has one of these
    declares_registry: Callable[[str], bool]
    may_provide: Callable[[str], bool]


class Headers:
    def __init__(self, tree: Tree, include_dirs: Sequence[str], library: Library) -> None:
        self.library = library
        self._signs = [b"\0", *(word.encode() for word in library.telling_words)]
        self.tree = tree
        self._shared_dirs = [*include_dirs, "", *_COMMON_INCLUDE_DIRS]
        self._shared: dict[str, str | None] = {}
        self._sources: dict[str, Source] = {}
        self._glances: dict[str, set[str] | None] = {}

    def is_external(self, name: str) -> bool:
        is_system = (name.islower() and "." not in name) or _SYSTEM_HEADER.fullmatch(name)
        return bool(is_system) or self.library.may_provide(name)

    def find(self, include: Include, including_file: str) -> str | None:
        name, quoted = include
        if self.library.declares_registry(name):
            return None
        if not quoted and "." not in name:  # the standard library
            return None
        if name not in self._shared:
            self._shared[name] = self._first_file(self._shared_dirs, name)
        return self._first_file(self._own_dirs(including_file, quoted), name) or self._shared[name]

    def _first_file(self, directories: Iterable[str], name: str) -> str | None:
        for directory in directories:
            path = self.tree.from_root(os.path.join(directory, name))
            if self.tree.is_file(path):
                return path
        return None

    def _own_dirs(self, including_file: str, quoted: bool) -> Iterator[str]:
        if quoted:
            yield os.path.dirname(including_file)
        operator, found, _ = f"./{including_file}".rpartition("/op_host/")
        if found:
            yield from (os.path.join(operator, each) for each in _OPERATOR_INCLUDE_DIRS)

    def mentions_definition(self, path: str, content: bytes) -> bool:
        """Whether a file, or any local header that it may include, holds a word that a definition needs."""
        seen, waiting = {path}, [self._glance(path, content)]
        while waiting:
            if (included := waiting.pop()) is None:
                return True
            for header in included - seen:
                seen.add(header)
                if header not in self._glances:
                    self._glances[header] = self._glance(header, self.tree.read(header))
                waiting.append(self._glances[header])
        return False

    def _glance(self, path: str, content: bytes) -> set[str] | None:
        """The local headers that a file names, or None if it has such a word itself, or is no plain text."""
        if any(word in content for word in self._signs):
            return None
        names = (name.decode("utf-8", "surrogateescape").strip() for name in mentioned_names(content))
        return {found for name in names if (found := self.find(Include(name.replace("\\", "/"), True), path))}

    def source(self, path: str) -> Source:
        if path not in self._sources:
            self._sources[path] = lex(self.tree.text(path))
        return self._sources[path]
