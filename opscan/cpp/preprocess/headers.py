"""Decides which file an `#include` means, and reads each file only once.

`text/header_search.py` finds the files that fit a name. This module says which of them to trust.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from opscan.cpp.text.header_search import Candidate, HeaderSearch, Place
from opscan.cpp.text.includes import Include, is_system_header, mentioned_includes
from opscan.cpp.text.lexer import Source, lex
from opscan.tree import Tree, Unreadable, suffixes
from opscan.tree.paths import is_within


class Library(NamedTuple):
    """What the preprocessor must be told about a library whose headers it does not read."""

    macros: Collection[str]  # They keep the library's meaning, whatever a file defines them as.
    has_header: Callable[[str], bool]
    # A file of the repository is a stand-in for the library's own if both of these hold for it.
    is_stand_in_name: Callable[[str], bool]
    is_stand_in_content: Callable[[bytes], bool]


class Lookup(NamedTuple):
    """The files that an `#include` may mean."""

    trusted: tuple[str, ...] = ()  # the most likely first
    doubtful: tuple[str, ...] = ()  # They fit the name, but are hardly on the include path.
    is_external: bool = False  # If no file is found, it is the library's or the system's.
    is_settled: bool = True  # False if it is missing, or if a thorough search may find other files.


_EXTERNAL = Lookup(is_external=True)


# For a source and a macro, each value that some build gives to it. None stands for no value.
BuildValues = Callable[[str, str], Sequence[str | None]]


class Headers:
    """What the sources of one repository take from outside: headers, and the build's macros."""

    def __init__(
        self, tree: Tree, search: HeaderSearch, library: Library, build_values: BuildValues
    ) -> None:
        self.tree = tree
        self.search = search
        self.library = library
        self.build_values = build_values
        self._sources: dict[str, Source] = {}
        self._is_external: dict[str, bool] = {}

    def source(self, path: str) -> Source:
        if path not in self._sources:
            self._sources[path] = lex(self.tree.text(path))
        return self._sources[path]

    def is_external(self, name: str) -> bool:
        """Whether the library or the system is known to have a header of this name."""
        if name not in self._is_external:
            self._is_external[name] = self.library.has_header(name) or is_system_header(name)
        return self._is_external[name]

    def look_up(self, include: Include, includer: str, is_thorough: bool = True) -> Lookup:
        """Find the files.

        Only a thorough search lists the whole tree, and only if nothing settles the name.
        """
        name, is_quoted = include
        if not is_quoted and "." not in name:  # the standard library
            return _EXTERNAL
        is_external = self.is_external(name) or self.library.is_stand_in_name(name)
        if is_quoted and (path := self.search.beside(includer, name)):
            return Lookup(self._usable(name, [path]), is_external=is_external)

        configured = self.search.configured(name)
        is_settled = True
        if self.is_external(name):
            candidates = self.search.shared_nearby(includer, name)
            if not candidates:
                return _EXTERNAL
        elif is_thorough and not configured:
            candidates = self.search.candidates(includer, name, is_quoted=False)
        else:
            candidates = self.search.nearby(includer, name, is_quoted=False)
            is_settled = configured is not None
        # A header that includes its own name means another file, as with `#include_next`.
        candidates = [candidate for candidate in candidates if candidate.path != includer]

        if configured and configured != includer:
            # `include-dirs` is the user's word.
            # Only the operator's own directories may come before it.
            own = [path for place, path in candidates if place is Place.OWN]
            return Lookup(self._usable(name, [*own, configured]), is_external=is_external)
        paths = self._most_likely(includer, candidates)
        doubtful = () if paths else tuple(candidate.path for candidate in candidates)
        is_missing = not paths and not is_external
        return Lookup(
            self._usable(name, paths), doubtful, is_external, is_settled and not is_missing
        )

    def has_definition_file(self, host: str) -> bool:
        try:
            return any(name.endswith("_def.cpp") for name in self.tree.entries(host).files)
        except Unreadable:
            return False

    def _most_likely(self, includer: str, candidates: list[Candidate]) -> list[str]:
        likely = [path for place, path in candidates if place <= Place.SHARED]
        if len(likely) > 1:
            # A header of the operator itself hides those of that name in other operators.
            owners = {path: self.search.owner(path) for path in likely}
            own = [path for path, owner in owners.items() if owner and is_within(includer, owner)]
            if own:
                likely = [path for path in likely if path in own or owners[path] is None]
        if likely:
            return likely
        return [
            path
            for place, path in candidates
            if place is Place.FOREIGN and self._is_shared_host_code(path)
        ]

    def _is_shared_host_code(self, path: str) -> bool:
        """A directory such as foreach_utils/op_host/ has no definition, and serves others."""
        host = self.search.host_dir(path)
        return host is not None and not self.has_definition_file(host)

    def _usable(self, name: str, paths: list[str]) -> tuple[str, ...]:
        """Leave out the stand-ins for the library's headers, and keep one copy of each file."""
        if self.library.is_stand_in_name(name):
            paths = [path for path in paths if not self._is_stand_in(path)]
        if len(paths) < 2:
            return tuple(paths)
        distinct: dict[str | bytes, str] = {}
        for path in paths:
            distinct.setdefault(self._identity(path), path)
        return tuple(distinct.values())

    def _identity(self, path: str) -> str | bytes:
        """Return a value that is equal for links to one file, and for equivalent copies."""
        try:
            content = self.tree.read(path)
        except Unreadable:
            return path
        # Two copies may still differ in the headers beside them.
        if any(self.search.beside(path, include.name) for include in mentioned_includes(content)):
            return self.tree.resolve(path)
        return content

    def _is_stand_in(self, path: str) -> bool:
        try:
            return self.library.is_stand_in_content(self.tree.read(path))
        except Unreadable:
            return False  # It is reported when the preprocessor reads it.


