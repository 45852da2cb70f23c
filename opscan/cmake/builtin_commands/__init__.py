"""What each CMake command does, with a module for each family of commands.

To follow a new command, write a function that takes a `Call`,
and add it to the COMMANDS of its module.
"""

from opscan.cmake import paths
from opscan.cmake.blocks import Block, Statement
from opscan.cmake.builtin_commands import (
    branches,
    files,
    functions,
    includes,
    lists,
    loops,
    strings,
    unfollowed,
    variables,
)
from opscan.cmake.builtin_commands.call import Call
from opscan.cmake.machine import Machine, reported
from opscan.cmake.trace import Invocation
from opscan.cmake.values import Opaque, Word

_BLOCKS = branches.BLOCKS | loops.BLOCKS | functions.BLOCKS
_COMMANDS = {
    **files.COMMANDS,
    **functions.COMMANDS,
    **includes.COMMANDS,
    **lists.COMMANDS,
    **loops.COMMANDS,
    **strings.COMMANDS,
    **unfollowed.COMMANDS,
    **variables.COMMANDS,
}


def run_statement(machine: Machine, statement: Statement) -> None:
    if isinstance(statement, Block):
        _BLOCKS[statement.branches[0].head.name](machine, statement)
        return
    name = statement.name
    is_wanted = name in machine.settings.wanted
    if name == "message" and not is_wanted:
        return
    call = Call(machine, statement, machine.operands(statement))
    machine.mention(statement, call.values)
    if is_wanted:
        _record(call)
    if name in _COMMANDS:
        _COMMANDS[name](call)
    elif is_wanted:
        return
    elif name in machine.definitions:
        functions.call_defined(call)
    else:
        unfollowed.step_over(call)


def _record(call: Call) -> None:
    machine = call.machine
    frame = machine.frame
    arguments = reported(call.values)
    for index, argument in enumerate(arguments):
        if isinstance(argument, Word) and argument.text.startswith(paths.ROOT):
            arguments[index] = argument._replace(
                text=paths.as_reported(argument.text, frame.directory)
            )
    raw = [
        element
        for value in call.values
        for element in ([value] if isinstance(value, Opaque) else value)
    ]
    invocation = Invocation(
        name=call.name,
        arguments=tuple(arguments),
        file=frame.file,
        line=call.line,
        guards=frame.guards,
        directory=frame.directory,
        is_certain=machine.is_certain,
        raw_arguments=tuple(raw),
    )
    machine.trace.invocations.append(invocation)
