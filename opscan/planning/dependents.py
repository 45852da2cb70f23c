"""Whose CMake reaches into other directories: by DEPENDENCIES, or by the path of a file."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from typing import NamedTuple

from opscan.cmake import CMAKE_FILE, without_comments
from opscan.facts import Problem
from opscan.repo.layout import HOST_DIR, OperatorDir, is_experimental
from opscan.repo.operator_cmake import dependency_means
from opscan.repo.repository import Repository
from opscan.tree import Unreadable, suffixes
from opscan.tree.paths import is_within, join

_NEEDS_RUNNING = re.compile(r"depend|include\s*\(|cmake_language|\.\./")
_WORD = re.compile(r'[^\s"();]+')
_BUILT_SUFFIXES = (*suffixes.COMPILED, ".cmake")
_FROM_VARIABLE = re.compile(r"\$\{(\w+)\}/(.*)")


class _Declared(NamedTuple):
    dependencies: tuple[str, ...] = ()
    borrowed: tuple[str, ...] = ()  # globs, from the root, of the files that it takes from elsewhere
    doubts: tuple[Problem, ...] = ()


class Dependents:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._found: dict[str, list[OperatorDir]] = {}

    def of(self, directory: str) -> list[OperatorDir]:
        """An experimental operator may use either namesake; a built-in one uses its own tree's, if there is one."""
        if directory not in self._found:
            is_hidden = is_experimental(directory) and os.path.basename(directory) in self._built_in_names
            self._found[directory] = [
                each
                for part in dict.fromkeys(directory.split("/"))
                for dependency, each in self._by_last_part.get(part, ())
                if dependency_means(dependency, directory) and (each.is_experimental or not is_hidden)
            ]
        return self._found[directory]

    def borrowers(self, file: str) -> list[OperatorDir]:
        """Those whose CMake compiles or includes a file that is not their own."""
        directory, name = os.path.split(file)
        return [each for glob, each in self._borrowed.get(directory, ()) if fnmatchcase(name, glob)]

    @cached_property
    def in_doubt(self) -> dict[OperatorDir, Problem]:
        """Those whose DEPENDENCIES cannot be read."""
        return {directory: each.doubts[0] for directory, each in self._declared.items() if each.doubts}

    @cached_property
    def _built_in_names(self) -> set[str]:
        return {each.name for each in self._repository.directories() if not each.is_experimental}

    @cached_property
    def _by_last_part(self) -> dict[str, list[tuple[str, OperatorDir]]]:
        by_part: dict[str, list[tuple[str, OperatorDir]]] = {}
        for directory, declared in self._declared.items():
            for each in declared.dependencies:
                for part in {each, os.path.basename(each.replace(".", "/").rstrip("/"))}:
                    by_part.setdefault(part, []).append((each, directory))
        return by_part

    @cached_property
    def _borrowed(self) -> dict[str, list[tuple[str, OperatorDir]]]:
        by_directory: dict[str, list[tuple[str, OperatorDir]]] = {}
        for borrower, declared in self._declared.items():
            for directory, glob in map(os.path.split, declared.borrowed):
                by_directory.setdefault(directory, []).append((glob, borrower))
        return by_directory

    @cached_property
    def _declared(self) -> dict[OperatorDir, _Declared]:
        directories = self._repository.directories()
        declared = self._repository.runner.map(self._declared_by, directories, "Reading CMake")
        return dict(zip(directories, declared, strict=True))

    def _declared_by(self, directory: OperatorDir) -> _Declared:
        host = join(directory.path, HOST_DIR)
        texts = cmake_texts(self._repository, directory.path)
        paths = [each for place, text in texts.items() for each in _files_named(place, text or "")]
        declared = _Declared()
        if any(text is None or _NEEDS_RUNNING.search(text.lower()) for text in texts.values()):
            build = self._repository.cmake_of(directory.path)
            declared = _Declared(build.dependencies, (), (*build.errors, *build.unknown_dependencies))
            paths += [f"{host}/{each.text}/*_tiling*.cpp" for call in build.calls for each in call.directories]
        foreign = {each for each in map(os.path.normpath, paths) if not is_within(each, directory.path)}
        return declared._replace(borrowed=tuple(sorted(foreign)))


def cmake_texts(repository: Repository, operator: str) -> dict[str, str | None]:
    """An operator's CMake files without their comments, by directory. None for one that cannot be read."""
    texts: dict[str, str | None] = {}
    for place in (operator, join(operator, HOST_DIR)):
        path = join(place, CMAKE_FILE)
        try:
            texts[place] = without_comments(repository.tree.text(path))
        except Unreadable:
            texts[place] = None if repository.tree.has_entry(path) else ""
    return texts


def _files_named(place: str, text: str) -> Iterator[str]:
    """The sources and scripts that a CMake file spells out. A variable at the start may be any directory above it."""
    if not any(suffix in text for suffix in _BUILT_SUFFIXES):
        return
    for word in _WORD.findall(text):
        if word.endswith(_BUILT_SUFFIXES):
            variable, path = found.groups() if (found := _FROM_VARIABLE.fullmatch(word)) else ("", word)
            yield join(place, path)
            if variable and not variable.startswith("CMAKE_CURRENT_"):
                parts = place.split("/")
                yield from ("/".join([*parts[:end], path]) for end in range(len(parts)))
