"""Who includes a file. Every source is glanced at once; only those that name the file are looked at closely."""

import os
from functools import cached_property
from itertools import chain

from opscan import limits
from opscan.cpp.text.includes import included_names, mentioned_names
from opscan.facts import Problem
from opscan.planning.include_search import IncludeSearch
from opscan.repo.ownership import Ownership
from opscan.repo.repository import Repository
from opscan.tree import Unreadable, suffixes

_SOURCE_BYTES = 16 * limits.FILE_BYTES  # generated tables are large, and only their directives are read
_FILES_PER_JOB = 32


class IncludeGraph:
    def __init__(self, repository: Repository, ownership: Ownership) -> None:
        self._repository, self._ownership = repository, ownership
        self._includers: dict[str, list[str]] = {}
        self._included: dict[str, list[str]] = {}
        self.problems: list[Problem] = []  # sources whose includes could not be read

    @cached_property
    def files(self) -> dict[str, None]:
        layout = self._repository.layout
        return dict.fromkeys(each for each in layout.all_files() if not layout.is_configured_out(each))

    def includers(self, file: str) -> list[str]:
        """The files that include it directly. It need not exist any more."""
        if file not in self._includers:
            base = os.path.basename(file)
            self._includers[file] = [
                each
                for each in self._mentions.get(os.fsencode(base), ())
                if any(
                    os.path.basename(name) == base and self._search.can_mean(each, name, file)
                    for name in self._names_in(each)
                )
            ] + self._links.get(file, [])
        return self._includers[file]

    @cached_property
    def _search(self) -> IncludeSearch:
        return IncludeSearch(self._repository, self._ownership, self.files)

    @cached_property
    def _links(self) -> dict[str, list[str]]:
        """A change to a file also changes every link to it."""
        tree, links = self._repository.tree, dict[str, list[str]]()
        for link in list(self._repository.layout.links):
            for file in [link] if link in self.files else self._repository.layout.files(link):
                links.setdefault(tree.resolve(file), []).append(file)
        return links

    @cached_property
    def _mentions(self) -> dict[bytes, list[str]]:
        """The sources that may include a file, by the last part of its name."""
        mentions: dict[bytes, list[str]] = {}
        unread = [each for each in self.files if not each.endswith(suffixes.CODE)]
        sources = [each for each in self.files if each.endswith(suffixes.CODE)]
        while sources:
            jobs = [sources[start : start + _FILES_PER_JOB] for start in range(0, len(sources), _FILES_PER_JOB)]
            glances = self._repository.runner.map(lambda job: [*map(self._glance, job)], jobs, "Reading includes")
            for file, names in zip(sources, chain.from_iterable(glances), strict=True):
                if isinstance(names, Problem):
                    self.problems.append(names)
                    continue
                for name in names.splitlines():
                    mentions.setdefault(name, []).append(file)
            # A file of any other kind is a source too, if something includes it.
            sources = [each for each in unread if os.fsencode(each.rpartition("/")[2]) in mentions]
            unread = sorted(set(unread) - set(sources)) if sources else []
        return mentions

    def _glance(self, file: str) -> bytes | Problem:
        """The last part of each name that the file may include, one a line."""
        try:
            content = self._repository.tree.read(file, _SOURCE_BYTES)
        except Unreadable as error:
            is_dangling = not self._repository.tree.exists(file)
            return b"" if is_dangling else Problem(file, 1, f"{error}, so its includes are not known")
        if file.endswith(suffixes.CODE) and content.startswith((b"\xff\xfe", b"\xfe\xff")):
            return Problem(file, 1, "is UTF-16, so its includes are not known; save it as UTF-8")
        names = mentioned_names(content)
        return b"\n".join({each.replace(b"\\", b"/").rpartition(b"/")[2].strip() for each in names})

    def _names_in(self, file: str) -> list[str]:
        if file not in self._included:
            content = self._repository.tree.read(file, _SOURCE_BYTES)
            self._included[file] = sorted(included_names(content))
        return self._included[file]
