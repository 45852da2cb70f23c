"""Tells which SoCs a file of an operator is built for."""

from opscan.builds.tiling import Tiling
from opscan.definitions.operator import Operator
from opscan.model import Repository


def socs_served(repository: Repository, operator: Operator, file: str) -> frozenset[str]:
    """All the operator's SoCs, unless it is certain that only some of them use the file.

    The answer is for the file itself. Ask again for each file that includes it.
    """
    if not file.startswith(operator.host_dir + "/") or not repository.builds.of(file).is_recognised:
        return operator.socs
    configs = f"{operator.host_dir}/config/"
    if file.startswith(configs):
        soc = file.removeprefix(configs).partition("/")[0]
        return (operator.socs & {soc}) or operator.socs
    return Tiling(repository, operator).socs_compiling(file) or operator.socs
