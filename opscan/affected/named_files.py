"""Finds the operators whose CMake compiles, copies or includes a file that is not their own."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import repeat
from typing import NamedTuple

from opscan.affected.cmake_needs import CMakeNeeds, file_to_blame
from opscan.builds.facts import Glob, NamedPath
from opscan.cmake import CMAKE_FILE
from opscan.definitions.ownership import Ownership
from opscan.facts import Problem
from opscan.model import Repository
from opscan.tree import patterns, suffixes
from opscan.tree.paths import is_within, parent
from opscan.tree.patterns import ANYTHING

_WILDCARD = re.compile(r"[*?\[]")
# These commands take all the files of a directory. Others name it only as a place to search.
_TAKES_DIRECTORY = re.compile(r"file|install|add_subdirectory|add_\w*sources\w*")
_COMPILES = re.compile(r"\w*_(?:sources|library|executable)\w*|include")
_ONLY_LOOKS = re.compile(r"exists|message|\w*_directories")


class Use(NamedTuple):
    user: str  # an operator directory
    cmake_file: str  # that names the file


class _Claim(NamedTuple):
    """A path that CMake names, and the operator directories that are built with it."""

    path: NamedPath
    users: list[str]
    is_from_parent: bool
    callers: Sequence[
        str
    ] = ()  # for the path of a macro: the CMake file of each user that calls it


class NamedFiles:
    def __init__(self, repository: Repository, ownership: Ownership, cmake: CMakeNeeds) -> None:
        self._repository = repository
        self._ownership = ownership
        self._cmake = cmake

    def uses_of(self, file: str) -> Iterator[Use]:
        names = file.split("/")
        starts = [
            "/".join(names[:length]) for length in range(min(len(names), self._deepest_start) + 1)
        ]
        for key in (*starts, f"{ANYTHING}/{names[-1]}"):
            for claim in self._claims.get(key, ()):
                if self._takes(claim, file):
                    blamed = repeat(file_to_blame(claim.path.file, claim.path.directory))
                    yield from map(Use, claim.users, claim.callers or blamed)

    def users_of_directory(self, directory: str) -> list[str]:
        """The operator directories whose CMake names it, or anything in it."""
        return [
            user
            for user in self._cmake.by_directory
            if self._cmake.names_anything_in(user, directory)
        ]

    @cached_property
    def in_doubt(self) -> dict[str, Problem]:
        """The operator directories that compile sources whose paths cannot be told."""
        needs_by_user = self._cmake.by_directory.items()
        return {
            user: needs.unknown_sources[0] for user, needs in needs_by_user if needs.unknown_sources
        }

    def _takes(self, claim: _Claim, file: str) -> bool:
        path = claim.path
        if claim.is_from_parent:
            # If a parent names a file of an operator below it, only that operator gets the file.
            holder = self._ownership.holder(file)
            return path.matches(file) and (holder is None or holder.path not in claim.users)
        if path.matches(file):
            return True
        is_above_user = is_within(path.directory, path.pattern)
        return (
            bool(_TAKES_DIRECTORY.fullmatch(path.command))
            and is_within(file, path.pattern)
            and not is_above_user
        )

    @cached_property
    def _claims(self) -> dict[str, list[_Claim]]:
        """By a part of the path that has no wildcard, so that a file is compared with few."""
        claims = []
        for above in self._cmake.parents:
            claims += [
                _Claim(path, above.directories, is_from_parent=True)
                for path in above.reading.paths
                if _is_for_all_below(path, above.reading.globs)
            ]
        for user, needs in self._cmake.by_directory.items():
            claims += [
                _Claim(path, [user], is_from_parent=False)
                for path in needs.paths
                if not _ONLY_LOOKS.fullmatch(path.command)
            ]
        by_key: dict[str, list[_Claim]] = {}
        for claim in (*claims, *self._claims_of_macros()):
            if not self._is_vague(claim.path):
                by_key.setdefault(_key(claim.path.pattern), []).append(claim)
        return by_key

    def _claims_of_macros(self) -> Iterator[_Claim]:
        calls: dict[tuple[str, ...], list[Use]] = {}
        for user, needs in self._cmake.by_directory.items():
            for caller, files in needs.by_macros:
                calls.setdefault(files, []).append(Use(user, caller))
        for files, uses in calls.items():
            users, callers = [use.user for use in uses], [use.cmake_file for use in uses]
            for file in files:
                path = NamedPath(file, callers[0], 1, "target_sources", users[0])
                yield _Claim(path, users, is_from_parent=False, callers=callers)

    @cached_property
    def _deepest_start(self) -> int:
        return max((key.count("/") + 1 for key in self._claims), default=0)

    def _is_vague(self, path: NamedPath) -> bool:
        """Whether a path is so vague, like `**/op_host/*.cpp`, that it fits every operator."""
        if ANYTHING not in path.pattern:
            return False
        start = _literal_start(path.pattern)
        if not start and path.pattern.endswith("*"):
            return True
        if start and "/".join(start) not in self._above_operators:
            return False
        if start and path.command == "glob" and path.pattern.endswith(suffixes.CODE):
            return False  # file(GLOB_RECURSE) means just that
        common_names = {*self._repository.layout.part_names, CMAKE_FILE}
        rest = path.pattern.split("/")[len(start) :]
        return all(_WILDCARD.search(name) or name in common_names for name in rest)

    @cached_property
    def _above_operators(self) -> set[str]:
        above = set()
        for directory in self._cmake.by_directory:
            while (directory := parent(directory)) != ".":
                above.add(directory)
        return above


def _is_for_all_below(path: NamedPath, globs: list[Glob]) -> bool:
    """Whether a parent builds the path into its operators.

    It spells out a single header, as for `-include`. Those that it globs or installs are copied.
    """
    if _COMPILES.fullmatch(path.command):
        return True
    if not path.pattern.endswith(suffixes.HEADERS) or _WILDCARD.search(path.pattern):
        return False
    return path.command not in ("install", "exists") and not any(
        _finds(glob, path.pattern) for glob in globs
    )


def _finds(glob: Glob, file: str) -> bool:
    directory, _, name = glob.pattern.rpartition("/")
    if not _WILDCARD.search(name) or directory.startswith(ANYTHING):
        return False
    return patterns.fits(file, f"{directory}/**/{name}" if glob.is_recursive else glob.pattern)


def _key(pattern: str) -> str:
    last = pattern.rpartition("/")[2]
    if ANYTHING in pattern and not _WILDCARD.search(last):
        return f"{ANYTHING}/{last}"
    return "/".join(_literal_start(pattern))


def _literal_start(pattern: str) -> tuple[str, ...]:
    start = []
    for name in pattern.split("/"):
        if _WILDCARD.search(name):
            break
        start.append(name)
    return tuple(start)
