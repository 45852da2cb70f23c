"""Which operators depend on which, as their CMake declares it."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from opscan.affected.cmake_needs import CMakeNeeds
from opscan.builds.configure import MODULE_MACROS
from opscan.builds.dependencies import Dependency, dependency_means
from opscan.definitions.ownership import Ownership
from opscan.facts import Problem
from opscan.layout.directories import OperatorDir, is_experimental
from opscan.model import Repository
from opscan.tree.paths import is_within, join, parent
from opscan.tree.roles import SHARED_DIR, is_test_or_example


class Need(NamedTuple):
    directory: OperatorDir
    needed_by: str
    cmake_file: str  # that declares it


class Dependencies:
    def __init__(self, repository: Repository, ownership: Ownership, cmake: CMakeNeeds) -> None:
        self._repository = repository
        self._ownership = ownership
        self._cmake = cmake
        self._dependents: dict[str, dict[str, str]] = {}
        self._modules: dict[str, bool] = {}

    def module_of(self, file: str) -> str | None:
        """The directory that a dependency would name to take in this file. It may be gone."""
        if is_test_or_example(file):
            return None
        holder = self._ownership.holder(file)
        if holder and holder.path != ".":
            return holder.path
        names = file.split("/")[:-1]
        for depth, name in enumerate(names):
            if name in self._repository.layout.part_names:
                return "/".join(names[:depth]) or None
        # Any other directory is shared code, which a dependency names by its path.
        directory = parent(file)
        is_named = any(
            dependency.name != os.path.basename(directory)
            for _, dependency in self._declaring(directory)
        )
        if is_named or self._served_by(directory):
            return directory
        return None

    def dependents_of(self, directory: str) -> dict[str, str]:
        """The operator directories that depend on it directly, each with words that say how."""
        if directory not in self._dependents:
            found = {user: f"which the build adds to {user}" for user in self._served_by(directory)}
            for user, _ in self._declaring(directory):
                found[user] = f"in the DEPENDENCIES of {user}"
            found.pop(directory, None)
            self._dependents[directory] = found
        return self._dependents[directory]

    def needs_of(self, directories: Iterable[str]) -> Iterator[Need]:
        """What these operator directories depend on, directly or not."""
        waiting = list(directories)
        seen = set(waiting)
        for user in waiting:
            for need in self._direct_needs.get(user, ()):
                if need.directory.path not in seen:
                    seen.add(need.directory.path)
                    waiting.append(need.directory.path)
                    yield need

    @cached_property
    def _direct_needs(self) -> dict[str, list[Need]]:
        direct: dict[str, list[Need]] = {}
        for directory in self._repository.inventory.directories():
            for user, dependency in self._declaring(directory.path):
                direct.setdefault(user, []).append(Need(directory, user, dependency.file))
        return direct

    def modules_needed_by(self, directory: str) -> Iterator[str]:
        """The category modules that an operator directory needs, as its build names them."""
        build = self._repository.builds.of(directory)
        if not build.has_category_modules.value:
            return
        if self._has_module(parent(directory)) and (own := build.category_module(directory)):
            yield own
        if needs := self._cmake.by_directory.get(directory):
            names = (dependency.name for dependency in needs.dependencies)
            yield from (name for name in names if name.endswith(f".{SHARED_DIR}"))

    @cached_property
    def in_doubt(self) -> dict[str, Problem]:
        """The operator directories that may have more dependencies than could be read."""
        return {
            user: needs.doubts[0]
            for user, needs in self._cmake.by_directory.items()
            if needs.doubts
        }

    def _declaring(self, directory: str) -> Iterator[tuple[str, Dependency]]:
        """Each operator directory that declares a dependency on this one.

        A built-in operator does not use an experimental one if its own tree has one of that name.
        """
        is_hidden = (
            is_experimental(directory) and os.path.basename(directory) in self._built_in_names
        )
        for name in dict.fromkeys(directory.split("/")):
            for user, dependency in self._by_last_name.get(name, ()):
                is_visible = is_experimental(user) or not is_hidden
                if is_visible and dependency_means(dependency.name, directory):
                    yield user, dependency

    def _served_by(self, directory: str) -> list[str]:
        """Some builds add `<category>/common` to every operator of that category."""
        category, is_shared, _ = f"{directory}/".partition(f"/{SHARED_DIR}/")
        if not is_shared or not self._has_module(category):
            return []
        builds = self._repository.builds
        members = [
            found.path
            for found in self._repository.inventory.directories()
            if is_within(found.path, category)
        ]
        return [member for member in members if builds.of(member).category_module(member)]

    def _has_module(self, category: str) -> bool:
        """Whether the category's shared code is added like an operator."""
        if category not in self._modules:
            shared = join(category, SHARED_DIR)
            build = self._repository.builds.of(shared)
            self._modules[category] = bool(
                build.has_category_modules.value and build.runs.open(shared).calls(*MODULE_MACROS)
            )
        return self._modules[category]

    @cached_property
    def _built_in_names(self) -> set[str]:
        return {
            directory.name
            for directory in self._repository.inventory.directories()
            if not directory.is_experimental
        }

    @cached_property
    def _by_last_name(self) -> dict[str, list[tuple[str, Dependency]]]:
        by_name: dict[str, list[tuple[str, Dependency]]] = {}
        for user, needs in self._cmake.by_directory.items():
            for dependency in dict.fromkeys(needs.dependencies):
                as_path = dependency.name.replace(".", "/").rstrip("/")
                for name in {dependency.name, os.path.basename(as_path)}:
                    by_name.setdefault(name, []).append((user, dependency))
        return by_name
