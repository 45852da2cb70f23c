"""What each CMake command does, with a module for each family of commands.

To follow a new command, write a function that takes the machine and the step,
and add it to the ACTIONS of its module.
"""

from opscan.cmake.evaluator.commands import (
    assignments,
    blocks,
    files,
    functions,
    includes,
    lists,
    outside,
    strings,
)

ACTIONS = {
    name: action
    for module in (outside, assignments, blocks, files, functions, includes, lists, strings)
    for name, action in module.ACTIONS.items()
}
