"""Scans the files, directories and operators that a person names."""

from collections.abc import Sequence

from opscan.definitions.emptiness import require_definitions
from opscan.errors import OpscanError, nearest
from opscan.facts import Definition, FileScan, Problem
from opscan.layout.directories import DEFINITION_SUFFIX
from opscan.lookup.names import lookup_in_both_trees, split_names
from opscan.model import Repository
from opscan.tree.suffixes import SOURCE_SUFFIXES


def scan_paths(
    repository: Repository, arguments: Sequence[str]
) -> tuple[list[Definition], list[Problem]]:
    """The definitions and problems, sorted. Without arguments, those of all operators."""
    if arguments:
        scans, hidden = _scan_given(repository, split_names(repository, arguments))
    else:
        operators, hidden = repository.inventory.census(with_vendored=True)
        scans = [scan for operator in operators for scan in operator.scans]
        if not scans:
            require_definitions(repository.inventory)
    definitions = {definition for scan in scans for definition in scan.definitions}
    problems = {problem for scan in scans for problem in scan.problems}
    problems.update(hidden)
    problems.update(
        arch.as_problem() for definition in definitions for arch in definition.unknown_archs
    )
    return sorted(definitions, key=lambda definition: (definition.file, definition.type)), sorted(
        problems
    )


def _scan_given(
    repository: Repository, names: Sequence[str]
) -> tuple[list[FileScan], list[Problem]]:
    named_files = set()
    files_below = set()
    operator_scans = []
    unlisted = []
    for name in names:
        path = repository.layout.locate_to_read(name) if name else None
        if path is None:
            operator_scans += _scans_of_operator(repository, name)
        elif repository.tree.is_directory(path):
            sources = [
                file for file in repository.layout.files(path) if file.endswith(SOURCE_SUFFIXES)
            ]
            if not sources:
                raise OpscanError(f"{name} has no C++ source")
            files_below.update(sources)
            unlisted += repository.layout.unlisted(path)
        else:
            named_files.add(path)

    def scan(file: str) -> FileScan:
        if file in named_files or file.endswith(DEFINITION_SUFFIX):
            return repository.scanner.scan(file)
        return repository.scanner.scan_if_it_may_define(file)

    file_scans = repository.runner.map(scan, sorted(named_files | files_below), "Scanning")
    return [*operator_scans, *file_scans], unlisted


def _scans_of_operator(repository: Repository, name: str) -> list[FileScan]:
    """A name may stand for an operator of each tree."""
    operators = []
    if "/" not in name and repository.layout.walk():
        operators = lookup_in_both_trees(repository, name)
    if not operators:
        message = f"{name or repr(name)} does not exist"
        if suggestions := nearest(name, [directory.name for directory in repository.layout.walk()]):
            message += f". Did you mean {', '.join(suggestions)}?"
        raise OpscanError(message)
    scans = [scan for operator in operators for scan in operator.scans]
    if not scans:
        raise OpscanError(f"{name} has no AI Core definition, so there is nothing to scan")
    return scans
