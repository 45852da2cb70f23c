"""Finds the files that include a file.

Every source is searched quickly for the names that it mentions. Only the sources that
mention the file's name are then read with care.
"""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property

from opscan import limits
from opscan.affected.cmake_needs import CMakeNeeds
from opscan.affected.include_search import IncludeSearch
from opscan.cpp.text.includes import included_names, mentioned_names
from opscan.definitions.ownership import Ownership
from opscan.facts import Problem
from opscan.model import Repository
from opscan.tree import Unreadable, suffixes

# Generated tables are large, and only their directives are read.
_SOURCE_BYTES = 16 * limits.FILE_BYTES
_FILES_PER_JOB = 32
_UTF_16_MARKS = (b"\xff\xfe", b"\xfe\xff")


class IncludeGraph:
    def __init__(self, repository: Repository, ownership: Ownership, cmake: CMakeNeeds) -> None:
        self._repository = repository
        self._tree = repository.tree
        self._search = IncludeSearch(repository, ownership, cmake)
        self._includers: dict[str, list[str]] = {}
        self._names: dict[str, dict[str, list[str]]] = {}
        self.problems: list[Problem] = []  # sources whose includes could not be read

    def includers(self, file: str) -> list[str]:
        """The files that include it directly, or that are links to it. It need not exist."""
        if file not in self._includers:
            base = os.path.basename(file)
            found = []
            for source in self._mentions.get(os.fsencode(base), ()):
                names = self._names_in(source).get(base, ())
                if any(self._search.can_mean(source, name, file) for name in names):
                    found.append(source)
            self._includers[file] = found + self._links.get(file, [])
        return self._includers[file]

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
        sources = []
        others: dict[bytes, list[str]] = {}
        for file in self._files:
            if file.endswith(suffixes.CODE):
                sources.append(file)
            else:
                others.setdefault(os.fsencode(file.rpartition("/")[2]), []).append(file)
        mentions: dict[bytes, list[str]] = {}
        while sources:
            glanced = self._glance_at_all(sources)
            sources = []
            for source, name in glanced:
                mentions.setdefault(name, []).append(source)
                # A file of any other kind is a source too, once something includes it.
                sources += others.pop(name, ())
        return mentions

    def _glance_at_all(self, sources: Sequence[str]) -> Iterator[tuple[str, bytes]]:
        jobs = [
            sources[start : start + _FILES_PER_JOB]
            for start in range(0, len(sources), _FILES_PER_JOB)
        ]
        results = self._repository.runner.map(
            lambda job: list(map(self._glance, job)), jobs, "Reading includes"
        )
        for job, glances in zip(jobs, results, strict=True):
            for source, glance in zip(job, glances, strict=True):
                if isinstance(glance, Problem):
                    self.problems.append(glance)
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
        if file.endswith(suffixes.CODE) and content.startswith(_UTF_16_MARKS):
            return Problem(file, 1, "is UTF-16, so its includes are not known; save it as UTF-8")
        last_parts = {
            name.replace(b"\\", b"/").rpartition(b"/")[2].strip()
            for name in mentioned_names(content)
        }
        return b"\n".join(sorted(last_parts))

    def _names_in(self, file: str) -> dict[str, list[str]]:
        """The names that a file includes, by their last part."""
        if file not in self._names:
            by_last_part = self._names[file] = {}
            for name in sorted(included_names(self._tree.read(file, _SOURCE_BYTES))):
                by_last_part.setdefault(os.path.basename(name), []).append(name)
        return self._names[file]
