"""Finds the files that include a file.

Every source is searched quickly for the names that it mentions. Only the sources that
mention the file's name are then read with care.
"""

import os
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cached_property, partial
from itertools import islice

from opscan import limits
from opscan.affected.cmake_needs import CMakeNeeds
from opscan.affected.computed_includes import ComputedName, computed_names
from opscan.affected.include_search import IncludeSearch
from opscan.affected.shared_build import SharedBuild
from opscan.cpp.text.includes import included_names, mentioned_names_and_macros
from opscan.definitions.ownership import Ownership
from opscan.facts import Problem
from opscan.model import Repository
from opscan.parallel import Runner
from opscan.tree import Unreadable, suffixes
from opscan.tree.base import UTF_16_MARKS

# Generated tables are large, and only their directives are read.
_SOURCE_BYTES = 16 * limits.FILE_BYTES
_FILES_PER_JOB = 32
_FILES_FOR_ANOTHER_PROCESS = 3000
_BY_MACRO = b"*"  # stands for a name that a macro makes
_MOST_HEADERS_WITH_MACROS = 200


class IncludeGraph:
    def __init__(
        self, repository: Repository, ownership: Ownership, cmake: CMakeNeeds, shared: SharedBuild
    ) -> None:
        self._repository = repository
        self._tree = repository.tree
        self._cmake = cmake
        self._search = IncludeSearch(repository, ownership, cmake, shared)
        self._includers: dict[str, list[str]] = {}
        self._names: dict[str, dict[str, list[str]]] = {}
        self.problems: list[Problem] = []  # sources whose includes could not be read
        # By the includer and the file: why it is not sure that the one includes the other.
        self.doubts: dict[tuple[str, str], Problem] = {}

    def includers(self, file: str) -> list[str]:
        """The files that include it directly, or that are links to it. It need not exist."""
        if file not in self._includers:
            base = os.path.basename(file)
            found = []
            for source in self._mentions.get(os.fsencode(base), ()):
                names = self._names_in(source).get(base, ())
                if any(self._search.can_mean(source, name, file) for name in names):
                    found.append(source)
            found += self._by_macro(file)
            self._includers[file] = list(dict.fromkeys(found + self._links.get(file, [])))
        return self._includers[file]

    def is_mentioned(self, file: str) -> bool:
        """Whether any source may include a file of this name, wherever that is."""
        return os.fsencode(os.path.basename(file)) in self._mentions

    def names_in(self, source: str) -> list[str]:
        """The names that a source includes. A file that cannot be read has none."""
        try:
            return [name for names in self._names_in(source).values() for name in names]
        except Unreadable:
            return []

    def _by_macro(self, file: str) -> Iterator[str]:
        base = os.path.basename(file)
        for source, name in self._computed:
            directory, last = os.path.split(name.pattern)
            if source == file or not fnmatchcase(base, last):
                continue
            if "*" not in name.pattern:
                if self._search.can_mean(source, name.pattern, file):
                    yield source
            elif file.endswith(suffixes.CODE) and not file.endswith(suffixes.COMPILED):
                known = directory.rpartition("*")[2].strip("/")
                if not known or self._search.can_mean(source, f"{known}/{base}", file):
                    message = f"a macro makes this name, so it counts as any {name.pattern}"
                    self.doubts[source, file] = Problem(source, name.line, message)
                    yield source

    @cached_property
    def _computed(self) -> list[tuple[str, ComputedName]]:
        """Vendored code makes the names of its own headers only."""
        is_vendored = self._repository.layout.is_vendored
        return [
            (source, name)
            for source in self._mentions.get(_BY_MACRO, ())
            for name in computed_names(self._text(source), partial(self._headers_in, source))
            if "*" not in name.pattern or not is_vendored(source)
        ]

    def _headers_in(self, source: str) -> Iterator[str]:
        """The texts of the headers that a source may include, directly or not."""
        search = self._repository.scanner.header_search
        files = {source: None}
        waiting = [source]
        for includer in islice(waiting, _MOST_HEADERS_WITH_MACROS):
            for name in self.names_in(includer):
                for found in search.candidates(includer, name):
                    if found.path not in files and self._search.can_mean(
                        includer, name, found.path
                    ):
                        files[found.path] = None
                        waiting.append(found.path)
                        yield self._text(found.path)

    def _text(self, file: str) -> str:
        return self._tree.text_or_empty(file, _SOURCE_BYTES)  # `problems` has any fault

    def includes(self) -> Iterator[tuple[str, str]]:
        """Each source with each name that it includes. This reads every source with care."""
        for source in sorted({source for sources in self._mentions.values() for source in sources}):
            for names in self._names_in(source).values():
                for name in names:
                    yield source, name

    def is_found(self, includer: str, name: str) -> bool:
        return self._search.is_found(includer, name)

    @property
    def _files(self) -> dict[str, None]:
        return self._repository.scanner.header_search.files

    @cached_property
    def _links(self) -> dict[str, list[str]]:
        """The symbolic links to each file. Those in a linked directory count too."""
        files = self._files  # listing them is what finds the links
        layout = self._repository.layout
        links: dict[str, list[str]] = {}
        for link in list(layout.links):
            for file in [link] if link in files else layout.files(link):
                links.setdefault(self._tree.resolve(file), []).append(file)
        return links

    @cached_property
    def _mentions(self) -> dict[bytes, list[str]]:
        """The sources that may include a file, by the last part of its name."""
        runner = self._repository.runner
        if len(self._files) < _FILES_FOR_ANOTHER_PROCESS:
            mentions, problems = self._read_mentions(runner)
        else:  # The CMake is needed next, and its start cannot be shared among processes.
            mentions, problems = runner.beside(self._read_mentions, self._cmake.prepare)
        self.problems += problems
        return mentions

    def _read_mentions(self, runner: Runner) -> tuple[dict[bytes, list[str]], list[Problem]]:
        problems: list[Problem] = []
        sources = []
        others: dict[bytes, list[str]] = {}
        for file in self._files:
            if file.endswith(suffixes.CODE):
                sources.append(file)
            else:
                others.setdefault(os.fsencode(file.rpartition("/")[2]), []).append(file)
        mentions: dict[bytes, list[str]] = {}
        while sources:
            glanced = self._glance_at_all(runner, sources, problems)
            sources = []
            for source, name in glanced:
                mentions.setdefault(name, []).append(source)
                # A file of any other kind is a source too, once something includes it.
                sources += others.pop(name, ())
        return mentions, problems

    def _glance_at_all(
        self, runner: Runner, sources: Sequence[str], problems: list[Problem]
    ) -> Iterator[tuple[str, bytes]]:
        jobs = [
            sources[start : start + _FILES_PER_JOB]
            for start in range(0, len(sources), _FILES_PER_JOB)
        ]
        results = runner.map(lambda job: list(map(self._glance, job)), jobs, "Reading includes")
        for job, glances in zip(jobs, results, strict=True):
            for source, glance in zip(job, glances, strict=True):
                if isinstance(glance, Problem):
                    problems.append(glance)
                else:
                    yield from ((source, name) for name in glance.splitlines())

    def _glance(self, file: str) -> bytes | Problem:
        """The last part of each name that the file may include, one on each line."""
        try:
            content = self._tree.read(file, _SOURCE_BYTES)
        except Unreadable as error:
            if not self._tree.exists(file):
                return b""  # a broken link includes nothing
            return Problem(file, 1, f"{error}, so its includes are not known")
        if file.endswith(suffixes.CODE) and content.startswith(UTF_16_MARKS):
            return Problem(file, 1, "is UTF-16, so its includes are not known; save it as UTF-8")
        last_parts = {
            name.replace(b"\\", b"/").rpartition(b"/")[2].strip() or _BY_MACRO
            for name in mentioned_names_and_macros(content)
        }
        return b"\n".join(sorted(last_parts))

    def _names_in(self, file: str) -> dict[str, list[str]]:
        """The names that a file includes, by their last part."""
        if file not in self._names:
            by_last_part = self._names[file] = {}
            for name in sorted(included_names(self._tree.read(file, _SOURCE_BYTES))):
                by_last_part.setdefault(os.path.basename(name), []).append(name)
        return self._names[file]
