from collections.abc import Iterator

from opscan.checks.finding import ERROR, Finding, Rule
from opscan.checks.inspection import Inspection
from opscan.repo.kernel_configs import BinaryConfig, binary_config_path
from opscan.repo.operator import Operator

RULE = Rule(
    "binary-config-type",
    ERROR,
    "A binary config's `op_type` is not the type in `OP_ADD`.",
    why="""The build takes the operator's type from `op_type`, so it prepares the kernels for a type that this
    definition does not register.""",
    example='{"op_type": "Elu", "op_list": []}    beside    OP_ADD(EluV2);',
    remedy="Set `op_type` to the type in `OP_ADD`, in the same letter case.",
)


def check(unit: Inspection) -> Iterator[Finding]:
    readers: dict[str, list[Operator]] = {}  # several types may stand in the file that a config is named after
    for operator in unit.operators:
        for name in {operator.name, operator.build_name} if operator.types else ():
            readers.setdefault(name, []).append(operator)
    for name, operators in readers.items():
        operators = [each for each in operators if each.name == name] or operators
        types = {each for operator in operators for each in operator.types}
        for soc in unit.binary_files:
            config = unit.binary_configs.get(binary_config_path(unit.path, name, soc))
            if isinstance(config, BinaryConfig) and config.type not in types:
                defined = min(types)
                given = "is missing" if config.type is None else f'is "{config.type}"'
                message = (
                    f"op_type {given}, but the definition is OP_ADD({defined}), so the build does not take these "
                    f'kernels for that type; write "{defined}"'
                )
                yield RULE.at(config.file, config.type_line, message, config.type or "", operators[0].path)
