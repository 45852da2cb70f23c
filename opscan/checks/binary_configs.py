"""What the rules on binary configs share."""

import os

from opscan.repo import Operator, OperatorDir, Repository, file_stem
from opscan.repo.kernel_configs import binary_config_files


def config_names(operator: Operator) -> set[str]:
    """The names that an operator's binary config may have: its own, and that of a file named after its directory."""
    directory = os.path.basename(operator.directory)
    if any(file_stem(scan.file) == directory for scan in operator.scans):
        return {operator.name, directory}
    return {operator.name}


def files_for_build(repository: Repository, directory: OperatorDir) -> dict[str, list[str]]:
    """The binary configs by the name of their directory. There are none to judge if the build reads none."""
    files = binary_config_files(repository.layout, directory.path)
    if files and repository.builds.of(directory.path).reads_binary_configs.value is False:
        return {}
    return files
