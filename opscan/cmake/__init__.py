"""The CMake language. It knows nothing of repositories.

lexer, syntax   text into tokens, commands and blocks
bodies          functions and macros as they are written, for the code that no run reaches
evaluator/      runs them; only builds/ may use it
"""

from opscan.cmake.lexer import Comment, comments, is_cmake_file, without_comments
from opscan.cmake.syntax import (
    Argument,
    Block,
    CMakeSyntaxError,
    Command,
    Placed,
    commands,
    in_blocks,
    parse,
)
from opscan.tree.suffixes import CMAKE_FILE

PRESETS_FILE = "CMakePresets.json"

__all__ = [
    "CMAKE_FILE",
    "PRESETS_FILE",
    "Argument",
    "Block",
    "CMakeSyntaxError",
    "Command",
    "Comment",
    "Placed",
    "commands",
    "comments",
    "in_blocks",
    "is_cmake_file",
    "parse",
    "without_comments",
]