class IncludeLine(NamedTuple):
    name: str
    file: str
    line: int


class MissingHeader(NamedTuple):
    include: IncludeLine
    row: int  # of the unit, that its code would precede
    doubtful: tuple[str, ...]  # the files that fit its name, but that were not trusted
    stands_for_code: bool  # whether it is included in the way that code is, and not declarations


# The file to take for each `#include` that several files fit, by the paths of all those files.
Choices = Mapping[tuple[str, ...], str]


class HeaderUse:
    """Finds the headers for one scan of one file, and notes what the scan depends on."""

    def __init__(self, headers: Headers, choices: Choices) -> None:
        self.headers = headers
        self._choices = choices
        self.names: dict[str, None] = {}  # all that were looked up
        self.ambiguous: dict[tuple[str, ...], IncludeLine] = {}
        self.missing: dict[MissingHeader, None] = {}

    def look_up(self, include: Include, includer: str) -> Lookup:
        self.names[include.name] = None
        return self.headers.look_up(include, includer)

    def may_hold_library_macro(self, path: str) -> bool:
        try:
            content = self.headers.tree.read(path)
        except Unreadable:
            return True
        library = self.headers.library
        names_macro = any(macro.encode() in content for macro in library.macros)
        return names_macro and not library.is_stand_in_content(content)

    def choose(self, paths: tuple[str, ...], include: IncludeLine) -> str:
        if len(paths) > 1:
            self.ambiguous.setdefault(paths, include)
        return self._choices.get(paths, paths[0])


def holds_declarations(name: str) -> bool:
    """Whether a file is named as a header. One such as `socs.inc` or `table.def` holds code."""
    return name.endswith(suffixes.HEADERS) or "." not in name


def include_dir_for(name: str, path: str) -> str | None:
    """Return the directory from which the name leads straight down to this file."""
    if not f"/{path}".endswith(f"/{name}"):
        return None
    return path[: -len(name)].rstrip("/") or "."
