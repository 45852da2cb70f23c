import os
from collections.abc import Iterator

from opscan.checks.finding import ERROR, Finding, Rule
from opscan.checks.inspection import Inspection
from opscan.cmake.values import Word
from opscan.repo.operator import DEFINITION_SUFFIX

RULE = Rule(
    "definition-name",
    ERROR,
    "The definition's file is not named after the operator's directory.",
    why="""The build looks for `<directory>_def.cpp` to learn an operator's type and SoCs. If there is none, it skips
    the operator's kernels for every SoC. Flat projects, and a definition that CMake names in `target_sources`, are
    free to use any name.""",
    example="activation/sigmoid_v2/op_host/sigmoid_def.cpp",
    remedy="Rename the file, and `OPTYPE` in `CMakeLists.txt` with it; or rename the directory.",
)


def check(unit: Inspection) -> Iterator[Finding]:
    if unit.nested is None:
        return
    expected = unit.nested.name + DEFINITION_SUFFIX
    if any(os.path.basename(scan.file) == expected for scan in unit.nested.scans):
        return
    arguments = (each for call in unit.build.by_hand for each in call.arguments)
    texts = (text for each in arguments for text in ((each.text,) if isinstance(each, Word) else each.hints))
    by_hand = set(map(os.path.basename, texts))
    for each in unit.nested.definitions:
        name = os.path.basename(each.file)
        if each.has_op_add and name not in by_hand:
            message = f"the build looks for {expected}, finds none and skips this operator; rename {name} to that"
            yield RULE.at(each.file, each.line, message, expected, unit.path)
