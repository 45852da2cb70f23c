"""Runs one CMake file without the build around it, where a run of the build would cost too much."""

from opscan.builds.reading import Reading
from opscan.cmake.evaluator.commands import ACTIONS
from opscan.cmake.evaluator.commands.functions import call
from opscan.cmake.evaluator.machine import Machine, Settings
from opscan.cmake.evaluator.program import Programs
from opscan.cmake.evaluator.run import first_state, run_files
from opscan.tree import Tree
from opscan.tree.paths import parent


def read_alone(tree: Tree, top: str, file: str) -> Reading:
    """What the file does in any branch. It includes no other file and enters no directory."""
    settings = Settings(top, is_open=True, is_deferred=lambda directory: True)
    start = first_state(top, {})
    actions = {**ACTIONS, "include": lambda machine, step: None}
    machine = Machine(Programs(tree), settings, start, actions, call)
    machine.variables.current.update(start.variables)
    run_files(machine, parent(file), [file])
    return Reading(machine.visits, machine)
