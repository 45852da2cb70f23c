"""Finds the headers through which others call a source file.

Such a file is linked, not included.
"""

import os
from collections.abc import Iterable

from opscan.affected.include_graph import IncludeGraph
from opscan.definitions.ownership import Ownership
from opscan.layout.directories import DEFINITION_SUFFIX, KERNEL_DIR, OperatorDir
from opscan.layout.roles import SHARED_DIR, is_test_or_example
from opscan.model import Repository
from opscan.tree import suffixes
from opscan.tree.paths import parent


class Declarations:
    """Takes `x.h` for the header of `x.cpp`.

    An operator's source that has no such header may implement any of its own that it includes.
    """

    def __init__(
        self, repository: Repository, ownership: Ownership, includes: IncludeGraph
    ) -> None:
        self._layout = repository.layout
        self._includes = includes
        self._ownership = ownership
        # By the directory that was searched, and then by stem.
        self._headers: dict[str, dict[str, list[str]]] = {}

    def headers_of(self, file: str) -> list[str]:
        if not file.endswith(suffixes.HOST_SOURCES):
            return []
        holder = self._ownership.holder(file)
        if holder and (KERNEL_DIR in file.split("/") or is_test_or_example(file)):
            return []  # a kernel or a test is a program of its own
        if holder is None:
            headers = self._headers_below(_top_of_shared_code(file)).get(_stem(file), [])
            return [header for header in headers if self._ownership.holder(header) is None]
        of_same_name = self._own_headers(holder, [_stem(file)])
        if of_same_name or file.endswith(DEFINITION_SUFFIX):
            return of_same_name
        headers = self._own_headers(holder, self._headers_below(holder.path))
        return [header for header in headers if file in self._includes.includers(header)]

    def _own_headers(self, holder: OperatorDir, stems: Iterable[str]) -> list[str]:
        by_stem = self._headers_below(holder.path)
        headers = [header for stem in stems for header in by_stem.get(stem, ())]
        headers = [header for header in headers if self._ownership.holder(header) == holder]
        # An operator often gives its kernel's header the name of its API's.
        return [header for header in headers if KERNEL_DIR not in header.split("/")]

    def _headers_below(self, directory: str) -> dict[str, list[str]]:
        if directory not in self._headers:
            by_stem = self._headers[directory] = {}
            for file in self._layout.files(directory):
                if file.endswith(suffixes.HEADERS):
                    by_stem.setdefault(_stem(file), []).append(file)
        return self._headers[directory]


def _top_of_shared_code(file: str) -> str:
    """The directory above both the source and its header, as with `common/src` and `common/inc`."""
    parts = file.split("/")[:-1]
    if SHARED_DIR in parts:
        return "/".join(parts[: parts.index(SHARED_DIR) + 1])
    if "src" in parts[1:]:
        return "/".join(parts[: parts.index("src", 1)])
    return parent(file)


def _stem(file: str) -> str:
    return os.path.splitext(os.path.basename(file))[0]
