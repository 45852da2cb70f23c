"""The statements of a shell script or CMake file that set variables, in one form for both."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from opscan import cmake, shell
from opscan.shell import Branch, Word

_ELEMENT = re.compile(r"[^\s;,]+")
_OTHER_SEPARATORS = re.compile(r"\$\{(\w+)[%#/][;, /]+\}")  # as in ${OPS%;} and ${OPS//,/;}
_ASSIGNING_LINE = re.compile(r"\s*(\w+)\+?=")
_SHELL_WRITERS = ("read", "readarray", "mapfile", "eval")
_CMAKE_WRITERS = ("file", "string", "execute_process", "get_property")
_CMAKE_BLOCKS = {
    "if": "if",
    "foreach": "loop",
    "while": "loop",
    "function": "function",
    "macro": "function",
    "block": "subshell",
}


class Statement(NamedTuple):
    variable: str
    line: int
    appends: bool
    elements: list[Word]  # as they are written, so they may hold a `$`
    branches: tuple[Branch, ...]
    doubt: str = ""  # why the elements cannot be told


class Source(NamedTuple):
    statements: list[Statement]  # in the order of the text
    comments: dict[int, str]  # by line
    code_lines: list[int]
    includes: list[int]  # the lines that run another file, which may set any variable


def read_source(file: str, text: str) -> Source:
    """Raises CMakeSyntaxError."""
    return _read_cmake(text) if cmake.is_cmake_file(file) else _read_shell(text)


def _read_shell(text: str) -> Source:
    script = shell.parse(text)
    lines = dict(enumerate(text.split("\n"), 1))
    comments = {comment.line: comment.text for comment in script.comments}
    statements = [
        Statement(found.name, found.line, found.appends, _split(found.words), found.branches)
        for found in script.assignments
        if not found.is_broken
    ]
    if script.errors:
        # An error can hide the lines after it, and a marker or a list must not vanish with them.
        understood = {statement.line for statement in statements}
        for line, content in lines.items():
            if content.lstrip().startswith("#"):
                comments[line] = content
            elif line not in understood and (match := _ASSIGNING_LINE.match(content)):
                doubt = "cannot tell where this list ends"
                statements.append(Statement(match[1], line, True, [], (), doubt))
    includes = []
    for words, line, branches in script.commands:
        program, *arguments = (word.text for word in words)
        if program in ("source", "."):
            includes.append(line)
        elif program in _SHELL_WRITERS or (program == "printf" and "-v" in arguments):
            names = [re.split(r"\+?=", argument)[0] for argument in arguments]
            statements += _computed(program, names, line, branches)
    statements.sort(key=lambda statement: statement.line)
    code_lines = [line for line, content in lines.items() if content.strip()[:1] not in ("", "#")]
    return Source(statements, comments, code_lines, includes)


def _read_cmake(text: str) -> Source:
    parsed = cmake.parse(text)
    definitions = cmake.commands(parsed, "function", "macro")
    own_commands = {name.text.lower() for found in definitions for name in found.arguments[:1]}
    statements: list[Statement] = []
    for command, blocks in cmake.in_blocks(parsed):
        texts = [argument.text for argument in command.arguments]
        branches = tuple(map(_branch_in, blocks))
        if statement := _cmake_statement(command, branches):
            statements.append(statement)
        elif command.name in (*_CMAKE_WRITERS, *own_commands) or texts[:1] == ["TRANSFORM"]:
            statements += _computed(f"{command.name}()", texts, command.line, branches)
    # A bracket comment can hold a marker together with its list, and then both are turned off.
    comments = {found.line: found.text for found in cmake.comments(text) if "\n" not in found.text}
    code = enumerate(cmake.without_comments(text).split("\n"), 1)
    includes = [command.line for command in cmake.commands(parsed, "include")]
    return Source(statements, comments, [line for line, rest in code if rest.strip()], includes)


def _branch_in(block: cmake.Block) -> Branch:
    head, branch = block.head, block.branch
    words = [] if branch.name == "else" else [argument.text for argument in branch.arguments]
    return Branch(_CMAKE_BLOCKS[head.name], (head.line, head.line), branch.line, " ".join(words))


def _cmake_statement(command: cmake.Command, branches: tuple[Branch, ...]) -> Statement | None:
    words = [Word(argument.text, argument.line) for argument in command.arguments]
    texts = [word.text for word in words]
    match [command.name, *texts]:
        case ["set", variable, *_]:
            ends = [texts.index(word) for word in ("CACHE", "PARENT_SCOPE") if word in texts]
            # With either keyword, the variable keeps the value that it has here.
            appends, values = bool(ends), words[1 : min(ends, default=None)]
        case ["list" | "string", "APPEND" | "PREPEND", variable, *_]:
            appends, values = True, words[2:]
        case ["list", "INSERT", variable, *_]:
            appends, values = True, words[3:]
        case ["string", "REPLACE", ";" | "," | " ", ";" | "," | " ", variable, *_]:
            appends, values = False, words[4:]
        case _:
            return None
    return Statement(variable, command.line, appends, _split(values), branches)


def _computed(
    command: str, arguments: Iterable[str], line: int, branches: tuple[Branch, ...]
) -> Iterator[Statement]:
    """Any argument of such a command may be the variable that it fills."""
    doubt = f"this list is computed, by `{command}`; write literal names"
    return (Statement(argument, line, True, [], branches, doubt) for argument in arguments)


def _split(words: Iterable[Word]) -> list[Word]:
    """A string holds several elements, separated by `;`, `,` or blanks."""
    elements = []
    for word in words:
        plain = _OTHER_SEPARATORS.sub(r"${\1}", word.text).replace("\\;", ";")
        for line, content in enumerate(plain.split("\n"), word.line):
            elements += [Word(text, line) for text in _ELEMENT.findall(content.rstrip("\r\\"))]
    return elements
