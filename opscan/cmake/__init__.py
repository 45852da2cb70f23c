"""The CMake language. It knows nothing of repositories.

lexer, syntax   text into tokens and commands
evaluator/      runs them; only builds/ may use it
"""

from opscan.cmake.lexer import Comment, comments, is_cmake_file, without_comments
from opscan.cmake.syntax import Argument, CMakeSyntaxError, Command, commands, parse
from opscan.tree.suffixes import CMAKE_FILE

PRESETS_FILE = "CMakePresets.json"

__all__ = [
    "CMAKE_FILE",
    "PRESETS_FILE",
    "Argument",
    "CMakeSyntaxError",
    "Command",
    "Comment",
    "commands",
    "comments",
    "is_cmake_file",
    "parse",
    "without_comments",
]
