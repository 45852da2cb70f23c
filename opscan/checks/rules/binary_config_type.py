from collections.abc import Iterator

from opscan.checks.binary_configs import build_may_read_them, config_names
from opscan.checks.finding import ERROR, Finding, Rule
from opscan.definitions.kernel_configs import (
    BinaryConfig,
    binary_config_files,
    binary_config_path,
    binary_configs,
)
from opscan.definitions.operator import Operator
from opscan.layout.directories import OperatorDir
from opscan.model import Repository

RULE = Rule(
    "binary-config-type",
    ERROR,
    "A binary config's `op_type` is not the type in `OP_ADD`.",
    why="""The build takes the operator's type from `op_type`, so it prepares the kernels for a type
    that this definition does not register. The rule is quiet in a build that reads no binary
    configs.""",
    example="""// abs_def.cpp
OP_ADD(AbsV2);
// config/ascend950/abs_binary.json
{"op_type": "Abs", "op_list": []}""",
    remedy="Set `op_type` to the type in `OP_ADD`, in the same letter case.",
)


def check(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    socs = binary_config_files(repository.layout, directory.path)
    configs = binary_configs(repository.layout, directory.path)
    for name, operators in _by_config_name(repository.inventory.operators_in(directory)).items():
        types = {type_name for operator in operators for type_name in operator.types}
        for soc in socs:
            config = configs.get(binary_config_path(directory.path, name, soc))
            if (
                isinstance(config, BinaryConfig)
                and config.type not in types
                and build_may_read_them(repository, directory)
            ):
                yield _finding(config, min(types), operators[0])


def _by_config_name(operators: list[Operator]) -> dict[str, list[Operator]]:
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


def _finding(config: BinaryConfig, defined: str, operator: Operator) -> Finding:
    given = "is missing" if config.type is None else f'is "{config.type}"'
    message = (
        f"op_type {given}, but the definition is OP_ADD({defined}), "
        "so the build does not take these "
        f'kernels for that type; write "{defined}"'
    )
    return RULE.at(config.file, config.type_line, message, config.type or "", operator.path)
