"""Finds every command that can read a directory's variables. In doubt, a command counts."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from opscan.cmake.blocks import Definition, flattened
from opscan.cmake.lexer import CMAKE_FILE
from opscan.cmake.script import Script
from opscan.cmake.sources import cmake_files_below, statements_of
from opscan.cmake.syntax import Command
from opscan.cmake.values import Opaque
from opscan.facts import Problem
from opscan.tree import Tree
from opscan.tree.paths import parent


class Visible(NamedTuple):
    commands: list[tuple[str, Command]]  # each with its file; without those that close a block
    unseen: list[Problem]  # the places where code runs that could not be read


def visible_commands(
    tree: Tree,
    directory: str,
    definitions: Mapping[str, Sequence[Definition]],
    run: Callable[[str], Script],
) -> Visible:
    """`definitions` are those from outside the directory.

    `run` runs the CMakeLists.txt of a directory.
    """
    search = _Search(tree, definitions)
    own_files = cmake_files_below(tree, directory)
    script = run(directory)
    scripts = [script]
    for file in own_files:
        if file.endswith(CMAKE_FILE) and not any(file in earlier.files for earlier in scripts):
            scripts.append(run(parent(file)))
    for file in [*own_files, *(file for finished in scripts for file in finished.files)]:
        search.add_file(file)
    for finished in scripts:
        search.add_unseen(finished)

    # The runs have left out the bodies of outside macros, so what those include is looked up here.
    while called := search.take_called():
        for file, command in called:
            if command.name in ("include", "cmake_language"):
                script.run([command], file, directory)
        search.add_unseen(script)
        for file in script.files:
            search.add_file(file)
    return Visible(list(search.commands), list(search.unseen))


class _Search:
    def __init__(self, tree: Tree, definitions: Mapping[str, Sequence[Definition]]) -> None:
        self._tree = tree
        self._uncalled = {name: list(found) for name, found in definitions.items()}
        self._files: set[str] = set()
        self.commands: dict[tuple[str, Command], None] = {}
        self.unseen: dict[Problem, None] = {}

    def add_file(self, file: str) -> None:
        if file in self._files:
            return
        self._files.add(file)
        statements = statements_of(self._tree, file)
        if isinstance(statements, Problem):
            self.unseen[statements] = None
        else:
            self.commands |= dict.fromkeys((file, command) for command in flattened(statements))

    def add_unseen(self, script: Script) -> None:
        self.unseen |= dict.fromkeys(script.errors)
        self.unseen |= {
            _problem(cause, "this include() was not found"): None for cause in script.unread_files
        }
        self.unseen |= {_problem(cause, cause.reason): None for cause in script.unfollowed}

    def take_called(self) -> list[tuple[str, Command]]:
        """Adds and gives the bodies of the outside definitions that the commands so far call."""
        names = dict.fromkeys(command.name for _, command in self.commands)
        definitions = [definition for name in names for definition in self._uncalled.pop(name, ())]
        called = [
            (definition.file, command) for definition in definitions for command in definition.body
        ]
        self.commands |= dict.fromkeys(called)
        return called


def _problem(cause: Opaque, message: str) -> Problem:
    return Problem(cause.file, cause.line, message)
