"""The CMake reader. Other packages import from here, and not from the modules behind this door."""

from opscan.cmake.lexer import CMAKE_FILE, Comment, comments, is_cmake_file, without_comments
from opscan.cmake.script import Invocation, Script
from opscan.cmake.syntax import Argument, CMakeSyntaxError, Command, commands, parse
from opscan.cmake.values import Elements, Opaque, Word, words_in

__all__ = [
    "CMAKE_FILE",
    "Argument",
    "CMakeSyntaxError",
    "Command",
    "Comment",
    "Elements",
    "Invocation",
    "Opaque",
    "Script",
    "Word",
    "commands",
    "comments",
    "is_cmake_file",
    "parse",
    "without_comments",
    "words_in",
]
