"""Asks the open run of each build which operators and files an operator needs from elsewhere."""

import os
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from opscan.builds.dependencies import Declared, Dependency, dependency_means, read_dependencies
from opscan.builds.facts import NamedPath
from opscan.builds.reading import Reading
from opscan.builds.runs import Runs
from opscan.cmake import CMAKE_FILE
from opscan.facts import Problem
from opscan.model import Repository
from opscan.tree.paths import is_within, join, parent
from opscan.tree.patterns import ANYTHING
from opscan.tree.roles import is_test_or_example


class Needs(NamedTuple):
    dependencies: list[Dependency]
    paths: list[NamedPath]  # outside the directory
    doubts: list[Problem]  # why there may be more dependencies
    unknown_sources: list[Problem]  # why it may compile any file
    # What each macro adds for any caller, after the CMake file that calls it.
    by_macros: list[tuple[str, tuple[str, ...]]]


class Parent(NamedTuple):
    reading: Reading
    declared: Declared
    directories: list[str]  # of the operators below it


class _MacroNeeds(NamedTuple):
    """What a macro spells out itself, and so adds for any caller."""

    dependencies: list[Dependency]
    files: tuple[str, ...]


class CMakeNeeds:
    """Runs nothing until the first question."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._first: dict[str, Needs] = {}
        self._by_macro: dict[Reading, _MacroNeeds] = {}

    @cached_property
    def by_directory(self) -> dict[str, Needs]:
        """For every operator directory."""
        directories = [directory.path for directory in self._repository.inventory.directories()]
        ready = dict(self.prepare())
        rest = [directory for directory in directories if directory not in ready]
        found = self._repository.runner.map(self._own_needs, rest, "Reading CMake")
        ready.update(zip(rest, found, strict=True))
        needs = {directory: ready[directory] for directory in directories}
        for above in self.parents:
            doubts = [*above.declared.doubts, *above.reading.errors]
            for directory in above.directories:
                needs[directory].dependencies.extend(_meant_for(directory, above.declared))
                needs[directory].doubts.extend(doubts)
        return needs

    def prepare(self) -> dict[str, Needs]:
        """Runs the top and one operator of each parent, so that no worker runs them again."""
        if not self._first:
            last = {
                parent(found.path): found.path for found in self._repository.inventory.directories()
            }
            self._first = {directory: self._own_needs(directory) for directory in last.values()}
        return self._first

    @cached_property
    def parents(self) -> list[Parent]:
        """The directories above operators that have CMake."""
        below: dict[Reading, list[str]] = {}
        for directory in self._repository.inventory.directories():
            for reading in self._runs(directory.path).above(directory.path):
                if reading.directories != [directory.path]:
                    below.setdefault(reading, []).append(directory.path)
        return [
            Parent(reading, read_dependencies(reading), directories)
            for reading, directories in below.items()
        ]

    def names_anything_in(self, user: str, directory: str) -> bool:
        """Whether the CMake of an operator directory names another directory, or a path in it."""
        name = os.path.basename(directory)
        needs = self.by_directory[user]
        by_macros = (file for _, files in needs.by_macros for file in files)
        for path in (*(path.pattern for path in needs.paths), *by_macros):
            if is_within(path, directory):
                return True
            if ANYTHING in path and name in path.rpartition(ANYTHING)[2].split("/"):
                return True
        return False

    def declares(self, user: str, directory: str) -> bool:
        dependencies = self.by_directory[user].dependencies
        return any(dependency_means(dependency.name, directory) for dependency in dependencies)

    def _runs(self, directory: str) -> Runs:
        return self._repository.builds.of(directory).runs

    def _own_needs(self, directory: str) -> Needs:
        runs = self._runs(directory)
        if plain := runs.plain(directory):
            needs = Needs(plain.dependencies, [], [], [], [])
            for file, macro in plain.summaries:
                self._add_macro(needs, macro, file)
            return needs
        whole = runs.open(directory, with_plain_tests=False)
        # No dependent builds the tests, and so only the files that they name count.
        code = whole.only(lambda below: not is_test_or_example(f"{below}/"))
        dependencies, doubts = read_dependencies(code)
        paths = whole.paths_outside(directory)
        dependencies += self._added_operators(paths)
        needs = Needs(
            dependencies, paths, [*doubts, *code.problems], list(_unknown_sources(code)), []
        )
        for call in code.macro_calls:
            if summary := runs.summary(call):
                self._add_macro(needs, summary, file_to_blame(call.origin.file, call.directory))
        return needs

    def _add_macro(self, needs: Needs, summary: Reading, caller: str) -> None:
        always = self._always(summary)
        needs.dependencies.extend(always.dependencies)
        needs.by_macros.append((caller, always.files))

    def _added_operators(self, paths: list[NamedPath]) -> Iterator[Dependency]:
        """The run does not enter another operator, which is built along like a dependency."""
        for path in paths:
            if path.command == "add_subdirectory" and not is_test_or_example(path.directory):
                for added in self._repository.layout.enclosing(parent(path.pattern))[:1]:
                    yield Dependency(added.path, path.file, path.line, is_required=False)

    def _always(self, summary: Reading) -> _MacroNeeds:
        if summary not in self._by_macro:
            # A wildcard in the directory of the caller stands for the caller's own files.
            sources = [
                source.path
                for source in summary.sources
                if ANYTHING not in source.path or "*" not in os.path.basename(source.path)
            ]
            included = summary.files[1:]  # The first is that of the call.
            self._by_macro[summary] = _MacroNeeds(
                read_dependencies(summary).dependencies, tuple(dict.fromkeys(sources + included))
            )
        return self._by_macro[summary]


def file_to_blame(file: str, directory: str) -> str:
    """A macro or a shared script names a path on behalf of the directory that runs it."""
    return file if is_within(file, directory) else join(directory, CMAKE_FILE)


def _meant_for(directory: str, declared: Declared) -> Iterator[Dependency]:
    """A variable counts for the operator whose name it starts with."""
    prefix = os.path.basename(directory) + "_"
    for dependency in declared.dependencies:
        if not dependency.variable or dependency.variable.startswith(prefix):
            yield dependency


def _unknown_sources(reading: Reading) -> Iterator[Problem]:
    for source in reading.sources:
        if source.path == ANYTHING:
            cause = source.doubt.message if source.doubt else "they are computed"
            message = f"cannot tell which sources this adds: {cause}; write them literally"
            yield Problem(source.file, source.line, message)
