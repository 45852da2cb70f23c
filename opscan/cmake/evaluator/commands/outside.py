"""The commands whose effect lies outside the variables: on targets, on files, or in the SDK."""

import re
from collections.abc import Sequence
from itertools import pairwise

from opscan.cmake.evaluator.machine import Action, Machine
from opscan.cmake.evaluator.program import Step

_VARIABLE_NAME = re.compile(r"[A-Za-z_][\w-]*")
_ONLY_RECORDED = (
    *("add_compile_definitions", "add_compile_options", "add_custom_command", "add_definitions"),
    *("add_dependencies", "add_link_options", "add_test", "cmake_policy", "configure_file"),
    *("enable_language", "enable_testing", "export", "include_directories", "install"),
    *("link_directories", "link_libraries", "mark_as_advanced", "set_directory_properties"),
    *("target_compile_definitions", "target_compile_features", "target_compile_options"),
    *("target_include_directories", "target_link_directories", "target_link_libraries"),
    *("target_link_options", "target_precompile_headers", "target_sources"),
    *(
        "externalproject_add",
        "fetchcontent_declare",
        "cmake_print_variables",
        "set_tests_properties",
    ),
)
_FINDING = ("find_file", "find_library", "find_path", "find_program")


def step_over(machine: Machine, name: str, arguments: Sequence[str]) -> None:
    """A command that opscan does not know may set any variable that its arguments name."""
    for argument in arguments:
        if _VARIABLE_NAME.fullmatch(argument):
            mark = machine.unknown(f"{argument} may be set by {name}(), which opscan cannot run")
            machine.variables.set(argument, mark)


def _record(machine: Machine, step: Step) -> None:
    machine.record(step.name, machine.arguments(step))


def note_changed_sources(machine: Machine, arguments: Sequence[str]) -> None:
    """Some properties add sources to a target, or keep them from being compiled."""
    for name in ("SOURCES", "HEADER_FILE_ONLY"):
        if name in arguments:
            problem = machine.problem(f"opscan does not follow a change of the property {name}")
            machine.visit.unfollowed.append(problem)


def _set_properties(machine: Machine, step: Step) -> None:
    note_changed_sources(machine, machine.record(step.name, machine.arguments(step)).arguments)


def _add_target(machine: Machine, step: Step) -> None:
    if arguments := machine.record(step.name, machine.arguments(step)).arguments:
        doubts = machine.variables.doubts
        if machine.targets.get(arguments[0], True) is not None:
            machine.targets[arguments[0]] = doubts[-1] if doubts else None


def level_of(message: Step) -> str:
    """The first argument of a message(), as it is written."""
    if message.command.starts_with("STATUS"):
        return "STATUS"
    return "".join(argument.text for argument in message.command.arguments[:1])


def _message(machine: Machine, step: Step) -> None:
    """The run goes on after an error, since most of them are about an SDK that is not there."""
    if level_of(step) in ("FATAL_ERROR", "SEND_ERROR"):
        _record(machine, step)


def _execute_process(machine: Machine, step: Step) -> None:
    arguments = machine.record(step.name, machine.arguments(step)).arguments
    for keyword, name in pairwise(arguments):
        if keyword.endswith("_VARIABLE"):
            machine.set(name, machine.unknown(f"{name} is the result of a program"))


def _find(machine: Machine, step: Step) -> None:
    for name in machine.record(step.name, machine.arguments(step)).arguments[:1]:
        machine.set(name, machine.unknown(f"{name} depends on the machine"))


def _cmake_language(machine: Machine, step: Step) -> None:
    arguments = machine.arguments(step)
    if arguments[:1] == ["GET_MESSAGE_LOG_LEVEL"]:
        step_over(machine, step.name, arguments[1:])
    else:
        machine.visit.unfollowed.append(machine.problem("opscan does not follow cmake_language()"))


ACTIONS: dict[str, Action] = {
    **dict.fromkeys(_ONLY_RECORDED, _record),
    **dict.fromkeys(("add_library", "add_executable", "add_custom_target"), _add_target),
    **dict.fromkeys(("set_source_files_properties", "set_target_properties"), _set_properties),
    **dict.fromkeys(_FINDING, _find),
    "message": _message,
    "execute_process": _execute_process,
    "cmake_language": _cmake_language,
}
