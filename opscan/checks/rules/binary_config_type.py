from collections.abc import Iterator

from opscan.checks.binary_configs import build_may_read_them, by_config_name
from opscan.checks.finding import ERROR, Finding, Rule
from opscan.definitions.json_places import member_at
from opscan.definitions.kernel_configs import (
    BinaryConfig,
    binary_config_files,
    binary_config_path,
    binary_configs,
)
from opscan.definitions.operator import Operator
from opscan.editing.draft import Draft
from opscan.editing.edits import Edit
from opscan.layout.directories import OperatorDir
from opscan.model import Repository

RULE = Rule(
    "binary-config-type",
    ERROR,
    "A binary config's `op_type` is not the type in `OP_ADD`.",
    why="""The build takes the operator's type from `op_type`, so it prepares the kernels for a type
    that this definition does not register. The rule does not apply in a build that reads no binary
    configs.""",
    example="""// abs_def.cpp
OP_ADD(AbsV2);
// config/ascend950/abs_binary.json
{"op_type": "Abs", "op_list": []}""",
    remedy="Set `op_type` to the type in `OP_ADD`, in the same letter case. `--fix` does that.",
)


def check(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    socs = binary_config_files(repository.layout, directory.path)
    configs = binary_configs(repository.layout, directory.path)
    for name, operators in by_config_name(repository.inventory.operators_in(directory)).items():
        types = {type_name for operator in operators for type_name in operator.types}
        for soc in socs:
            config = configs.get(binary_config_path(directory.path, name, soc))
            if (
                isinstance(config, BinaryConfig)
                and config.type not in types
                and build_may_read_them(repository, directory)
            ):
                finding = _finding(config, min(types), operators[0])
                if len(types) == 1 and config.type is not None:
                    finding = finding.with_safe_fix(_set_type, config.file, min(types))
                yield finding


def _set_type(draft: Draft, file: str, type_name: str) -> None:
    old = member_at(draft.tree.text(file), 0, "op_type")
    draft.edit(file, [Edit(old.start, old.end, f'"{type_name}"')])


def _finding(config: BinaryConfig, defined: str, operator: Operator) -> Finding:
    given = "is missing" if config.type is None else f'is "{config.type}"'
    message = (
        f"op_type {given}, but the definition is OP_ADD({defined}), "
        "so the build does not take these "
        f'kernels for that type; write "{defined}"'
    )
    return RULE.at(config.file, config.type_line, message, config.type or "", operator.path)
