from collections.abc import Iterator

from opscan.builds.facts import Call, Word
from opscan.checks.finding import WARNING, Finding, Rule
from opscan.checks.own_cmake import is_known, own_cmake
from opscan.definitions.operator import Operator, problems_of
from opscan.errors import nearest
from opscan.layout.directories import OperatorDir
from opscan.model import Repository

RULE = Rule(
    "compile-options-type",
    WARNING,
    "`add_ops_compile_options` names a type that the operator does not define.",
    why="""The build finds a kernel's options by the type in `OP_ADD`, and ignores any other name.
    The kernel is then compiled without these options.""",
    example="""# The definition has OP_ADD(Abs).
add_ops_compile_options(OP_NAME AbsCustom OPTIONS --cce-auto-sync=off)""",
    remedy="""Write the type exactly as in `OP_ADD`. The options then take effect for the first
    time, so test the kernel with them.""",
)

_COMMAND = "add_ops_compile_options"
# These are assumed if the command comes from outside the tree.
_USUAL_KEYWORDS = frozenset({"OP_NAME", "OP_TYPE", "COMPUTE_UNIT", "OPTIONS"})
_EVERY_TYPE = "ALL"


def check(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    operators = repository.inventory.operators_in(directory)
    types = _types(operators)
    if not types or problems_of(operators):
        return
    for call in own_cmake(repository, directory).calls(_COMMAND):
        for named in filter(is_known, _named_types(call)):
            if named.text in types or named.text.upper() == _EVERY_TYPE:
                continue
            # The CMake of a flat project may also serve the directories around it.
            if not (
                operators[0].is_flat and named.text in _types(repository.inventory.operators())
            ):
                yield RULE.at(
                    named.file, named.line, _message(named.text, types), named.text, directory.path
                )


def _message(name: str, types: set[str]) -> str:
    suggestions = nearest(name, types) or sorted(types)[:3]
    return (
        f"{name} is no type of this operator, so its kernel is compiled without these options; "
        f"write {' or '.join(suggestions)}"
    )


def _types(operators: list[Operator]) -> set[str]:
    return {name for operator in operators for name in operator.types}


def _named_types(call: Call) -> list[Word]:
    """Some builds take the type after a keyword, and others as the first argument."""
    keywords = call.keywords or _USUAL_KEYWORDS
    for first in call.arguments[:1]:
        if first.text not in keywords:
            return [first]
    for_type = sorted(keyword for keyword in keywords if keyword.endswith(("NAME", "TYPE")))
    words = [word for keyword in for_type for word in call.after(keyword, keywords)]
    # Such a keyword takes one value, so an option that strays behind it is no type.
    return [word for word in words if not word.text.startswith("-")]
