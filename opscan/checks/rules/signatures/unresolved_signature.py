from collections.abc import Iterator

from opscan.checks.finding import WARNING, Finding, Rule
from opscan.checks.rules.signatures.evidence import signatures_in
from opscan.facts import Problem
from opscan.layout.directories import OperatorDir
from opscan.model import Repository

RULE = Rule(
    "unresolved-signature",
    WARNING,
    "opscan cannot tell a definition's types, formats, attributes or flags.",
    why=(
        "The value comes from code that opscan cannot follow, "
        "so the rules about signatures cannot check it."
    ),
    example="""this->Input("x").DataType(TypesFromAnotherLibrary());""",
    remedy=(
        "Write the value literally, or define it in a header of the repository. "
        "Give a macro of the build with `-D`."
    ),
)


def check(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    for operator, signatures in signatures_in(repository, directory):
        # Where the SoCs are in doubt, that is the thing to fix, and another rule reports it.
        if operator.problems:
            continue
        # One unknown list may be used in a hundred calls.
        by_file: dict[str, list[Problem]] = {}
        for problem in signatures.problems:
            by_file.setdefault(problem.file, []).append(problem)
        for first, *others in by_file.values():
            message = first.message
            if others:
                message += f" (and {len(others)} more in this file, which `opscan show` lists)"
            found = RULE.at(first.file, first.line, message, "", operator.path)
            yield found.summing_up(["an undecided value"] * (1 + len(others)))
