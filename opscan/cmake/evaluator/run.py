"""One run of CMake files."""

from collections.abc import Mapping, Sequence

from opscan.cmake.evaluator import paths
from opscan.cmake.evaluator.commands import ACTIONS
from opscan.cmake.evaluator.commands.functions import call
from opscan.cmake.evaluator.commands.includes import run_file, visit_directory
from opscan.cmake.evaluator.machine import Machine, Settings
from opscan.cmake.evaluator.program import Programs
from opscan.cmake.evaluator.trace import State, Visit
from opscan.cmake.evaluator.unknowns import Unknowns


def first_state(top: str, given: Mapping[str, str]) -> State:
    """The state in which CMake starts on Linux, with these variables from its command line."""
    variables = {
        **dict.fromkeys(("UNIX", "CMAKE_HOST_UNIX"), "1"),
        **dict.fromkeys(("WIN32", "MSVC", "APPLE", "CMAKE_SCRIPT_MODE_FILE")),
        "CMAKE_SYSTEM_NAME": "Linux",
        "CMAKE_SOURCE_DIR": paths.absolute(top),
        "CMAKE_BINARY_DIR": paths.OUTSIDE,
        # A fragment of a build has no project(), which would set these.
        "PROJECT_SOURCE_DIR": paths.absolute(top),
        "PROJECT_BINARY_DIR": paths.OUTSIDE,
    }
    return State(variables, dict(given), {}, {}, (3, 16), Unknowns(), frozenset())


def new_machine(programs: Programs, settings: Settings, start: State) -> Machine:
    machine = Machine(programs, settings, start, ACTIONS, call)
    machine.variables.current.update(start.variables)
    return machine


def run_files(machine: Machine, directory: str, files: Sequence[str]) -> Visit:
    """Runs files as if they were the CMakeLists.txt of a directory."""

    def run() -> None:
        for file in files:
            run_file(machine, file)

    return visit_directory(machine, directory, machine.variables.current, run=run)


def run_text(machine: Machine, directory: str, text: str, file: str) -> Visit:
    """Like `run_files`, for commands that are in no file of the tree."""
    steps = machine.programs.compile(text, file)
    inherited = machine.variables.current
    return visit_directory(
        machine, directory, inherited, run=lambda: run_file(machine, file, steps)
    )
