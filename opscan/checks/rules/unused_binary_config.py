from collections.abc import Iterator

from opscan.checks.binary_configs import build_may_read_them
from opscan.checks.finding import WARNING, Finding, Rule
from opscan.definitions.kernel_configs import binary_config_files
from opscan.definitions.operator import problems_of
from opscan.layout.directories import OperatorDir
from opscan.model import Repository

RULE = Rule(
    "unused-binary-config",
    WARNING,
    "There is a binary config for a SoC that is not registered.",
    why="""The build skips an operator for a SoC that its definition does not register, so the
    config has no effect. Often the registration was forgotten. The rule does not apply in a build
    that makes kernels wherever it finds a config.""",
    example="""# The definition does not register ascend310p.
math/abs/op_host/config/ascend310p/abs_binary.json""",
    remedy="Register the SoC, or delete its directory.",
)


def check(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    operators = repository.inventory.operators_in(directory)
    if problems_of(operators) or not any(operator.scans for operator in operators):
        return
    for soc, files in binary_config_files(repository.layout, directory.path).items():
        is_registered = any(soc in operator.socs for operator in operators)
        if is_registered or not build_may_read_them(repository, directory):
            continue
        build = repository.builds.of(directory.path)
        if soc in repository.table and build.builds_for_soc.value == "registered-or-configured":
            continue
        advice = "register the SoC"
        if soc not in repository.table:
            advice = "name the directory after a registered SoC"
        message = (
            f"{soc} is not registered, so the build never reads this config; {advice}, or delete it"
        )
        yield RULE.at(files[0], 1, message, soc, directory.path)
