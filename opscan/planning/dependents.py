"""Who declares an operator in DEPENDENCIES."""

import os
from collections.abc import Iterator
from functools import cached_property

from opscan.facts import Problem
from opscan.files import Unreadable, read_bytes
from opscan.repo.build import CMAKE_FILE
from opscan.repo.layout import HOST_DIR, OperatorDir, is_experimental, join
from opscan.repo.repository import Repository

_SIGNS = (b"depend", b"include(", b"include (", b"\0")


class Dependents:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self.in_doubt: dict[OperatorDir, Problem] = {}  # whose DEPENDENCIES cannot be read; filled on first use

    def of(self, directory: str) -> Iterator[OperatorDir]:
        """An experimental operator may use either namesake; a built-in one uses its own tree's, if there is one."""
        name = directory.rpartition("/")[2]
        is_hidden = is_experimental(directory) and name in self._built_in_names
        return (each for each in self._by_name.get(name, ()) if each.is_experimental or not is_hidden)

    @cached_property
    def _built_in_names(self) -> set[str]:
        return {each.name for each in self._repository.directories() if not each.is_experimental}

    @cached_property
    def _by_name(self) -> dict[str, list[OperatorDir]]:
        directories = self._repository.directories()
        declared = self._repository.runner.map(self._declared_by, directories, "Reading CMake")
        by_name: dict[str, list[OperatorDir]] = {}
        for directory, (names, doubts) in zip(directories, declared, strict=True):
            for name in names:
                by_name.setdefault(name, []).append(directory)
            if doubts:
                self.in_doubt[directory] = doubts[0]
        return by_name

    def _declared_by(self, directory: OperatorDir) -> tuple[tuple[str, ...], tuple[Problem, ...]]:
        if not any(self._may_declare(join(directory.path, each)) for each in (CMAKE_FILE, f"{HOST_DIR}/{CMAKE_FILE}")):
            return (), ()
        build = self._repository.build(directory.path)
        return build.dependencies, (*build.errors, *build.unknown_dependencies)

    def _may_declare(self, file: str) -> bool:
        try:
            content = read_bytes(self._repository.absolute(file)).lower()
        except Unreadable:
            return os.path.lexists(self._repository.absolute(file))
        return any(sign in content for sign in _SIGNS)
