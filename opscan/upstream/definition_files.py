"""check_op_supported and gen_ops_soc.py go by the names of definition files, wherever those are."""

import os
from collections.abc import Iterable, Sequence

from opscan.facts import FileScan, Problem
from opscan.repo.layout import HOST_DIR
from opscan.repo.operator import DEFINITION_SUFFIX, Operator
from opscan.repo.repository import Repository


def socs_of(scans: Iterable[FileScan]) -> set[str]:
    return {soc for scan in scans for definition in scan.definitions for soc in definition.socs}


def problems_in(scans: Iterable[FileScan]) -> list[Problem]:
    return sorted({each for scan in scans for each in scan.problems})


def unknown_archs_in(scans: Iterable[FileScan]) -> list[Problem]:
    definitions = (each for scan in scans for each in scan.definitions)
    return sorted({arch.as_problem() for each in definitions for arch in each.unknown_archs})


def with_additions(operator: Operator, file: str) -> list[FileScan]:
    """An operator's scan of one file, and of those that only add configs to its type. Empty if it has no such file."""
    if all(scan.file != file for scan in operator.scans):
        return []
    return [
        scan for scan in operator.scans if scan.file == file or not any(each.has_op_add for each in scan.definitions)
    ]


def scan_definition(repository: Repository, file: str) -> list[FileScan]:
    """The model's answer where the file is an operator's, so that every command agrees."""
    if f"/{HOST_DIR}/" not in "/" + file:
        return [repository.scanner.scan_if_it_may_define(repository.absolute(file))]
    directory = repository.directory_of(file)
    operators = repository.operators_in(directory) if directory else []
    known = [scan for each in operators for scan in with_additions(each, file)]
    return known or [repository.scanner.scan(repository.absolute(file))]


def scan_extension(repository: Repository, file: str) -> list[FileScan]:
    return [repository.scanner.scan(repository.absolute(file), is_extension=True)]


def extended_names(file: str) -> Sequence[str]:
    """Each name for which a file matches `<name>_*_def.cpp`."""
    name = os.path.basename(file)
    stem = name.removesuffix(DEFINITION_SUFFIX) if name.endswith(DEFINITION_SUFFIX) else ""
    return [stem[:end] for end, letter in enumerate(stem) if letter == "_"]


def scans_for(repository: Repository, name: str, directory: str, is_extension: bool) -> list[FileScan]:
    """All that check_op_supported looks at, for an operator's name and a directory."""
    files = repository.layout.files(directory)
    if is_extension:
        return [scan for file in files if name in extended_names(file) for scan in scan_extension(repository, file)]
    named = (each for each in files if os.path.basename(each) == name + DEFINITION_SUFFIX)
    return [scan for file in named for scan in scan_definition(repository, file)]
