"""An operator, and how the definitions below one op_host/ make operators."""

import os
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from opscan.facts import Definition, FileScan, Problem, Registration, UnknownArch
from opscan.repo.layout import HOST_DIR, OperatorDir, is_experimental
from opscan.tree.paths import join

DEFINITION_SUFFIX = "_def.cpp"


class Operator(NamedTuple):
    name: str
    path: str  # its directory; in a flat project, the file that defines it
    directory: str
    scans: tuple[FileScan, ...]  # of the files that define it, with only its own definitions

    @property
    def is_flat(self) -> bool:
        return self.path != self.directory

    @property
    def is_experimental(self) -> bool:
        return is_experimental(self.path)

    @property
    def build_name(self) -> str:
        """What build.sh calls it: its directory, wherever a definition file is named after that."""
        directory = os.path.basename(self.directory)
        return directory if any(file_stem(scan.file) == directory for scan in self.scans) else self.name

    @property
    def host_dir(self) -> str:
        return join(self.directory, HOST_DIR)

    @property
    def definitions(self) -> tuple[Definition, ...]:
        return tuple(definition for scan in self.scans for definition in scan.definitions)

    @property
    def types(self) -> frozenset[str]:
        return frozenset(each.type for each in self.definitions if each.has_op_add)

    @property
    def registrations(self) -> tuple[Registration, ...]:
        return tuple(each for definition in self.definitions for each in definition.registrations)

    @property
    def socs(self) -> frozenset[str]:
        return frozenset(each.soc for each in self.registrations)

    @property
    def problems(self) -> tuple[Problem, ...]:
        return tuple(each for scan in self.scans for each in scan.problems)

    @property
    def unknown_archs(self) -> tuple[UnknownArch, ...]:
        return tuple(each for definition in self.definitions for each in definition.unknown_archs)


def problems_of(operators: Iterable[Operator]) -> list[Problem]:
    return sorted({problem for each in operators for problem in each.problems})


def snake_case(type_name: str) -> str:
    return re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", type_name).lower()


def file_stem(path: str) -> str:
    """The operator that a definition file is named after."""
    return os.path.basename(path).removesuffix(".cpp").removesuffix("_def")


def assemble(directory: OperatorDir, scans: Sequence[FileScan]) -> list[Operator]:
    """The operators of a directory, from the scans of the sources in its op_host/."""
    types = sorted({each.type for scan in scans for each in scan.definitions if each.has_op_add})
    scans = [_without_strays(scan, types) for scan in scans if scan.definitions or scan.problems]
    if not scans:
        return [] if directory.is_tentative else [Operator(directory.name, directory.path, directory.path, ())]
    defining = [scan.file for scan in scans if scan.problems or any(each.has_op_add for each in scan.definitions)]
    named = [file_stem(file) for file in defining if file.endswith(DEFINITION_SUFFIX)]
    if len(types) <= 1 and (directory.name in named or len(named) == len(defining) == 1):
        name = named[0] if directory.path == "." else directory.name
        return [Operator(name, directory.path, directory.path, tuple(scans))]

    operators = []
    for name in types:
        own = [
            scan._replace(definitions=tuple(each for each in scan.definitions if each.type == name)) for scan in scans
        ]
        own = [scan for scan in own if scan.definitions]
        path = next(scan.file for scan in own if scan.definitions[0].has_op_add)
        operators.append(Operator(snake_case(name), path, directory.path, tuple(own)))
    # A file too broken to give its type still stands for an operator, so that its problem is never lost.
    operators += [
        Operator(file_stem(scan.file), scan.file, directory.path, (scan,)) for scan in scans if not scan.definitions
    ]
    return sorted(operators, key=lambda each: (each.path, each.name))


def _without_strays(scan: FileScan, types: Sequence[str]) -> FileScan:
    strays = [each for each in scan.definitions if each.type not in types]
    if not strays:
        return scan
    problems = [
        Problem(
            each.file, each.line, f"this adds a config to {each.type}, which is not defined below the same {HOST_DIR}/"
        )
        for each in strays
    ]
    kept = tuple(each for each in scan.definitions if each.type in types)
    return scan._replace(definitions=kept, problems=(*scan.problems, *problems))
