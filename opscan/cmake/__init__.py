"""The CMake reader. Other packages import from here, and not from the modules behind this door.

lexer, syntax, blocks         text into tokens, commands and nested blocks
values, expansion, scope      what arguments and variables hold
machine, conditions, trace    the state of a run, and what it records
outline                       what a function or macro may do, without running it
builtin_commands/             what each command does; a new command goes there
script, project, visibility   the questions that other packages ask
"""

from importlib import import_module
from typing import TYPE_CHECKING

from opscan.cmake.lexer import CMAKE_FILE, Comment, comments, is_cmake_file, without_comments
from opscan.cmake.syntax import Argument, CMakeSyntaxError, Command, commands, parse
from opscan.cmake.values import Elements, Opaque, Value, Word, words_in

if TYPE_CHECKING:
    from opscan.cmake.blocks import Definition
    from opscan.cmake.paths import NamedPath
    from opscan.cmake.project import Project
    from opscan.cmake.script import Script
    from opscan.cmake.trace import Invocation
    from opscan.cmake.visibility import Visible
else:
    # Most commands of opscan only parse CMake, and need not wait for the import of the rest.
    _MODULES = {
        "Definition": "blocks",
        "Invocation": "trace",
        "NamedPath": "paths",
        "Project": "project",
        "Script": "script",
        "Visible": "visibility",
    }

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(name)
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


__all__ = [
    "CMAKE_FILE",
    "Argument",
    "CMakeSyntaxError",
    "Command",
    "Comment",
    "Definition",
    "Elements",
    "Invocation",
    "NamedPath",
    "Opaque",
    "Project",
    "Script",
    "Value",
    "Visible",
    "Word",
    "commands",
    "comments",
    "is_cmake_file",
    "parse",
    "without_comments",
    "words_in",
]
