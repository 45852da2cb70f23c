"""Checks the code that the evaluator did not reach.

Code that nothing calls registers nothing,
unless it can run in a way that the evaluator does not see.
"""

from collections.abc import Sequence

from opscan.cpp.interpret.machine import Machine
from opscan.cpp.interpret.type_lookup import derives_from_host
from opscan.cpp.opdef import sdk
from opscan.cpp.opdef.recorder import Rows
from opscan.cpp.opdef.sdk_host import SdkHost
from opscan.cpp.parse import syntax
from opscan.cpp.parse.program import Class, Function, Loose, Program

_REGISTERING_CALLS = frozenset({sdk.BY_NAME, sdk.BY_ARCH})


def check_unreached_code(host: SdkHost, loose_code: Sequence[Loose], added_types: set[str]) -> None:
    """`loose_code` is what the SDK's macros left over. `added_types` are those of OP_ADD."""
    machine = host.machine
    program = machine.program
    unused_types = set()
    for cls in program.classes.values():
        if cls.name not in added_types and _is_unused_definition(machine, cls):
            unused_types.add(cls.name)
    for loose in loose_code:
        program.budget.spend()
        if message := _loose_code_problem(machine, loose, unused_types):
            machine.start_under(machine.unit.condition(loose.row))
            host.report_rows(Rows(loose.row, loose.last_row), message)
    for variable in program.variables():
        if unused_types and (mentioned := variable.words & unused_types):
            message = (
                f"{min(mentioned)} is made here without {sdk.OP_ADD}, which opscan does not follow"
            )
            host.report(variable.node, message)
    for function in program.functions():
        program.budget.spend()
        if function not in machine.entered and (message := _function_problem(machine, function)):
            host.report(function.node, message)


def _is_unused_definition(machine: Machine, cls: Class) -> bool:
    """Whether it is a definition whose constructor never ran."""
    constructors = machine.program.members(cls, cls.name)
    has_run = not machine.entered.isdisjoint(constructors)
    if has_run or not cls.bases:
        return False
    machine.start_under(machine.unit.condition(syntax.row(cls.node)))
    return derives_from_host(machine, cls)


def _loose_code_problem(machine: Machine, loose: Loose, unused_types: set[str]) -> str | None:
    is_in_class = loose.scope in machine.program.classes
    names_registration = bool(loose.words & sdk.REGISTERING_WORDS)
    if names_registration or (is_in_class and machine.host.may_have_effect(loose.code)):
        return "this code has a syntax error or an unknown macro, and may register SoCs"
    if sdk.PROTOTYPE_MACRO not in loose.words and (mentioned := loose.words & unused_types):
        return (
            f"{min(mentioned)} is a definition without {sdk.OP_ADD}, and this code may act as one"
        )
    if is_in_class or not loose.is_broken:
        return _missing_macro_problem(machine, loose.code)
    return None


def _missing_macro_problem(machine: Machine, code: str) -> str | None:
    missing_headers = machine.unit.missing_headers
    if missing_headers and sdk.SOC_OR_ARCH.search(code):
        return (
            "this may be a macro that registers SoCs, "
            f'from "{missing_headers[0].include.name}", which was not found'
        )
    return None


def _function_problem(machine: Machine, function: Function) -> str | None:
    name = function.name
    runs_implicitly = name.startswith(("~", "operator")) and name != "operator()"
    if runs_implicitly and function.words & _registering_names(machine.program):
        return f"{name} may register SoCs, and opscan does not follow destructors and operators"
    if function.node.has_error and function.words & sdk.REGISTERING_WORDS:
        return f"{name} has a syntax error or an unknown macro, and may register SoCs"
    if function.body is None:
        may_be_macro = function.scope in machine.program.classes and name.isupper()
        return _missing_macro_problem(machine, function.code) if may_be_macro else None
    if sdk.OP_ADD in function.code and sdk.OP_ADD in function.words:
        return f"opscan does not follow {sdk.OP_ADD} within a function"
    return None


def _registering_names(program: Program) -> set[str]:
    """The SDK's registering calls, and the functions that lead to one.

    Constructors do not count.
    """
    names = set(_REGISTERING_CALLS)
    for function in program.functions():
        is_constructor = function.scope[-1:] == (function.name,)
        if not is_constructor and program.closure({function.name}) & _REGISTERING_CALLS:
            names.add(function.name)
    return names
