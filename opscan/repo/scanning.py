"""Scans the files and directories that a person names, whether or not they are operators."""

from collections.abc import Sequence

from opscan.errors import OpscanError
from opscan.facts import Definition, FileScan, Problem
from opscan.repo.given_paths import existing_path
from opscan.repo.operator import DEFINITION_SUFFIX
from opscan.repo.repository import Repository
from opscan.tree.suffixes import SOURCE_SUFFIXES


def scan_paths(repository: Repository, typed_paths: Sequence[str]) -> tuple[list[Definition], list[Problem]]:
    """The definitions and problems, sorted. Without paths, those of all operators."""
    if typed_paths:
        scans = _scan_given(repository, typed_paths)
    else:
        scans = [scan for operator in repository.operators() for scan in operator.scans]
    definitions = sorted((each for scan in scans for each in scan.definitions), key=lambda each: (each.file, each.type))
    problems = {problem for scan in scans for problem in scan.problems}
    problems.update(arch.as_problem() for each in definitions for arch in each.unknown_archs)
    return definitions, sorted(problems)


def _scan_given(repository: Repository, typed_paths: Sequence[str]) -> list[FileScan]:
    is_named: dict[str, bool] = {}
    for typed in typed_paths:
        path = existing_path(repository, typed)
        if not repository.tree.is_directory(path):
            is_named[path] = True
            continue
        sources = [each for each in repository.layout.files(path) if each.endswith(SOURCE_SUFFIXES)]
        if not sources:
            raise OpscanError(f"{typed} holds no C++ source")
        is_named = dict.fromkeys(sources, False) | is_named

    def scan(path: str) -> FileScan:
        scanner = repository.scanner
        if is_named[path] or path.endswith(DEFINITION_SUFFIX):
            return scanner.scan(path)
        return scanner.scan_if_it_may_define(path)

    return repository.runner.map(scan, sorted(is_named), "Scanning")
