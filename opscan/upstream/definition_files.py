"""check_op_supported and gen_ops_soc.py go by the names of definition files, wherever those are."""

import os
from collections.abc import Iterable, Sequence

from opscan.facts import FileScan, Problem
from opscan.repo.operator import DEFINITION_SUFFIX, Operator
from opscan.repo.repository import Repository


def socs_of(scans: Iterable[FileScan]) -> set[str]:
    return {soc for scan in scans for definition in scan.definitions for soc in definition.socs}


def problems_in(scans: Iterable[FileScan]) -> list[Problem]:
    return sorted({each for scan in scans for each in scan.problems})


def unknown_archs_in(scans: Iterable[FileScan]) -> list[Problem]:
    definitions = (each for scan in scans for each in scan.definitions)
    return sorted({arch.as_problem() for each in definitions for arch in each.unknown_archs})


def in_model(operators: Iterable[Operator], name: str) -> list[FileScan]:
    """The scans of `<name>_def.cpp`, and of the files that only add configs to what it defines."""
    found: list[FileScan] = []
    for operator in operators:
        if named := [each for each in operator.scans if os.path.basename(each.file) == name + DEFINITION_SUFFIX]:
            additions = [scan for scan in operator.scans if not any(each.has_op_add for each in scan.definitions)]
            found += dict.fromkeys([*named, *additions])
    return found


def scan_extension(repository: Repository, file: str) -> list[FileScan]:
    return [repository.scanner.scan(file, is_extension=True)]


def extended_names(file: str) -> Sequence[str]:
    """Each name for which a file matches `<name>_*_def.cpp`."""
    name = os.path.basename(file)
    stem = name.removesuffix(DEFINITION_SUFFIX) if name.endswith(DEFINITION_SUFFIX) else ""
    return [stem[:end] for end, letter in enumerate(stem) if letter == "_"]


def scans_for(repository: Repository, name: str, directory: str, is_extension: bool) -> list[FileScan]:
    """All that check_op_supported looks at, for an operator's name and a directory."""
    if is_extension:
        files = (each for each in repository.layout.files(directory) if name in extended_names(each))
        return [scan for file in files for scan in scan_extension(repository, file)]
    holder = repository.directory_of(directory)
    if holder and holder.path == directory and (own := in_model(repository.operators_in(holder), name)):
        return own
    below = [directory] if repository.tree.is_file(directory) else repository.layout.files(directory)
    named = (each for each in below if os.path.basename(each) == name + DEFINITION_SUFFIX)
    return [scan for file in named for scan in _wherever_it_is(repository, name, file)]


def _wherever_it_is(repository: Repository, name: str, file: str) -> list[FileScan]:
    holder = repository.directory_of(file)
    known = in_model(repository.operators_in(holder), name) if holder else []
    return known if any(each.file == file for each in known) else [repository.scanner.scan(file)]
