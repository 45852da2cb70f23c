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
