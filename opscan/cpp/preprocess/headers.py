"""Finds the files that `#include` names, and reads each only once."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence

from opscan.cpp.opdef import sdk
from opscan.cpp.text.lexer import Source, lex
from opscan.tree import Tree

_COMMON_INCLUDE_DIRS = ("common/inc", "common/include", "common")
_OPERATOR_INCLUDE_DIRS = ("op_host", "op_kernel")
_SIGNS_OF_DEFINITION = (b"\0", *(name.encode() for name in (*sdk.FILE_SCOPE_MACROS, sdk.BY_NAME)))
_SYSTEM_HEADER = re.compile(
    r"(?:sys|linux|bits)/.*|(?:std[a-z]+|strings?|assert|ctype|dlfcn|errno|fcntl|float|inttypes|limits|math|pthread"
    r"|securec|signal|time|unistd)\.h"
)
_INCLUDE = re.compile(rb'#[ \t]*include[ \t]*("[^"\n]+"|<[^>\n]+>)')


def included_name(argument: str) -> tuple[str, bool] | None:
    """The file that follows `#include`, and whether it is in quotes; None if a macro stands there."""
    argument = argument.strip()
    closing = {'"': '"', "<": ">"}.get(argument[:1])
    if closing is None:
        return None
    return argument[1:].partition(closing)[0].strip().replace("\\", "/"), closing == '"'


def is_system_header(name: str) -> bool:
    """Whether a header that was not found is surely the compiler's or the system's, and so hides no registration."""
    return (name.islower() and "." not in name) or bool(_SYSTEM_HEADER.fullmatch(name))


class Headers:
    def __init__(self, tree: Tree, include_dirs: Sequence[str] = ()) -> None:
        self.tree = tree
        self._shared_dirs = [*include_dirs, "", *_COMMON_INCLUDE_DIRS]
        self._shared: dict[str, str | None] = {}
        self._sources: dict[str, Source] = {}
        self._glances: dict[str, set[str] | None] = {}

    def find(self, name: str, quoted: bool, including_file: str) -> str | None:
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
        if any(word in content for word in _SIGNS_OF_DEFINITION):
            return None
        names = filter(
            None, (included_name(each.decode("utf-8", "surrogateescape")) for each in _INCLUDE.findall(content))
        )
        return {
            found
            for name, quoted in names
            if not sdk.declares_registry(name) and (found := self.find(name, quoted, path))
        }

    def source(self, path: str) -> Source:
        if path not in self._sources:
            self._sources[path] = lex(self.tree.text(path))
        return self._sources[path]
