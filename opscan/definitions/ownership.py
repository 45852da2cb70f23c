"""Which operators a file belongs to, whether or not the file still exists."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property

from opscan.builds.catalog import Builds
from opscan.cmake import CMAKE_FILE
from opscan.definitions.emptiness import require_operators
from opscan.definitions.inventory import Inventory
from opscan.definitions.operator import Operator, file_stem
from opscan.layout.directories import OperatorDir
from opscan.tree.paths import is_within, join, parent
from opscan.tree.roles import ANY_TESTS, EXPERIMENTAL, NOT_BUILT
from opscan.tree.suffixes import CODE

_SHARED_CODE_NAME = re.compile(r"(?:\w+_)?(?:common|utils?)|inc|include|tools")


class Ownership:
    def __init__(self, inventory: Inventory, builds: Builds) -> None:
        require_operators(inventory)
        self._builds = builds
        self._shared_directory = cache(builds.shared_directory)
        self._inventory = inventory
        self._directories = {directory.path: directory for directory in inventory.directories()}
        self._depth = max((path.count("/") + 1 for path in self._directories), default=0)
        self._holders: dict[str, OperatorDir | None] = {}
        self._is_shared: dict[str, bool] = {}

    def holder(self, path: str) -> OperatorDir | None:
        """The innermost operator directory that is or holds the path. It reads no source."""
        if path not in self._holders:
            found = (self._directories.get(directory) for directory in self._upwards(path))
            self._holders[path] = next(filter(None, found), None)
        return self._holders[path]

    def of(self, path: str) -> list[Operator]:
        directory = self.holder(path)
        if directory is None:
            return self._sharing(path) or self._without_parts(path)
        operators = self._inventory.owners_of(directory)
        if len(operators) > 1:
            return _within_flat_project(path, operators)
        if not any(operator.has_definition for operator in operators):
            # In a group, a directory without a definition is code that the others share.
            return self._sharing(path) or operators
        return operators

    def _upwards(self, path: str) -> Iterator[str]:
        """The path and the directories above it, without those too deep to be an operator's."""
        names = path.split("/", self._depth + 1)[: self._depth + 1]
        for length in range(len(names), 0, -1):
            yield "/".join(names[:length])
        yield "."

    def _sharing(self, path: str) -> list[Operator]:
        """The members of the group, or the versions, whose directory holds the path."""
        for above in self._upwards(path):
            children = self._children.get(above)
            if children and (shared := self._shared_directory(children[0].path)):
                members = [
                    member
                    for member in self._directories.values()
                    if is_within(member.path, shared)
                ]
                operators = self._inventory.operators_of(members)
                return [operator for operator in operators if operator.has_definition] or operators
        return []

    @cached_property
    def _children(self) -> dict[str, list[OperatorDir]]:
        children: dict[str, list[OperatorDir]] = {}
        for path, directory in self._directories.items():
            if "/" in path:
                children.setdefault(parent(path), []).append(directory)
        return children

    @cached_property
    def _categories(self) -> set[str]:
        # The experimental tree mirrors the built-in one, also where it has no operator yet.
        return {*self._children, *(f"{EXPERIMENTAL}/{category}" for category in self._children)}

    def _without_parts(self, path: str) -> list[Operator]:
        """A directory beside operators counts as one, even if it has only tests so far."""
        beside_operators = (
            above for above in self._upwards(path) if parent(above) in self._categories
        )
        directory = next(beside_operators, None)
        if directory is None:
            return []
        tree = self._inventory.tree
        if not tree.is_directory(directory) or self._inventory.layout.is_skipped(directory):
            return []
        if not tree.has_entry(path) and not tree.has_entry(join(directory, CMAKE_FILE)):
            return []
        if any(is_within(other, directory) for other in self._directories):
            return []
        operator = Operator(os.path.basename(directory), directory, directory)
        operator = self._inventory.with_declared_socs(operator)
        if directory not in self._is_shared:
            self._is_shared[directory] = self._is_shared_code(directory)
        return [] if self._is_shared[directory] and not operator.declared_socs else [operator]

    def _is_shared_code(self, directory: str) -> bool:
        """Whether a directory without any part of an operator only serves its neighbours."""
        if _SHARED_CODE_NAME.fullmatch(os.path.basename(directory)):
            return True
        layout = self._inventory.layout
        files = list(layout.files(directory, NOT_BUILT | ANY_TESTS))
        neighbours = self._inventory.operators_of(self._children.get(parent(directory), []))
        if neighbours and all(operator.is_flat for operator in neighbours):
            # A flat project holds all its operators, so what stands beside it is something else.
            return not any(map(layout.is_kernel, files))
        if self._builds.of(directory).names.value != "directory":
            return False
        # Such a build finds an operator by its CMake file, so it would ignore this name.
        has_cmake = any(os.path.basename(file) == CMAKE_FILE for file in files)
        if has_cmake or not any(file.endswith(CODE) for file in files):
            return False
        # Another build may compile a kernel that is launched directly.
        return not any(map(layout.is_kernel, files))


def _within_flat_project(path: str, operators: Sequence[Operator]) -> list[Operator]:
    """Those that the file defines or is named after.

    A file of any other name may serve them all.
    """
    if defined := [operator for operator in operators if operator.is_defined_in(path)]:
        return defined
    steps = path.removeprefix(operators[0].directory + "/").split("/")
    stems = [step.partition(".")[0] + "_" for step in steps]

    def fit(operator: Operator) -> int:
        """The length of the operator's longest name with which a step of the path begins."""
        names = (operator.name, file_stem(operator.path))
        fitting = [name for name in names if any(stem.startswith(name + "_") for stem in stems)]
        return max(map(len, fitting), default=0)

    best = max(map(fit, operators))
    return [operator for operator in operators if fit(operator) == best]
