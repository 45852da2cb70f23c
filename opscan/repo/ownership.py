"""Which operators a file belongs to, whether or not the file still exists."""

import os
from collections.abc import Sequence
from functools import cached_property

from opscan.repo.layout import EXPERIMENTAL, OperatorDir
from opscan.repo.operator import Operator, file_stem
from opscan.repo.repository import Repository
from opscan.tree.paths import join


class Ownership:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._directories = {each.path: each for each in repository.directories()}
        self._holders: dict[str, OperatorDir | None] = {}

    def holder(self, path: str) -> OperatorDir | None:
        """The innermost operator directory that is or holds the path. Reads no source."""
        if path in self._directories:
            return self._directories[path]
        parent = os.path.dirname(path) or "."
        if parent not in self._holders:
            self._holders[parent] = self._directories.get(".") if parent == "." else self.holder(parent)
        return self._holders[parent]

    def of(self, path: str) -> list[Operator]:
        if (directory := self.holder(path)) is None:
            return self._without_parts(path)
        operators = self._repository.operators_in(directory)
        return _within_flat_project(path, operators) if len(operators) > 1 else operators

    @cached_property
    def _categories(self) -> set[str]:
        parents = {os.path.dirname(each) for each in self._directories} - {""}
        # The experimental tree mirrors the built-in one, also where it has no operator yet.
        return parents | {f"{EXPERIMENTAL}/{each}" for each in parents}

    def _without_parts(self, path: str) -> list[Operator]:
        """A directory beside operators counts as one, even if all it has so far is tests or shared headers."""
        directory = path
        while directory and os.path.dirname(directory) not in self._categories:
            directory = os.path.dirname(directory)
        tree = self._repository.tree
        if (
            not directory
            or not tree.is_directory(directory)
            or not (tree.has_entry(path) or tree.has_entry(join(directory, "CMakeLists.txt")))
            or self._repository.layout.is_skipped(directory)
            or any(each.startswith(directory + "/") for each in self._directories)
        ):
            return []
        return [Operator(os.path.basename(directory), directory, directory, ())]


def _within_flat_project(path: str, operators: Sequence[Operator]) -> list[Operator]:
    """Those that the file defines or is named after. A file of any other name may serve them all."""
    if defined := [each for each in operators if any(scan.file == path for scan in each.scans)]:
        return defined
    parts = [each.partition(".")[0] + "_" for each in path.removeprefix(operators[0].directory + "/").split("/")]

    def fit(operator: Operator) -> int:
        names = (operator.name, file_stem(operator.path))
        return max((len(name) for name in names if any(part.startswith(name + "_") for part in parts)), default=0)

    best = max(map(fit, operators))
    return [each for each in operators if fit(each) == best]
