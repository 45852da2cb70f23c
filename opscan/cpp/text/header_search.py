"""Finds the files that an `#include` may mean. The scanner and `affected` both use this search.

The include path of the build is not known, so one name can fit several files. Each gets a `Place`,
which says how likely it is. The whole tree is listed only when a question needs that.
"""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple, Protocol

from opscan.tree import Tree, Unreadable
from opscan.tree.paths import is_within, join, parent
from opscan.tree.roles import ANY_TESTS, EXPERIMENTAL, Role, is_in_tests, names_of

# Builds often put these on the include path, at the root and in a category of operators.
_USUAL_DIRS = ("inc", "include", "common/inc", "common/include", "common")
# These are on the include path of their own files only.
_APART_DIRS = ANY_TESTS | names_of(Role.SAMPLE, Role.SCRIPTS, Role.DOCS)


class Place(IntEnum):
    """Where a file stands in relation to the one that includes it. The most likely comes first."""

    BESIDE = 1  # The name starts at the directory of the including file.
    OWN = 2  # It starts at the operator's directory, or at one of its parts such as op_host/.
    CONFIGURED = 3  # It starts at one of the `include-dirs`.
    USUAL = 4  # It starts at a directory above the including file, or at its inc/ or common/.
    SHARED = 5  # The path ends in the name.
    FOREIGN = 6  # The path ends in the name, but lies in another operator or the experimental tree.
    APART = 7  # The path ends in the name, but lies among tests or examples.


class Candidate(NamedTuple):
    place: Place
    path: str


class _OperatorDir(Protocol):
    @property
    def path(self) -> str: ...


class Layout(Protocol):
    """What the search needs to know about the directories of a repository."""

    @property
    def host_names(self) -> Collection[str]: ...

    @property
    def part_names(self) -> Collection[str]: ...

    def enclosing(self, path: str) -> Sequence[_OperatorDir]:
        """Return the operator directories that hold a path, the innermost first."""

    def is_configured_out(self, directory: str) -> bool: ...

    def all_files(self) -> Iterable[str]: ...


