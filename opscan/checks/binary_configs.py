"""What the rules on binary configs share."""

from opscan.definitions.operator import Operator, config_names
from opscan.layout.directories import OperatorDir
from opscan.model import Repository


def build_may_read_them(repository: Repository, directory: OperatorDir) -> bool:
    """Ask this last, because it searches the files of the build."""
    return repository.builds.of(directory.path).may_read_binary_configs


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
