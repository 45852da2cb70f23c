"""Runs one CMake file without the build around it, where a run of the build would cost too much."""

from collections.abc import Iterable

from opscan.builds.reading import Reading
from opscan.cmake.evaluator.commands import ACTIONS
from opscan.cmake.evaluator.commands.functions import call
from opscan.cmake.evaluator.machine import Machine, Settings
from opscan.cmake.evaluator.program import Programs
from opscan.cmake.evaluator.run import first_state, new_machine, run_files
from opscan.cmake.evaluator.unknowns import mark_in
from opscan.cmake.evaluator.values import elements
from opscan.errors import OpscanError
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


def lists_set_by(tree: Tree, top: str, file: str, names: Iterable[str]) -> list[list[str]]:
    """The elements of these variables, also the empty ones. It is an error if any is not known."""
    machine = new_machine(Programs(tree), Settings(top), first_state(top, {}))
    visit = run_files(machine, top, [file])
    for problem in (*visit.errors, *visit.unfollowed):
        raise OpscanError(f"cannot read the SoC table: {problem}")
    return [_list_in(machine, name, file) for name in names]


def _list_in(machine: Machine, name: str, file: str) -> list[str]:
    value = machine.visits[0].variables.get(name)
    if value is None:
        value = machine.variables.cache.get(name)
    if value is None:
        raise OpscanError(f"cannot read {name} from {file}: it is never set")
    if mark := mark_in(value):
        cause = machine.unknowns[mark].cause
        raise OpscanError(f"cannot read {name} from {file}: line {cause.line}: {cause.message}")
    return list(map(str, elements(value)))
