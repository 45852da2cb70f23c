"""Finds the operators that a source serves by naming their type, wherever the source is kept."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from opscan.affected.work import WorkKind
from opscan.definitions.operator import Operator
from opscan.definitions.ownership import Ownership
from opscan.errors import OpscanError
from opscan.facts import Problem
from opscan.layout.directories import KERNEL_DIR, OperatorDir, is_experimental
from opscan.model import Repository
from opscan.tree import Tree, Unreadable, suffixes
from opscan.tree.changes import Changes
from opscan.tree.roles import is_test_or_example

# The SDK's macros for tiling, shape inference and plugins, and the registries of tiling templates.
_MACRO = re.compile(
    rb"""^[ \t]* ( IMPL_\w+ | REG\w*_TILING_TEMPLATE\w* | REGISTER_CUSTOM_OP )
    \s*\(\s* "? (?:\w+::)* ([A-Za-z]\w*) "? \s* [,)]""",
    re.VERBOSE | re.MULTILINE,
)
_NAMED_PART = re.compile(r"(\w+?)_(tiling|infershape)\w*\.\w+")


class _Registered(NamedTuple):
    type: str
    is_tiling: bool


class Registrations:
    def __init__(self, repository: Repository, ownership: Ownership, changes: Changes) -> None:
        self._repository = repository
        self._ownership = ownership
        self._changes = changes
        self._changed = set(changes.files)
        self.unread: list[Problem] = []  # the old contents that git could not give
        self._by_file: dict[str, list[_Registered]] = {}

    def has_tiling(self, file: str) -> bool:
        return any(registered.is_tiling for registered in self._in(file))

    def served_by(self, file: str) -> Iterator[tuple[Operator, WorkKind]]:
        """The operators for which the file has tiling, shape inference or a plugin."""
        if not file.endswith(suffixes.HOST_SOURCES) or is_test_or_example(file):
            return
        if KERNEL_DIR in file.split("/") or not (found := self._in(file)):
            return
        owners = self._ownership.of(file)
        own_types = {_folded(name) for owner in owners for name in owner.types}
        for registered in found:
            if registered.type not in own_types:
                kind = WorkKind.KERNEL if registered.is_tiling else WorkKind.HOST
                for operator in self._defining(registered.type, is_experimental(file)):
                    yield operator, kind

    def _defining(self, type: str, experimental: bool) -> list[Operator]:
        """A tree defines a type once. Most directories are named after theirs."""
        inventory = self._repository.inventory
        for directory in self._by_name.get((type, experimental), ()):
            for operator in inventory.operators_in(directory):
                if type in map(_folded, operator.types):
                    return [operator]
        return [
            found for found in self._by_type.get(type, ()) if found.is_experimental == experimental
        ]

    def _in(self, file: str) -> list[_Registered]:
        if file not in self._by_file:
            self._by_file[file] = list(dict.fromkeys(self._read(file)))
        return self._by_file[file]

    def _read(self, file: str) -> Iterator[_Registered]:
        contents = list(self._versions_of(file))
        # Without its old content, only the name tells what a deleted file was for.
        if not contents and (named := _NAMED_PART.fullmatch(posixpath.basename(file))):
            yield _Registered(_folded(named[1]), named[2] == "tiling")
        for content in contents:
            for macro, name in _MACRO.findall(content):
                is_tiling = b"TILING" in macro or (b"INFER" not in macro and b".Tiling" in content)
                yield _Registered(_folded(name.decode()), is_tiling)

    def _versions_of(self, file: str) -> Iterator[bytes]:
        """The old content counts too, since the change may have removed a registration."""
        earlier = self._earlier_trees if file in self._changed else []
        with suppress(Unreadable):
            yield self._repository.tree.read(file)
        for tree in earlier:
            try:
                yield tree.read(file)
            except Unreadable:
                continue
            except OpscanError as error:  # A partial clone lacks the file.
                self.unread.append(
                    Problem(file, 1, f"a removed registration would be missed: {error}")
                )

    @cached_property
    def _earlier_trees(self) -> list[Tree]:
        if self._changes.git is None:
            return []
        from opscan.tree.commit import CommitTree  # A plain list should not wait for this.

        try:
            return [CommitTree(self._changes.git.root, commit) for commit in self._changes.since]
        except OpscanError:  # The change has added the root itself.
            return []

    @cached_property
    def _by_name(self) -> dict[tuple[str, bool], list[OperatorDir]]:
        by_name: dict[tuple[str, bool], list[OperatorDir]] = {}
        for directory in self._repository.inventory.directories():
            key = _folded(directory.name), directory.is_experimental
            by_name.setdefault(key, []).append(directory)
        # Several directories of one name may be versions of an operator, and all define it.
        return {key: found for key, found in by_name.items() if len(found) == 1}

    @cached_property
    def _by_type(self) -> dict[str, list[Operator]]:
        by_type: dict[str, list[Operator]] = {}
        for operator in self._repository.inventory.operators():
            for name in operator.types:
                by_type.setdefault(_folded(name), []).append(operator)
        return by_type


def _folded(name: str) -> str:
    """The same for a type and for its name in a file's name."""
    return name.replace("_", "").lower()
