from collections.abc import Iterator

from opscan.checks.finding import ERROR, Finding, Rule
from opscan.checks.inspection import Inspection
from opscan.facts import Problem

RULE = Rule(
    "malformed-file",
    ERROR,
    "A CMake file, a JSON config or a source that a pack needs cannot be read.",
    why="The build stops at such a file or misreads it. The rules that need the file are skipped; the others run.",
    example='{"op_type": "Abs", "op_list": [],}',
    remedy="Mend the syntax at the line given, and save the file as UTF-8.",
)


def check(unit: Inspection) -> Iterator[Finding]:
    for each in (*unit.build.errors, *unit.binary_configs.values()):
        if isinstance(each, Problem):
            yield finding(each, unit.path)


def finding(problem: Problem, operator: str | None = None) -> Finding:
    message = f"{problem.message}; mend it, as the rules that need this file cannot run"
    return RULE.at(problem.file, problem.line, message, "", operator)
