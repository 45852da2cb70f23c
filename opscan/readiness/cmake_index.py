"""An index of a build's CMake commands, for questions of the form "can this ever happen?".

It runs nothing. Every branch counts, and a variable stands for all that is ever put into it.
So what the index does not find happens in no configuration.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from opscan.builds.build import Build
from opscan.cmake import CMAKE_FILE, Command
from opscan.model import Repository
from opscan.tree.paths import join

_REFERENCE = re.compile(r"\$\{([\w.+-]+)\}")
# These commands put a value into the variable that their first argument names.
_ASSIGNING = frozenset({"set", "find_library", "find_path", "find_file", "get_filename_component"})
_HANDLES_DEFINITIONS = re.compile(r"op_build|npu_op_code_gen|gen_op_host|AddConfig", re.IGNORECASE)


class Entry(NamedTuple):
    """A command, with the blocks around it."""

    file: str
    command: Command
    function: Command | None  # the function() or macro() that it stands in
    loops: tuple[Command, ...]

    @property
    def name(self) -> str:
        return self.command.name

    @property
    def arguments(self) -> list[str]:
        return _texts(self.command)

    @property
    def text(self) -> str:
        return " ".join(self.arguments)

    @property
    def function_name(self) -> str | None:
        if self.function is None:
            return None
        return self.function.arguments[0].text.lower()


class Expansion(NamedTuple):
    text: str  # the given texts, and the values of all variables that they lead to
    unset: set[str]  # the variables among those that the build never sets


class CMakeIndex:
    def __init__(self, repository: Repository, build: Build) -> None:
        self.files = [*build.cmake_files, *_host_projects(repository, build)]
        self.entries = [
            entry for file in self.files for entry in _entries(file, build.files.commands(file))
        ]
        self._by_name: dict[str, list[Entry]] = {}
        self._bodies: dict[str | None, list[Entry]] = {}
        for entry in self.entries:
            self._by_name.setdefault(entry.name, []).append(entry)
            self._bodies.setdefault(entry.function_name, []).append(entry)

    def calls(self, *names: str) -> list[Entry]:
        """Return the commands of these names that have any argument."""
        found = [entry for name in names for entry in self._by_name.get(name, ())]
        return [entry for entry in found if entry.command.arguments]

    def body(self, function: str) -> list[Entry]:
        return self._bodies.get(function, [])

    def defines(self, function: str) -> bool:
        return function in self._bodies

    def is_reached(self, entry: Entry) -> bool:
        """Whether the command stands in no function, or in one that the build calls."""
        return entry.function_name is None or entry.function_name in self._by_name

    def reached_from(self, function: str) -> list[Entry]:
        """Return the body of a function, and the bodies of all functions that it leads to."""
        seen = {function}
        reached = list(self.body(function))
        for entry in reached:  # The list grows on the way.
            if entry.name not in seen:
                seen.add(entry.name)
                reached += self.body(entry.name)
        return reached

    def expand(self, texts: Iterable[str]) -> Expansion:
        found = list(texts)
        seen: set[str] = set()
        for text in found:  # The list grows on the way.
            for variable in set(_REFERENCE.findall(text)) - seen:
                seen.add(variable)
                found += self._values.get(variable, ())
        return Expansion(" ".join(found), seen - self._values.keys())

    def values_in(self, entry: Entry) -> list[str]:
        """Return what the variables that the command itself names are ever set to."""
        variables = _REFERENCE.findall(entry.text)
        return [value for variable in variables for value in self._values.get(variable, ())]

    def meanings(self, entry: Entry, argument: str) -> set[str]:
        """Return what an argument may stand for, if it is one variable.

        Otherwise return it alone.
        """
        meanings = set()
        seen = set()
        waiting = [(entry, argument)]
        while waiting:
            place, text = waiting.pop()
            reference = _REFERENCE.fullmatch(text)
            if reference is None:
                meanings.add(text)
            elif (place, text) not in seen:
                seen.add((place, text))
                waiting += self._sources(place, reference[1])
        return meanings

    def _sources(self, entry: Entry, variable: str) -> list[tuple[Entry, str]]:
        """Return the arguments that may give the variable its value, each with its command."""
        for loop in reversed(entry.loops):
            loop_variable, *items = _texts(loop)
            if loop_variable == variable:
                if "LISTS" in items:
                    items += [f"${{{name}}}" for name in items]
                return [(entry, item) for item in items]
        if entry.function and entry.function_name:
            parameters = _texts(entry.function)[1:]
            callers = self.calls(entry.function_name)
            if variable in parameters:
                position = parameters.index(variable)
                return [
                    (call, text)
                    for call in callers
                    for text in call.arguments[position : position + 1]
                ]
            if variable in ("ARGN", "ARGV"):
                return [(call, text) for call in callers for text in call.arguments]
        return [(entry, text) for text in self._values.get(variable, ())]

    @cached_property
    def _values(self) -> dict[str, list[str]]:
        values: dict[str, list[str]] = {}
        for entry in self.calls(*_ASSIGNING, "list"):
            arguments = entry.arguments
            if entry.name == "list":
                arguments = arguments[1:]
            if arguments:
                values.setdefault(arguments[0], []).extend(arguments[1:])
        return values


def _host_projects(repository: Repository, build: Build) -> Iterator[str]:
    """Yield the CMake files one level below the build that compile or search definitions."""
    for name in sorted(repository.layout.entries(build.directory)[0]):
        directory = join(build.directory, name)
        file = join(directory, CMAKE_FILE)
        if repository.layout.is_skipped(directory) or file in build.cmake_files:
            continue
        if (
            _HANDLES_DEFINITIONS.search(build.files.text(file))
            and repository.builds.of(directory) is build
        ):
            yield file


def _entries(file: str, commands: Iterable[Command]) -> Iterator[Entry]:
    functions: list[Command] = []
    loops: list[Command] = []
    for command in commands:
        if command.name in ("endfunction", "endmacro"):
            del functions[-1:]
        elif command.name == "endforeach":
            del loops[-1:]
        yield Entry(file, command, functions[-1] if functions else None, tuple(loops))
        if command.name in ("function", "macro") and command.arguments:
            functions.append(command)
        elif command.name == "foreach" and command.arguments:
            loops.append(command)


def _texts(command: Command) -> list[str]:
    return [argument.text for argument in command.arguments]
