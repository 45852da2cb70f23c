"""The SoCs that a file of an operator serves, where that is certain."""

import os

from opscan.repo.kernel_configs import config_dir
from opscan.repo.operator import Operator
from opscan.repo.repository import Repository
from opscan.tree.paths import is_within

_HEADER_SUFFIXES = (".h", ".hpp")


def socs_served(repository: Repository, operator: Operator, file: str) -> frozenset[str]:
    """Those that compile the file itself. Whatever includes it answers for itself."""
    return (operator.socs & _narrowed(repository, operator, file)) or operator.socs


def _narrowed(repository: Repository, operator: Operator, file: str) -> frozenset[str]:
    configs = config_dir(operator.directory) + "/"
    if file.startswith(configs):
        return frozenset(file.removeprefix(configs).split("/")[:1])
    directory, name = os.path.split(file.removeprefix(operator.host_dir + "/"))
    is_tiling = name.endswith(_HEADER_SUFFIXES) or ("_tiling" in name and name.endswith(".cpp"))
    if not (is_tiling and directory and file.startswith(operator.host_dir + "/")) or is_within(directory, "op_tiling"):
        return operator.socs
    build = repository.build(operator.directory)
    if build.tiling_problems or build.by_hand or any(file in (scan.file, *scan.headers) for scan in operator.scans):
        return operator.socs

    def holds(paired: str) -> bool:
        return "$" in paired or is_within(directory, os.path.normpath(paired))

    return frozenset(soc for soc in operator.socs if any(map(holds, build.tiling_dirs(soc, repository.table))))
