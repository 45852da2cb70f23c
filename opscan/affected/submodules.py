"""Finds the submodules that a change moves, and the includes that they may serve."""

import re
from collections.abc import Iterator

from opscan.affected.include_graph import IncludeGraph
from opscan.cpp.scanner import is_sdk_header
from opscan.cpp.text.includes import is_system_header
from opscan.layout.gitmodules import GITMODULES, submodule_settings
from opscan.model import Repository
from opscan.tree import Unreadable
from opscan.tree.changes import Changes
from opscan.tree.paths import is_within

# Headers that are installed on the machine that builds, besides those that definitions include.
_INSTALLED_HEADER = re.compile(
    r"""
      [a-z_]+                                         # C++
    | (?: kernel | aclnn | aclrt | cpu ) [\w/]* \.h  # the SDK, for kernels and APIs
    | (?: lib | impl | \w+_api ) / .*
    | (?: base | err | graph | log | platform | register | runtime | tiling ) / .*
    | (?: torch\w* | ATen | c10 | gtest | gmock ) / .*
    """,
    re.VERBOSE,
)


class Submodules:
    def __init__(self, repository: Repository, changes: Changes, includes: IncludeGraph) -> None:
        self._layout = repository.layout
        self._tree = repository.tree
        self._changes = changes
        self._has_new_entries = GITMODULES in changes.files
        self._includes = includes

    def is_submodule(self, path: str) -> bool:
        if path in self._layout.submodules:
            return True
        # Below git's top there is no .gitmodules. Git leaves an empty directory or a checkout.
        if path == "." or not self._tree.is_directory(path):
            return False
        return self._tree.has_entry(f"{path}/.git") or not self._has_files(path)

    def below(self, directory: str) -> list[str]:
        return [
            submodule for submodule in self._layout.submodules if is_within(submodule, directory)
        ]

    def moved_by(self, changed: str) -> list[str]:
        """The submodules that may hold other code once this path has changed."""
        if changed == GITMODULES:
            return self._with_changed_entry()
        if self.is_submodule(changed) or self._was_removed(changed):
            return [changed]
        return []

    def includes_of_absent_files(self, submodule: str) -> Iterator[tuple[str, str]]:
        """Each includer and name that is not found, and that may be a file of the submodule."""
        is_checked_out = self._has_files(submodule)
        own_names = {submodule.rpartition("/")[2]}
        for file in self._layout.files(submodule):
            own_names.update(file.removeprefix(submodule + "/").split("/")[:-1])
        for includer, name in self._includes.includes():
            leads_into_it = not own_names.isdisjoint(name.split("/")[:-1])
            # Nothing tells what a submodule holds that is not checked out.
            may_be_in_it = leads_into_it or not (is_checked_out or _is_installed(name))
            if may_be_in_it and not self._includes.is_found(includer, name):
                yield includer, name

    def _has_files(self, directory: str) -> bool:
        return any(self._layout.files(directory))

    def _was_removed(self, path: str) -> bool:
        if not self._has_new_entries or self._tree.has_entry(path):
            return False
        for content in self._changes.earlier(GITMODULES):
            if content is None:
                return "." not in path.rpartition("/")[2]
            if _entry(content, path) is not None:
                return True
        return False

    def _with_changed_entry(self) -> list[str]:
        """Some builds check out a commit that the entry names, whatever commit git has recorded."""
        try:
            current = self._tree.read(GITMODULES)
        except Unreadable:
            return []
        versions = list(self._changes.earlier(GITMODULES))
        return [
            submodule
            for submodule in sorted(self._layout.submodules)
            if any(
                old is None or _entry(old, submodule) != _entry(current, submodule)
                for old in versions
            )
        ]


def _is_installed(header: str) -> bool:
    if is_system_header(header) or is_sdk_header(header):
        return True
    return bool(_INSTALLED_HEADER.fullmatch(header))


def _entry(gitmodules: bytes, path: str) -> dict[str, str] | None:
    return submodule_settings(gitmodules.decode("utf-8-sig", "surrogateescape")).get(path)
