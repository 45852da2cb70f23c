"""Runs a unit as the SDK would: from its `OP_ADD` and `REGISTER_OP_AICORE_CONFIG` macros."""

import re
from typing import NamedTuple

from opscan.cpp.interpret import construction, functions, name_lookup
from opscan.cpp.interpret.machine import Machine
from opscan.cpp.interpret.type_lookup import resolve
from opscan.cpp.interpret.values import Cell, CString, Overloads, Pointer, Record, Unknown
from opscan.cpp.opdef import sdk
from opscan.cpp.opdef.recorder import Rows
from opscan.cpp.opdef.sdk_host import ConfigMacro, SdkHost
from opscan.cpp.opdef.sdk_objects import CORE, Definition
from opscan.cpp.opdef.unreached_code import check_unreached_code
from opscan.cpp.parse import syntax
from opscan.cpp.parse.program import Function, Loose
from opscan.cpp.parse.types import Type
from opscan.cpp.preprocess.conditions import Condition

_OP_ADD = re.compile(
    rf"""
    {sdk.OP_ADD} \s* \(
        \s* (?P<type>[\w:]+) \s*
        (?: , [^()]* )?     # The SDK ignores further arguments.
    \) \s* ;? \s*
    """,
    re.VERBOSE,
)
_CONFIG_MACRO = re.compile(
    rf"""
    {sdk.AT_FILE_SCOPE} \s* \(
        \s* (?P<type>\w+) \s* ,
        \s* (?P<soc>\w+) \s* ,
        (?P<function>.*)
    \) \s* ;? \s*
    """,
    re.VERBOSE | re.DOTALL,
)


class TypeMention(NamedTuple):
    """An operator type that one of the two macros names."""

    name: str
    row: int
    is_op_add: bool


def run_unit(host: SdkHost) -> list[TypeMention]:
    """Records every registration and problem with the host."""
    machine = host.machine
    mentions = []
    op_adds = []
    other_code = []
    for loose in machine.program.loose:
        machine.steps.spend()
        machine.start_under(_condition_of(machine, loose))
        if op_add := _OP_ADD.fullmatch(loose.code):
            path = tuple(op_add["type"].split("::"))
            mentions.append(TypeMention(path[-1], loose.row, is_op_add=True))
            op_adds.append((path, loose))
        elif macro := _config_macro(loose):
            mentions.append(TypeMention(macro.type, loose.row, is_op_add=False))
            host.run_config_macro(macro)
        else:
            other_code.append(loose)
    # The SDK applies those configs in the base constructor, so before any constructor's body.
    configured_types = {mention.name for mention in mentions if not mention.is_op_add}
    for path, loose in op_adds:
        machine.start_under(machine.unit.condition(loose.row))
        _run_definition(host, path, loose, configured_types)
    machine.start_under(())
    if host.recorder.is_extension:
        _run_extension(host)
    # Outside the constructors, a comment can give SoCs only if it is clear whose they are.
    if len({mention.name for mention in mentions}) > 1:
        host.recorder.type = ""
    check_unreached_code(host, other_code, {path[-1] for path, _ in op_adds})
    return mentions


def _config_macro(loose: Loose) -> ConfigMacro | None:
    match = _CONFIG_MACRO.fullmatch(loose.code)
    if match is None:
        return None
    function_row = loose.row + loose.code.count("\n", 0, match.start("function"))
    return ConfigMacro(loose, match["type"], match["soc"], match["function"], function_row)


def _condition_of(machine: Machine, loose: Loose) -> Condition:
    unit = machine.unit
    if unit.is_conditional and loose.words & sdk.REGISTERING_WORDS:
        unit.require_uniform(loose.row, loose.last_row)
    return unit.condition(loose.row)


def _run_definition(
    host: SdkHost, path: tuple[str, ...], op_add: Loose, configured_types: set[str]
) -> None:
    machine = host.machine
    name = path[-1]
    definition = host.begin_definition(name, op_add.row)
    written, cls = resolve(machine, Type(path), op_add.scope)
    if cls is None:
        _report_missing_class(host, name, op_add)
    else:
        construction.construct_for_host(machine, cls, written, [Cell(CString(name))], definition)
    if definition.name not in (None, name) and configured_types & {name, definition.name}:
        message = (
            f"{sdk.AT_FILE_SCOPE} uses the name that {name} passes to OpDef, "
            f'which is "{definition.name}"'
        )
        host.report_unanswerable(
            op_add.row, f"{message}; give the class and the operator the same name"
        )
    host.end_definition()


def _report_missing_class(host: SdkHost, name: str, op_add: Loose) -> None:
    machine = host.machine
    for loose in machine.program.loose:
        if loose.is_broken and name in loose.words:
            machine.unit.require_uniform(loose.row, loose.last_row)
    message = f"found no single, readable definition of class {name}"
    host.report_rows(Rows(op_add.row, op_add.last_row), message)


def _run_extension(host: SdkHost) -> None:
    """The functions of an extension module are called from outside its files."""
    machine = host.machine
    program = machine.program
    called_names: set[str] = set()
    for function in program.functions():
        called_names |= function.words - {function.name}
    for function in list(program.functions()):
        if (
            function.body is not None
            and function not in machine.entered
            and function.name not in called_names
        ):
            _call_from_outside(host, function)
    for variable in list(program.variables()):
        if sdk.CONFIG_CLASS in variable.words:
            name_lookup.static_cell(machine, variable)


def _call_from_outside(host: SdkHost, function: Function) -> None:
    machine = host.machine
    machine.start_under(machine.unit.condition(syntax.row(function.node)))
    required = [parameter for parameter in function.parameters if parameter.value is None]
    arguments = [_argument_from_outside(parameter.type) for parameter in required]
    this = Cell(Record(machine.program.classes.get(function.scope), Definition()))
    functions.call(machine, Overloads([function]), this, arguments, function.node)


def _argument_from_outside(declared: Type) -> Cell:
    if declared.name == sdk.DEFINITION_BASE:
        cell = Cell(Record(None, Definition()))
    elif declared.name == sdk.CORE_CLASS:
        cell = Cell(CORE)
    else:
        return Cell(Unknown("its caller is in another file"))
    return Cell(Pointer([cell])) if declared.pointer else cell
