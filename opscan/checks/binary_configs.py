"""What the rules on binary configs share."""

import os

from opscan.definitions.operator import Operator, file_stem
from opscan.layout.directories import OperatorDir
from opscan.model import Repository


def config_names(operator: Operator) -> set[str]:
    """The names that an operator's binary config may have.

    They are its own name, and its directory's if the definition file is named after that.
    """
    directory = os.path.basename(operator.directory)
    if any(file_stem(scan.file) == directory for scan in operator.scans):
        return {operator.name, directory}
    return {operator.name}


def build_may_read_them(repository: Repository, directory: OperatorDir) -> bool:
    """Ask this last, because it searches the files of the build."""
    return repository.builds.of(directory.path).reads_binary_configs.value is not False


def by_config_name(operators: list[Operator]) -> dict[str, list[Operator]]:
    """The operators that a config of each name may be for.

    A config may be named after a file that defines several operators.
    """
    defined = [operator for operator in operators if operator.types]
    by_file: dict[str, list[Operator]] = {}
    by_own_name: dict[str, list[Operator]] = {}
    for operator in defined:
        for name in config_names(operator):
            by_file.setdefault(name, []).append(operator)
        by_own_name.setdefault(operator.name, []).append(operator)
    return by_file | by_own_name
