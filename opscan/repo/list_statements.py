"""The statements with which a shell script or a CMake file puts words into a variable."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from opscan import cmake

_SHELL_ASSIGNMENT = re.compile(
    r"""
    ^ [ \t]*
    (?: [^\s()\#=]+ \) [ \t]* )?                    # the label of a `case` branch
    (?: (?:export|local|readonly|declare|typeset) (?:[ \t]+-\w+)* [ \t]+ )?
    (?P<variable> [A-Za-z_]\w* ) \+?= (?P<array> \( )?
    """,
    re.VERBOSE | re.MULTILINE,
)
_SHELL_WORD = re.compile(
    r"""
    (?: " [^"\\]* (?: \\. [^"\\]* )* "
      | ' [^']* '
      | \\.
      | [^\s"'\\();&|]+
    )*
    """,
    re.VERBOSE | re.DOTALL,
)
_BETWEEN_ELEMENTS = re.compile(r"(?:\s+|\\\n|#[^\n]*)*")
_QUOTING = re.compile(r"""["']|\\(?=[\n;])""")
_ELEMENT = re.compile(r"[^\s;,]+")


class Element(NamedTuple):
    """One word of a list, as it is written. It may hold a `$`."""

    text: str
    line: int


class Statement(NamedTuple):
    variable: str
    line: int
    elements: list[Element] | None  # None for an array or a string that does not end


def read_statements(file: str, text: str) -> list[Statement]:
    """The statements in order. Raises CMakeSyntaxError."""
    if cmake.is_cmake_file(file):
        return list(_cmake_statements(text))
    return list(_shell_statements(text))


def _cmake_statements(text: str) -> Iterator[Statement]:
    for command in cmake.commands(cmake.parse(text), "set", "list", "string"):
        arguments = command.arguments
        if command.name != "set":
            if not arguments or arguments[0].text not in ("APPEND", "PREPEND"):
                continue
            arguments = arguments[1:]
        if arguments:
            yield Statement(arguments[0].text, command.line, _cmake_elements(arguments[1:]))


def _cmake_elements(arguments: Sequence[cmake.Argument]) -> list[Element]:
    elements: list[Element] = []
    for argument in arguments:
        if argument.text in ("CACHE", "PARENT_SCOPE"):
            break
        elements += _split(argument.text, argument.line)
    return elements


def _shell_statements(text: str) -> Iterator[Statement]:
    line = 1
    counted = 0
    position = 0
    while assignment := _SHELL_ASSIGNMENT.search(text, position):
        line += text.count("\n", counted, assignment.start())
        counted = assignment.start()
        read = _shell_array if assignment["array"] else _shell_string
        elements, position = read(text, assignment.end(), line)
        yield Statement(assignment["variable"], line, elements)


def _shell_string(text: str, start: int, line: int) -> tuple[list[Element] | None, int]:
    """The elements of the word at `start`, and where it ends."""
    end = _end_of(_SHELL_WORD, text, start)
    if text.startswith(('"', "'"), end):
        return None, end
    return _split(text[start:end], line), end


def _shell_array(text: str, position: int, line: int) -> tuple[list[Element] | None, int]:
    """The elements up to the closing bracket, and where that is."""
    elements: list[Element] = []
    while True:
        start = _end_of(_BETWEEN_ELEMENTS, text, position)
        line += text.count("\n", position, start)
        if text.startswith(")", start):
            return elements, start
        position = _end_of(_SHELL_WORD, text, start)
        if position == start:
            return None, start
        elements += _split(text[start:position], line)
        line += text.count("\n", start, position)


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.match(text, start)
    assert match, "the pattern also matches nothing"
    return match.end()


def _split(word: str, first_line: int) -> list[Element]:
    """A string holds several elements, separated by `;`, `,` or blanks."""
    elements = []
    for line, content in enumerate(_QUOTING.sub("", word).split("\n"), first_line):
        elements += [Element(text, line) for text in _ELEMENT.findall(content)]
    return elements
