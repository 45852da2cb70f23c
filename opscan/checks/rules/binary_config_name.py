import os
from collections.abc import Iterator

from opscan.checks.binary_configs import build_may_read_them
from opscan.checks.finding import ERROR, Finding, Rule
from opscan.definitions.kernel_configs import (
    BINARY_SUFFIX,
    BinaryConfig,
    binary_config_files,
    binary_config_path,
    binary_configs,
)
from opscan.definitions.operator import config_names
from opscan.editing.draft import Draft
from opscan.layout.directories import OperatorDir
from opscan.model import Repository

RULE = Rule(
    "binary-config-name",
    ERROR,
    "A SoC's directory has binary configs, but none under the name that the build reads.",
    why="""The build reads only `op_host/config/<soc>/<operator>_binary.json`. If that file is
    missing, the build generates a config of its own, and does not make the kernels that the
    misnamed file lists. The rule does not apply in a build that reads no binary configs.""",
    example="rnn/dynamic_rnn/op_host/config/ascend950/dynamic_rnn_950_binary.json",
    remedy="""Rename the file to `<operator>_binary.json`, or delete it if the generated config is
    the one you want. `--fix` renames a config that has the operator's type.""",
)


def check(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    operators = repository.inventory.operators_in(directory)
    names = {name for operator in operators for name in config_names(operator)}
    for soc, files in binary_config_files(repository.layout, directory.path).items():
        if any(binary_config_path(directory.path, name, soc) in files for name in names):
            continue
        expected = " or ".join(name + BINARY_SUFFIX for name in sorted(names))
        message = (
            f"the build reads only {expected} here, "
            f"and ignores {os.path.basename(files[0])}; rename it"
        )
        if not build_may_read_them(repository, directory):
            continue
        finding = RULE.at(files[0], 1, message, soc, directory.path)
        config = binary_configs(repository.layout, directory.path)[files[0]]
        if len(files) == len(names) == 1 and isinstance(config, BinaryConfig):
            renamed = binary_config_path(directory.path, min(names), soc)
            # A config of another type may have been left here by another operator.
            if any(config.type in operator.types for operator in operators):
                finding = finding.with_safe_fix(Draft.rename, files[0], renamed)
            else:
                finding = finding.with_unsafe_fix(Draft.rename, files[0], renamed)
        yield finding
