"""Names that nothing declares, and that may be registering macros whose definitions opscan has not seen."""

import re

from tree_sitter import Node

from opscan.cpp.interpret import names
from opscan.cpp.interpret.lookup import lineage
from opscan.cpp.interpret.machine import Machine
from opscan.cpp.opdef import sdk
from opscan.cpp.parse import syntax
from opscan.cpp.parse.program import Class
from opscan.cpp.text.lexer import LITERAL

# A word where a statement may begin, and as much of its arguments as shows their kind.
_LEADING_WORD = re.compile(rf"{LITERAL}|(?:^|[;){{}}]|\belse\b)\s*(\w+)(?=(\s*\([^()]*[()])?)")


def may_hold_unknown_macro(code: str) -> bool:
    return any(word != sdk.OP_ADD and names.is_macro_style(word) for word, _ in _LEADING_WORD.findall(code))


def suspect_macros_in(m: Machine, statement: Node) -> None:
    """For a statement that cannot be read, as when a macro that needs no semicolon has none."""
    for word, arguments in _LEADING_WORD.findall(syntax.text(statement)):
        if (
            names.is_macro_style(word)
            and word not in m.program.types
            and word not in m.program.values
            and not m.frame.scope.holder(word)
        ):
            suspect_macro(m, word, arguments, statement)


def suspect_macro(m: Machine, word: str, arguments: str, at: Node, takes_config: bool = False) -> None:
    """Reports a statement that may be a registering macro whose definition opscan has not seen."""
    missing = m.unit.missing_headers
    is_suggestive = takes_config or not arguments.strip("() ") or bool(sdk.SOC_OR_ARCH.search(arguments))
    if (names.is_macro_style(word) and (missing or is_suggestive)) or (missing and sdk.SOC_OR_ARCH.search(arguments)):
        source = f'"{missing[0][1]}", which was not found (see include-dirs)' if missing else "a header or the build"
        m.report(at, f"{word} may be a macro that registers SoCs, from {source}")


def suspect_method(m: Machine, of: Class | None, word: str, at: Node) -> None:
    """Reports a call of an undeclared method, if a macro in the class may be what declares it."""
    if of is None or word == sdk.CORE_ACCESSOR or sdk.DESCRIBING_METHOD.fullmatch(word):
        return
    scopes = {each.path for each in lineage(m, of)}
    macros = [
        *(each.code for each in m.program.loose if each.scope in scopes),
        *(
            each.name
            for each in m.program.functions()
            if each.scope in scopes and each.body is None and each.name.isupper() and each.name != each.scope[-1]
        ),
    ]
    if macros:
        m.report(at, f"found no method {word}; an unknown macro in class {of.name} may define it, and register SoCs")
