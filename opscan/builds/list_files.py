"""Reads the markers of a shell script or CMake file, and the statement below each marker."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from opscan import cmake
from opscan.facts import Problem

# It is loose, so that a misspelt marker is reported.
_MARK = re.compile(r"opscan\s*:\s*build", re.IGNORECASE)
_NAME = re.compile(r"[\w./-]+")
_REFERENCE = re.compile(
    r"""
    \$ (?P<bare>\w+)
    | \$ \{ (?P<braced>\w+) (?:\[[@*]\])? (?::?-)? \}       # also ${A[@]} and ${A:-}
    """,
    re.VERBOSE,
)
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
      | (?<=\$) \( [^()]* \)                        # a command, whose output opscan cannot know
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


class ListFile:
    def __init__(self, file: str, text: str) -> None:
        """Raises CMakeSyntaxError."""
        self.file = file
        self._statements = {statement.line: statement for statement in _read_statements(file, text)}
        code, comments = _code_and_comments(file, text)
        self._code_lines = [number for number, content in enumerate(code, 1) if content.strip()]
        self.markers = {
            line: comment for line, comment in comments.items() if _MARK.search(comment)
        }

    def list_below(self, line: int) -> tuple[list[Element], list[Problem]]:
        """The names in the list below a marker, and the reasons why some may be missing."""
        index = bisect_right(self._code_lines, line)
        if index and self._code_lines[index - 1] == line:
            return [], [
                Problem(
                    self.file, line, "this marker must stand on a line of its own, above its list"
                )
            ]
        if index == len(self._code_lines) or self._code_lines[index] not in self._statements:
            message = (
                "this marker has no list below it: an array, "
                "a string, a `+=`, a set() or a list(APPEND)"
            )
            return [], [Problem(self.file, line, message)]
        names = []
        problems: dict[int, Problem] = {}  # one for each line is enough
        for found in self._names_in(self._statements[self._code_lines[index]]):
            if isinstance(found, Problem):
                problems.setdefault(found.line, found)
            else:
                names.append(found)
        return names, list(problems.values())

    def _names_in(self, marked: Statement) -> Iterator[Element | Problem]:
        """The names of a statement, and those of the variables that it uses."""
        waiting = [marked]
        followed = {marked.variable}  # a list that extends itself is like a `+=`
        while waiting:
            statement = waiting.pop()
            if statement.elements is None:
                yield Problem(self.file, statement.line, "cannot tell where this list ends")
            for element in statement.elements or ():
                variable = _variable_in(element)
                if _NAME.fullmatch(element.text):
                    yield element
                elif variable in followed:
                    continue
                elif source := self._only_statement_for(variable, above=statement.line):
                    followed.add(source.variable)
                    waiting.append(source)
                else:
                    message = (
                        f"this list is computed, from `{element.text}` on; spell the names out"
                    )
                    yield Problem(self.file, element.line, message)

    def _only_statement_for(self, variable: str | None, above: int) -> Statement | None:
        found = [
            statement for statement in self._statements.values() if statement.variable == variable
        ]
        earlier = [statement for statement in found if statement.line < above]
        if len(earlier) == 1:
            return earlier[0]
        return None


def _variable_in(element: Element) -> str | None:
    """The variable, if the element is nothing but its value."""
    if reference := _REFERENCE.fullmatch(element.text):
        return reference["bare"] or reference["braced"]
    return None


def _code_and_comments(file: str, text: str) -> tuple[list[str], dict[int, str]]:
    """The lines without their comments, and the comments by line."""
    if cmake.is_cmake_file(file):
        # A bracket comment can hold a marker together with its list, and then both are turned off.
        comments = {
            comment.line: comment.text
            for comment in cmake.comments(text)
            if "\n" not in comment.text
        }
        return cmake.without_comments(text).split("\n"), comments
    code = []
    comments = {}
    for number, line in enumerate(text.split("\n"), 1):
        before, *comment = re.split(r"(?:^|(?<=\s))#", line, maxsplit=1)
        code.append(before)
        if comment:
            comments[number] = comment[0]
    return code, comments


def may_have_marker(content: bytes) -> bool:
    """Also finds a marker in UTF-16, so that such a file is refused and not passed over."""
    return bool(_MARK.search(content.replace(b"\0", b"").decode("latin-1")))


def _read_statements(file: str, text: str) -> list[Statement]:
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
        # A quote in a here-document can seem to open a string. It must not swallow a marked list.
        if marker := _MARK.search(text, assignment.end(), position):
            position = marker.start()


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
