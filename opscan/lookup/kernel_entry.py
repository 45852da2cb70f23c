"""The file from which an operator's kernel is compiled for a SoC."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from opscan.builds.kernels import SOURCE, KernelCall
from opscan.definitions.operator import Operator, snake_case
from opscan.definitions.signatures import signatures_of
from opscan.facts import Problem
from opscan.layout.directories import KERNEL_DIR
from opscan.model import Repository
from opscan.signature import Undecided
from opscan.tree.paths import join, parent
from opscan.tree.suffixes import COMPILED

_FILE_FLAG = "opFile.value"
_SUFFIXES = ("", ".cpp", *COMPILED, ".py")


class KernelEntry(NamedTuple):
    path: str | None  # None if there is no such file, or if opscan cannot tell which it is
    wanted: str = ""  # where it is looked for first
    file: str = ""  # that names it; empty if it has the name of the type
    line: int = 0
    candidates: Sequence[str] = ()
    problems: Sequence[Problem] = ()  # why opscan cannot tell its name


def kernel_entry(
    repository: Repository,
    operator: Operator,
    soc: str,
    calls: Sequence[KernelCall],
    compiled: Sequence[str],
) -> KernelEntry:
    """CMake or the definition may name the file. Otherwise it is named after the type.

    `compiled` are the sources of its kernel that CMake compiles itself.
    """
    named = [call.source for call in calls if call.source]
    if named:
        stem, file, line = named[-1][:3]
    elif compiled:
        return KernelEntry(next(filter(repository.layout.is_kernel, compiled), compiled[0]))
    elif operator.types:
        name = _named_by_definition(repository, operator, soc)
        if isinstance(name, Undecided):
            return KernelEntry(None, problems=name.problems)
        stem, file, line = name
    else:
        return KernelEntry(None)
    # The kernel of a flat operator may have a directory of its own, beside the definition's.
    homes = [operator.directory, join(parent(operator.directory), operator.name)]
    paths = [repository.tree.from_root(join(home, f"{KERNEL_DIR}/{stem}")) for home in homes]
    wanted = paths[0] if stem.endswith(COMPILED) else f"{paths[0]}.cpp"
    spellings = (path + suffix for path in paths for suffix in _SUFFIXES)
    if found := next(filter(repository.tree.is_file, spellings), None):
        return KernelEntry(found, wanted, file, line)
    candidates = _in_subdirectories(repository, operator, soc, os.path.basename(wanted))
    if len(candidates) == 1:
        return KernelEntry(candidates[0], wanted, file, line)
    return KernelEntry(None, wanted, file, line, candidates)


def _named_by_definition(
    repository: Repository, operator: Operator, soc: str
) -> tuple[str, str, int] | Undecided:
    for definition in signatures_of(repository.inventory, operator).definitions:
        signature = definition.socs.get(soc)
        if isinstance(signature, Undecided):
            return signature
        if signature and (stem := signature.flags.get(_FILE_FLAG)):
            return stem if isinstance(stem, Undecided) else (stem, *signature.place)
    return snake_case(min(operator.types)), "", 0


def _in_subdirectories(
    repository: Repository, operator: Operator, soc: str, name: str
) -> list[str]:
    """A build in which no CMake names the file finds it in the directory of the SoC's arch."""
    build = repository.builds.of(operator.directory)
    if build.runs.written(operator.directory, soc).calls_with(SOURCE):
        return []
    files = repository.layout.files(join(operator.directory, KERNEL_DIR))
    found = [file for file in files if os.path.basename(file) == name]
    picked = [
        os.path.basename(path) for path in build.tiling_of(operator.directory, soc).directories
    ]
    return [file for file in found if os.path.basename(parent(file)) in picked] or found
