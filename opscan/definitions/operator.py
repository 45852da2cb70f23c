"""An operator, and how the definitions in one directory make operators."""

import os
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from opscan.facts import Definition, FileScan, Problem, Registration, UnknownArch
from opscan.layout.directories import (
    DEFINITION_SUFFIX,
    HOST_DIR,
    OperatorDir,
    is_experimental,
    is_version_directory,
)
from opscan.tree.paths import join, parent
from opscan.tree.suffixes import SOURCE_SUFFIXES

_WORD_BOUNDARY = re.compile(
    r"""
      (?<=[a-z\d]) (?=[A-Z])      # as in Mat|Mul
    | (?<=[A-Z]) (?=[A-Z][a-z])   # as in FFN|Combine
    """,
    re.VERBOSE,
)


class Operator(NamedTuple):
    name: str
    path: str  # its directory; in a flat project, the file that defines it
    directory: str
    scans: tuple[FileScan, ...] = ()  # of the files that define it, with only its own definitions
    host_name: str = HOST_DIR
    declared_socs: frozenset[str] = frozenset()  # from opscan.toml, if it registers none
    built_socs: frozenset[str] = (
        frozenset()
    )  # those that its kernel is compiled for, if it has no definition

    @property
    def is_flat(self) -> bool:
        return self.path != self.directory

    @property
    def is_experimental(self) -> bool:
        return is_experimental(self.path)

    @property
    def host_dir(self) -> str:
        return join(self.directory, self.host_name)

    @property
    def has_definition(self) -> bool:
        """A file that may be a definition, but cannot be read, counts as one."""
        return bool(self.scans)

    @property
    def definitions(self) -> tuple[Definition, ...]:
        return tuple(definition for scan in self.scans for definition in scan.definitions)

    @property
    def calls_by_arch(self) -> bool:
        return bool(self.unknown_archs) or any(call.arch for call in self.registrations)

    @property
    def types(self) -> frozenset[str]:
        return frozenset(
            definition.type for definition in self.definitions if definition.has_op_add
        )

    @property
    def registrations(self) -> tuple[Registration, ...]:
        return tuple(
            registration
            for definition in self.definitions
            for registration in definition.registrations
        )

    @property
    def socs(self) -> frozenset[str]:
        socs = self.declared_socs or self.built_socs
        for scan in self.scans:
            for definition in scan.definitions:
                socs |= definition.socs
        return socs

    @property
    def problems(self) -> tuple[Problem, ...]:
        return tuple(problem for scan in self.scans for problem in scan.problems)

    @property
    def unknown_archs(self) -> tuple[UnknownArch, ...]:
        return tuple(arch for definition in self.definitions for arch in definition.unknown_archs)

    def is_defined_in(self, file: str) -> bool:
        return any(scan.file == file for scan in self.scans)


def problems_of(operators: Iterable[Operator]) -> list[Problem]:
    return sorted({problem for operator in operators for problem in operator.problems})


def snake_case(type_name: str) -> str:
    return _WORD_BOUNDARY.sub("_", type_name).lower()


def file_stem(path: str) -> str:
    """The operator that a definition file is named after."""
    return os.path.basename(path).removesuffix(".cpp").removesuffix("_def")


def assemble(directory: OperatorDir, host_name: str, scans: Sequence[FileScan]) -> list[Operator]:
    """The operators of a directory, from the scans of the sources in its host directory."""
    types = sorted({name for scan in scans for name in _types_in(scan)})
    scans = [
        _without_strays(scan, types, host_name)
        for scan in scans
        if scan.definitions or scan.problems
    ]
    if not scans:
        if directory.is_tentative:
            return []
        return [Operator(directory.name, directory.path, directory.path, (), host_name)]
    if len(types) <= 1 and (name := _nested_name(directory, host_name, scans)):
        return [Operator(name, directory.path, directory.path, tuple(scans), host_name)]

    operators = []
    for type_name in types:
        own = _only_of_type(scans, type_name)
        file = next(scan.file for scan in own if _types_in(scan))
        operators.append(Operator(snake_case(type_name), file, directory.path, own, host_name))
    # A file that is too broken to give its type still stands for an operator, so its problem is
    # not lost.
    for scan in scans:
        if not scan.definitions:
            operators.append(
                Operator(file_stem(scan.file), scan.file, directory.path, (scan,), host_name)
            )
    return sorted(operators, key=lambda operator: (operator.path, operator.name))


def _types_in(scan: FileScan) -> list[str]:
    return [definition.type for definition in scan.definitions if definition.has_op_add]


def _nested_name(directory: OperatorDir, host_name: str, scans: Sequence[FileScan]) -> str | None:
    """The name of the directory's one operator. None if the directory is a flat project."""
    defining = [scan.file for scan in scans if scan.problems or _types_in(scan)]
    host = join(directory.path, host_name)
    is_named = f"{host}/{directory.name}{DEFINITION_SUFFIX}" in defining
    is_unreadable = not any(file.endswith(SOURCE_SUFFIXES) for file in defining)
    if directory.path != "." and (is_named or is_unreadable):
        return directory.name
    stems = [file_stem(file) for file in defining if file.endswith(DEFINITION_SUFFIX)]
    if directory.name in stems:
        return directory.name
    if len(stems) != 1 or len(defining) != 1:
        return None
    # In `pick/legacy/op_host/pick_def.cpp` too, the directory is a version of the operator above
    # it.
    is_named_after_parent = stems[0] == os.path.basename(parent(directory.path))
    if directory.path == "." or is_named_after_parent or is_version_directory(directory.path):
        return stems[0]
    return directory.name


def _only_of_type(scans: Iterable[FileScan], type_name: str) -> tuple[FileScan, ...]:
    own = []
    for scan in scans:
        definitions = tuple(
            definition for definition in scan.definitions if definition.type == type_name
        )
        if definitions:
            own.append(scan._replace(definitions=definitions))
    return tuple(own)


def _without_strays(scan: FileScan, types: Sequence[str], host_name: str) -> FileScan:
    """Turns each config for a type that is defined elsewhere into a problem."""
    kept = []
    problems = list(scan.problems)
    for definition in scan.definitions:
        if definition.type in types:
            kept.append(definition)
        else:
            message = (
                f"this adds a config to {definition.type}, "
                f"which is not defined below the same {host_name}/"
            )
            problems.append(Problem(definition.file, definition.line, message))
    if len(kept) == len(scan.definitions):
        return scan
    return scan._replace(definitions=tuple(kept), problems=tuple(problems))


def config_names(operator: Operator) -> set[str]:
    """The names that an operator's binary config may have.

    They are its own name, and its directory's if the definition file is named after that.
    """
    directory = os.path.basename(operator.directory)
    if any(file_stem(scan.file) == directory for scan in operator.scans):
        return {operator.name, directory}
    return {operator.name}
