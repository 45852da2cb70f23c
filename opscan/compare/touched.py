"""Finds the operators that may differ between two sides, without evaluating a signature."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from opscan.compare.rebuilt import changed_builds
from opscan.compare.revisions import Revisions, Side, errors_in
from opscan.definitions.emptiness import require_operators
from opscan.definitions.operator import Operator
from opscan.facts import Problem
from opscan.layout.directories import OperatorDir
from opscan.model import Repository
from opscan.tree.paths import is_within, parent


class _InDirectory(NamedTuple):
    """The operators of one directory."""

    old: list[Operator]
    new: list[Operator]
    same: list[Operator]


class Touched(NamedTuple):
    old: list[Operator]
    new: list[Operator]
    same: list[Operator]  # on both sides, with the same definitions
    problems: list[Problem]
    rebuilt: set[str]  # the operator directories that the build may treat differently


def find_touched(revisions: Revisions, experimental: bool | None) -> Touched:
    """With None it covers both trees."""
    old, new = revisions.old.repository, revisions.new.repository
    with errors_in(revisions.old.label):
        old_directories = set(old.inventory.directories(experimental, with_vendored=True))
    with errors_in(revisions.new.label):
        require_operators(new.inventory, experimental, with_vendored=True)
        new_directories = set(new.inventory.directories(experimental, with_vendored=True))
    changes = _ChangedFiles(revisions)
    touched = Touched([], [], [], [], set())

    hidden = [
        *old.layout.survey(experimental, with_vendored=True).broken_links,
        *new.layout.survey(experimental, with_vendored=True).broken_links,
        *new.inventory.gaps.absent_operators,
    ]
    directories = []
    for directory in sorted(old_directories | new_directories):
        if any(is_within(directory.path, path) for path in hidden):
            continue  # The comparison reports it as a gap.
        if changes.has_file_in(directory.path) or _is_on_both_sides(revisions, directory):
            directories.append(directory)
        elif changes.covers(directory.path):
            message = (
                "this operator is in a submodule that changed; run opscan diff in the submodule"
            )
            touched.problems.append(Problem(directory.path, 1, message))
        # Any other is unknown to git: it is ignored, in a submodule, or not checked out.

    scopes = changed_builds(revisions)
    touched.rebuilt.update(
        directory.path
        for directory in directories
        if not scopes.isdisjoint([directory.path, *_directories_above(directory.path)])
    )

    def compare_scans(directory: OperatorDir) -> _InDirectory:
        if directory in old_directories and directory in new_directories:
            with errors_in(revisions.new.label):
                written = new.inventory.operators_as_written(directory)
            # A kernel without a definition gets its SoCs from the build.
            is_rebuilt = directory.path in touched.rebuilt and not all(op.scans for op in written)
            if not is_rebuilt and not changes.may_alter_scan(directory, written):
                return _InDirectory([], [], written)
        before, after = (
            _operators(side, directory) if directory in present else []
            for side, present in (
                (revisions.old, old_directories),
                (revisions.new, new_directories),
            )
        )
        # A flat project holds many operators, and most of them stay as they are.
        same = [
            operator for operator in after if operator in before and not changes.affect(operator)
        ]
        return _InDirectory(_without(before, same), _without(after, same), same)

    for result in new.runner.map(compare_scans, directories, "Scanning"):
        touched.old.extend(result.old)
        touched.new.extend(result.new)
        touched.same.extend(result.same)
    return touched


def _operators(side: Side, directory: OperatorDir) -> list[Operator]:
    with errors_in(side.label):
        return side.repository.inventory.operators_in(directory)


def _without(operators: list[Operator], others: list[Operator]) -> list[Operator]:
    return [operator for operator in operators if operator not in others]


def _is_on_both_sides(revisions: Revisions, directory: OperatorDir) -> bool:
    old, new = revisions.old.repository.tree, revisions.new.repository.tree
    return old.is_directory(directory.path) and new.is_directory(directory.path)


class _ChangedFiles:
    def __init__(self, revisions: Revisions) -> None:
        old, new = revisions.old.repository, revisions.new.repository
        self._new = new
        self._trees = (old.tree, new.tree)
        self._paths = revisions.changed
        self._directories = {
            directory for path in self._paths for directory in _directories_above(path)
        }
        self._by_name: dict[str, list[str]] = {}
        for path in self._paths:
            self._by_name.setdefault(os.path.basename(path), []).append(path)
        self._has_links = bool(old.layout.links or new.layout.links)
        self._has_other_socs = (
            old.table != new.table or old.config.declared_socs != new.config.declared_socs
        )
        # Another macro, include directory or link can change the meaning of any file.
        self._affect_everything = _scan_settings(old) != _scan_settings(new) or any(
            tree.resolve(path) != path for path in self._paths for tree in self._trees
        )

    def has_file_in(self, directory: str) -> bool:
        """Whether something in the directory changed, or in the one that its links lead to."""
        if directory in self._directories:
            return True
        if not self._has_links:
            return False
        targets = {tree.resolve(directory) for tree in self._trees}
        return len(targets) > 1 or not targets.isdisjoint(self._directories)

    def covers(self, path: str) -> bool:
        """Whether the path changed, or lies in a submodule that did."""
        return path in self._paths or not self._paths.isdisjoint(_directories_above(path))

    def may_alter_scan(self, directory: OperatorDir, operators: Iterable[Operator]) -> bool:
        """Whether a directory may differ on the old side. The operators are the new side's."""
        return (
            self._affect_everything
            or self._has_other_socs
            or self.has_file_in(directory.path)
            or not self._new.inventory.included_names(directory).isdisjoint(self._by_name)
            or any(map(self.affect, operators))
        )

    def affect(self, operator: Operator) -> bool:
        """Whether a file that defines the operator has changed, or a header that it asks for."""
        if self._affect_everything:
            return True
        # The scan has noted every link to a source, but not every link to a header.
        has_links = bool(self._new.layout.links)
        for scan in operator.scans:
            if scan.file in self._paths or (has_links and self._is_changed(scan.file)):
                return True
            has_changed_header = any(map(self._is_changed, scan.headers))
            if has_changed_header or any(map(self._came_or_went, scan.looked_up)):
                return True
        return False

    def _is_changed(self, file: str) -> bool:
        return self.covers(self._new.tree.resolve(file))

    def _came_or_went(self, name: str) -> bool:
        old, new = self._trees
        return any(old.is_file(path) != new.is_file(path) for path in self._by_name.get(name, ()))


def _scan_settings(repository: Repository) -> object:
    config = repository.config
    return config.defines, config.undefines, config.include_dirs, config.skip_dirs, config.layout


def _directories_above(path: str) -> list[str]:
    directories = []
    while path != ".":
        path = parent(path)
        directories.append(path)
    return directories
