"""Reports names that nothing declares, where they may be macros that register SoCs."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from opscan.cpp.interpret.host import Call
from opscan.cpp.interpret.machine import Machine
from opscan.cpp.interpret.name_lookup import is_macro_style
from opscan.cpp.interpret.type_lookup import lineage
from opscan.cpp.opdef import sdk, sdk_calls
from opscan.cpp.parse import syntax
from opscan.cpp.parse.program import Class, Function
from opscan.cpp.text.literals import LITERAL

_LEADING_WORD = re.compile(
    rf"""
    {LITERAL}                               # skipped
    | (?: ^ | [;){{}}] | \belse\b ) \s*     # where a statement may begin
      (\w+)
      (?= ( \s* \( [^()]* [()] )? )         # as much of its arguments as shows their kind
    """,
    re.VERBOSE,
)


def may_hold_unknown_macro(code: str) -> bool:
    return any(
        word != sdk.OP_ADD and is_macro_style(word) for word, _ in _LEADING_WORD.findall(code)
    )


def check_statement(machine: Machine, statement: Node) -> None:
    """Checks a statement that cannot be read, as when a macro that needs no semicolon has none."""
    for word, arguments in undeclared_macros(machine, statement):
        _check_macro(machine, word, arguments, statement)


def undeclared_macros(machine: Machine, statement: Node) -> Iterator[tuple[str, str]]:
    """Yields each possible macro that begins a statement, with the start of its arguments."""
    program = machine.program
    for word, arguments in _LEADING_WORD.findall(syntax.text(statement)):
        is_declared = (
            word in program.types or word in program.values or machine.frame.scope.declaring(word)
        )
        if is_macro_style(word) and not is_declared:
            yield word, arguments


def check_call(machine: Machine, call: Call) -> None:
    """Checks the call of a name that is not declared."""
    arguments = syntax.text(syntax.child(call.node, "arguments"))
    is_statement = _begins_statement(call)
    if is_statement or (is_macro_style(call.name) and sdk.SOC_OR_ARCH.search(arguments)):
        takes_config = any(argument.type.name == sdk.CONFIG_CLASS for argument in call.arguments)
        _check_macro(machine, call.name, arguments, call.node, takes_config)
    if is_statement:
        check_method(machine, machine.frame.owner, call)


def may_be_describing_macro(machine: Machine, call: Call) -> bool:
    """Whether the call of an undeclared name may add an input, an output or an attribute."""
    if _begins_statement(call):
        return is_macro_style(call.name) or bool(machine.unit.missing_headers)
    # An unknown argument is a problem only for the call that it is given to.
    parent = call.node.parent
    is_argument = parent is not None and parent.type in ("argument_list", "initializer_list")
    return is_macro_style(call.name) and not is_argument


def _begins_statement(call: Call) -> bool:
    parent = call.node.parent
    return parent is not None and parent.type in ("expression_statement", "field_expression")


def possible_source(machine: Machine) -> str:
    """Where a macro that the unit does not define may come from."""
    if missing_headers := machine.unit.missing_headers:
        return f'"{missing_headers[0].include.name}", which was not found (see include-dirs)'
    return "a header or the build"


def _check_macro(
    machine: Machine, word: str, arguments: str, at: Node, takes_config: bool = False
) -> None:
    names_soc = bool(sdk.SOC_OR_ARCH.search(arguments))
    if machine.unit.missing_headers:
        is_suspect = is_macro_style(word) or names_soc
    else:
        has_no_arguments = not arguments.strip("() ")
        is_suspect = is_macro_style(word) and (names_soc or takes_config or has_no_arguments)
    if is_suspect:
        machine.host.report(
            at, f"{word} may be a macro that registers SoCs, from {possible_source(machine)}"
        )


def check_method(machine: Machine, cls: Class | None, call: Call) -> None:
    """Reports the call of a method that is not declared, if a macro in the class may declare it."""
    if cls is None or sdk_calls.is_definition_method(call.name):
        return
    scopes = {ancestor.path for ancestor in lineage(machine, cls)}
    members = [function for function in machine.program.functions() if function.scope in scopes]
    has_loose_code = any(loose.scope in scopes for loose in machine.program.loose)
    if has_loose_code or any(map(_looks_like_macro, members)):
        cause = f"an unknown macro in class {cls.name} may define it, and register SoCs"
        machine.host.report(call.node, f"found no method {call.name}; {cause}")


def _looks_like_macro(member: Function) -> bool:
    """The parser reads `MACRO(x);` in a class as the declaration of a method."""
    is_constructor = member.name == member.scope[-1]
    return member.body is None and member.name.isupper() and not is_constructor
