import os
from collections.abc import Iterator

from opscan.checks.finding import ERROR, Finding, Rule
from opscan.checks.inspection import Inspection
from opscan.repo.kernel_configs import BINARY_SUFFIX, binary_config_path

RULE = Rule(
    "binary-config-name",
    ERROR,
    "A SoC's directory has binary configs, but none under the name that the build reads.",
    why="""The build reads only `op_host/config/<soc>/<operator>_binary.json`. Without it, it generates a config of its
    own, and the kernels listed in the misnamed file are not the ones that get built.""",
    example="rnn/dynamic_rnn/op_host/config/ascend950/dynamic_rnn_950_binary.json",
    remedy="Rename the file to `<operator>_binary.json`, or delete it if the generated config is the one you want.",
)


def check(unit: Inspection) -> Iterator[Finding]:
    names = sorted({name for each in unit.operators for name in (each.name, each.build_name)})
    for soc, files in unit.binary_files.items():
        if not any(binary_config_path(unit.path, name, soc) in files for name in names):
            expected = " or ".join(name + BINARY_SUFFIX for name in names)
            message = f"the build reads only {expected} here, and ignores {os.path.basename(files[0])}; rename it"
            yield RULE.at(files[0], 1, message, soc, unit.path)