class HeaderSearch:
    def __init__(self, tree: Tree, include_dirs: Sequence[str], layout: Layout) -> None:
        self._tree = tree
        self._include_dirs = [tree.from_root(directory) for directory in include_dirs]
        self._layout = layout
        self._usual_dirs: dict[str, list[str]] = {}
        self._usual_files: dict[tuple[str, str], list[Candidate]] = {}
        self._normal_dirs: dict[str, str] = {}
        self._owners: dict[str, str | None] = {}

    @cached_property
    def files(self) -> dict[str, None]:
        """Every file of the repository, in order, except those that `skip-dirs` leaves out."""
        return dict.fromkeys(
            path for path in self._layout.all_files() if not self._layout.is_configured_out(path)
        )

    def beside(self, includer: str, name: str) -> str | None:
        """Return the file that a name in quotes means for certain, if there is one."""
        return self._file_at(parent(includer), name)

    def shared_nearby(self, includer: str, name: str) -> list[Candidate]:
        """Return the files in `include-dirs` and in the usual places.

        Many includers share this answer.
        """
        above = self._above_operator(includer)
        if (above, name) not in self._usual_files:
            self._usual_files[above, name] = self._existing(self._shared_starts(above), name)
        return self._usual_files[above, name]

    def nearby(self, includer: str, name: str, is_quoted: bool = True) -> list[Candidate]:
        """Return the files that are found without a listing of the tree, the most likely first."""
        if is_quoted and (path := self.beside(includer, name)):
            return [Candidate(Place.BESIDE, path)]
        own = self._existing(self._own_starts(includer), name)
        return _without_repeats([*own, *self.shared_nearby(includer, name)])

    def candidates(self, includer: str, name: str, is_quoted: bool = True) -> list[Candidate]:
        """Return every file that the name may mean, the most likely first."""
        found = self.nearby(includer, name, is_quoted)
        if found and found[0].place is Place.BESIDE:
            return found
        elsewhere = []
        for path in self._files_by_name.get(name.rpartition("/")[2], ()):
            if place := self._place_by_ending(includer, name, path):
                elsewhere.append(Candidate(place, path))
        return _without_repeats([*found, *sorted(elsewhere)])

    def place(self, includer: str, name: str, target: str) -> Place | None:
        """Tell how the name may mean the target, which need not exist. Return None if it cannot."""
        if self._path_from(parent(includer), name) == target:
            return Place.BESIDE
        shared_starts = self._shared_starts(self._above_operator(includer))
        for place, start in (*self._own_starts(includer), *shared_starts):
            if self._path_from(start, name) == target:
                return place
        return self._place_by_ending(includer, name, target)

    def configured(self, name: str) -> str | None:
        """Return the file of this name in the first of the `include-dirs` that has one."""
        for directory in self._include_dirs:
            path = self._path_from(directory, name)
            if self._tree.is_file(path):
                return path
        return None

    def host_dir(self, path: str) -> str | None:
        """Return the op_host/ or other host directory that a file lies in."""
        return self._innermost(path, self._layout.host_names)

    def is_host_code(self, path: str) -> bool:
        """Whether a file lies in a host directory, and not in its op_api/ or in tests."""
        host = self.host_dir(path)
        return (
            host is not None
            and host == self._innermost(path, self._layout.part_names)
            and not is_in_tests(path)
        )

    def owner(self, path: str) -> str | None:
        """Return the operator directory that holds a file. The root does not count as one."""
        directory = parent(path)
        if directory not in self._owners:
            owners = (enclosing.path for enclosing in self._layout.enclosing(directory))
            self._owners[directory] = next((owner for owner in owners if owner != "."), None)
        return self._owners[directory]

    # The directories that a name may start at

    def _operator_of(self, includer: str) -> str | None:
        """Return the directory above the op_host/ or other part that holds a file."""
        part = self._innermost(includer, self._layout.part_names)
        return parent(part) if part else None

    @staticmethod
    def _innermost(path: str, directory_names: Collection[str]) -> str | None:
        directory = path
        while directory := directory.rpartition("/")[0]:
            if directory.rpartition("/")[2] in directory_names:
                return directory
        return None

    def _above_operator(self, includer: str) -> str:
        return parent(self._operator_of(includer) or includer)

    def _own_starts(self, includer: str) -> Iterator[tuple[Place, str]]:
        operator = self._operator_of(includer)
        if operator is not None:
            for part in (*self._layout.host_names, "op_kernel"):
                yield Place.OWN, join(operator, part)
            yield Place.OWN, operator

    def _shared_starts(self, directory: str) -> Iterator[tuple[Place, str]]:
        for include_dir in self._include_dirs:
            yield Place.CONFIGURED, include_dir
        for usual_dir in self._usual_dirs_from(directory):
            yield Place.USUAL, usual_dir

    def _usual_dirs_from(self, directory: str) -> list[str]:
        """Return the usual include directories of a directory and its parents, nearest first."""
        if directory not in self._usual_dirs:
            below = (join(directory, name) for name in _USUAL_DIRS)
            found = [directory, *filter(self._tree.is_directory, below)]
            if directory != ".":
                found += self._usual_dirs_from(parent(directory))
            self._usual_dirs[directory] = found
        return self._usual_dirs[directory]

    def _existing(self, starts: Iterable[tuple[Place, str]], name: str) -> list[Candidate]:
        found = ((place, self._file_at(start, name)) for place, start in starts)
        return [Candidate(place, path) for place, path in found if path]

    def _file_at(self, start: str, name: str) -> str | None:
        # Most names are not found. The listing of the start tells that without asking the disk.
        first, is_path, _ = name.partition("/")
        with suppress(Unreadable):
            if is_path and first.strip(".") and first not in self._tree.entries(start).directories:
                return None
        path = self._path_from(start, name)
        return path if self._tree.is_file(path) else None

    def _path_from(self, start: str, name: str) -> str:
        if not name.startswith((".", "/")) and "/." not in name and "//" not in name:
            return join(start, name)
        directory, file_name = os.path.split(os.path.join(start, name))
        if directory not in self._normal_dirs:
            # After a symbolic link, `..` leads to the parent of the link's target.
            normal = self._tree.from_root(directory)
            if ".." in name and not os.path.isabs(name):
                real = self._tree.resolve(directory)
                if real != normal and real != self._tree.resolve(normal):
                    normal = real
            self._normal_dirs[directory] = normal
        return join(self._normal_dirs[directory], file_name)

    # Files anywhere in the tree

    @cached_property
    def _files_by_name(self) -> dict[str, list[str]]:
        files_by_name: dict[str, list[str]] = {}
        for path in self.files:
            files_by_name.setdefault(path.rpartition("/")[2], []).append(path)
        return files_by_name

    def _place_by_ending(self, includer: str, name: str, target: str) -> Place | None:
        # Some include directory may lie deep enough for any number of `../` at the start.
        ending = re.sub(r"^(?:\.\./)+", "", os.path.normpath(name))
        if not f"/{target}".endswith(f"/{ending}"):
            return None
        # These directories are on the way to the target,
        # and neither the includer nor the name has them.
        detour = set(target.split("/")[:-1]) - set(includer.split("/")) - set(ending.split("/"))
        if not _APART_DIRS.isdisjoint(detour):
            return Place.APART
        if EXPERIMENTAL in detour:
            return Place.FOREIGN
        owner = self.owner(target)
        if owner is None or is_within(includer, owner) or _names_operator(ending, owner):
            return Place.SHARED
        return Place.FOREIGN


def _names_operator(name: str, operator_dir: str) -> bool:
    """Whether a name such as `abs/op_host/x.h` or `abs_tiling.h` says whose header it is."""
    operator = operator_dir.rpartition("/")[2]
    *directories, file_name = name.split("/")
    if directories:
        return operator in directories
    return file_name.startswith(f"{operator}_")


def _without_repeats(candidates: Iterable[Candidate]) -> list[Candidate]:
    by_path: dict[str, Candidate] = {}
    for candidate in candidates:
        by_path.setdefault(candidate.path, candidate)
    return list(by_path.values())
