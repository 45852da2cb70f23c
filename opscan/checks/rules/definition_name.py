import os
from collections.abc import Iterator

from opscan.checks.finding import ERROR, Finding, Rule
from opscan.checks.own_cmake import own_cmake
from opscan.definitions.operator import Operator
from opscan.layout.directories import DEFINITION_SUFFIX, OperatorDir
from opscan.model import Repository

RULE = Rule(
    "definition-name",
    ERROR,
    "The definition's file is not named after the operator's directory.",
    why="""The build looks for `<directory>_def.cpp` to learn an operator's type and SoCs. If there
    is none, it skips the operator's kernels for every SoC. Any name works in a build that does not
    look definitions up in this way, in a flat project, and for a definition that CMake names in
    `target_sources`.""",
    example="activation/sigmoid_v2/op_host/sigmoid_def.cpp",
    remedy="Rename the file, and `OPTYPE` in `CMakeLists.txt` with it; or rename the directory.",
)


def check(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    operators = repository.inventory.operators_in(directory)
    files = {os.path.basename(scan.file) for operator in operators for scan in operator.scans}
    for operator in operators:
        expected = (directory.name if operator.is_flat else operator.name) + DEFINITION_SUFFIX
        if expected in files:
            continue
        by_hand = own_cmake(repository, directory).calls_by_hand
        added = {os.path.basename(word.text) for call in by_hand for word in call.arguments}
        for definition in operator.definitions:
            name = os.path.basename(definition.file)
            if not definition.has_op_add or name in added:
                continue
            if _is_looked_up(repository, operator, is_alone=len(operators) == 1):
                message = (
                    f"the build looks for {expected}, "
                    f"finds none and skips this operator; rename {name} to that"
                )
                yield RULE.at(definition.file, definition.line, message, expected, operator.path)


def _is_looked_up(repository: Repository, operator: Operator, is_alone: bool) -> bool:
    if operator.is_flat and (not is_alone or operator.directory == "."):
        return False
    is_seen_to = repository.builds.of(operator.directory).finds_definition_by_directory.value
    # A tree without build files is taken for a part of an operator library, unless it looks flat.
    return not operator.is_flat if is_seen_to is None else is_seen_to
