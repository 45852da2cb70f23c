"""What a configure may be given besides its SoC: options, the SDK's variables, a device's name."""

from collections.abc import Iterator
from typing import NamedTuple

from opscan import cmake
from opscan.cmake.evaluator.machine import Machine
from opscan.tree import Tree, Unreadable

_ONLY_READING = ("if", "elseif", "while", "option")


class Inputs(NamedTuple):
    unknown: frozenset[str] = frozenset()  # the variables that may have any value
    device: str = ""  # for SOC_VERSION, in place of the SoC's name


DEFAULT_INPUTS = Inputs()


def variables_from_outside(machine: Machine) -> frozenset[str]:
    """The options that a run has read, and the variables that it has read and no file sets."""
    files = {file for visit in machine.visits for file in visit.files}
    assigned = {name for file in files for name in _assigned_in(machine.programs.tree, file)}
    return frozenset(name for name in machine.variables.left_to_inputs - assigned if name.isupper())


def _assigned_in(tree: Tree, file: str) -> Iterator[str]:
    """A command may set any variable that it names, also in a branch that this SoC skips."""
    try:
        commands = cmake.parse(tree.text(file))
    except (Unreadable, cmake.CMakeSyntaxError):
        return
    for command in commands:
        words = [argument.text for argument in command.arguments]
        is_option = "CACHE" in words and not {"FORCE", "INTERNAL"}.intersection(words)
        if command.name not in _ONLY_READING and not is_option:
            yield from words
