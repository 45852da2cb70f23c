"""What the rules on ascendc_config.json share."""

import re
from collections.abc import Iterator

from opscan.checks.scope import Scope
from opscan.definitions.kernel_configs import KernelOptions
from opscan.definitions.operator import Operator
from opscan.facts import Problem
from opscan.model import Repository
from opscan.port.kernel_options import by_arch
from opscan.socs import SocTable, is_arch_name


def readable_files(scope: Scope) -> Iterator[tuple[str, list[KernelOptions]]]:
    """Each ascendc_config.json that can be read, with its entries that are in scope."""
    for file, entries in scope.kernel_options.items():
        if not isinstance(entries, Problem):
            yield file, entries


def operators_using(entry: KernelOptions, file: str, scope: Scope) -> list[Operator]:
    """The operators of the entry's type, with those of the built-in tree first.

    This may have to scan the whole repository.
    """
    operators = [operator for operator in scope.operators_for(file) if entry.type in operator.types]
    return sorted(operators, key=lambda operator: (operator.is_experimental, operator.path))


def socs_covered(entry: KernelOptions, table: SocTable) -> list[str]:
    """The SoCs that the entry names, itself or through their arch."""
    socs: list[str] = []
    for name in entry.compute_units:
        if is_arch_name(name):
            socs += table.socs_of(name.lower())
        else:
            socs.append(name)
    return list(dict.fromkeys(socs))


def is_found_for(entry: KernelOptions, soc: str, file: str, repository: Repository) -> bool:
    """Whether the build finds the entry. It searches for the SoC's name, and perhaps its arch."""
    if soc in entry.compute_units:
        return True
    words = re.findall(r"\w+", entry.text)
    return soc in words or (repository.table.arch_of(soc) in words and by_arch(repository, file))
