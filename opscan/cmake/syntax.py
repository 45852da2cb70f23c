"""Reads the tokens of a CMake file as commands, with their arguments and their blocks."""

import re
from collections.abc import Iterable, Iterator

from opscan import limits
from opscan.cmake.lexer import Token, tokens

_COMMAND = re.compile(
    r"""
    \s* (?: \# (?!\[) [^\n]* \n \s* )*
    (?P<name> [A-Za-z_]\w* ) [ \t]* (?P<opening> \( )
    # Plain arguments cannot hide their end, or a mistake.
    (?P<plain> [^()"\#\\\[]* (?: " [^"\\]* " [^()"\#\\\[]* )* \) )?
    """,
    re.VERBOSE | re.ASCII,
)
_BAD_TOKENS = {
    "unclosed": "this quote or bracket is never closed",
    "unclosed_comment": "this comment is never closed",
    "stray": "this backslash escapes nothing; a command may span lines without one",
}
_OPENING = frozenset({"if", "foreach", "while", "function", "macro", "block"})
_CLOSING = frozenset(f"end{name}" for name in _OPENING)
FURTHER_BRANCHES = ("elseif", "else")

Argument = Token  # of the kind "unquoted", "quoted", "bracket" or "paren"


class CMakeSyntaxError(Exception):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


class Command:
    """Most commands of a build stand in functions that a run never calls.

    So the arguments are split only when they are asked for.
    """

    def __init__(self, name: str, line: int, text: str, opening: int) -> None:
        self.name = name.lower()
        self.line = line
        self._text = text
        self._opening = opening  # the offset of its `(`
        self._arguments: tuple[Argument, ...] | None = None

    @property
    def arguments(self) -> tuple[Argument, ...]:
        if self._arguments is None:
            self.split()
        return self._arguments or ()

    def starts_with(self, text: str) -> bool:
        """Whether the text directly follows the `(`. It needs no split."""
        return self._text.startswith(text, self._opening + 1)

    def split(self) -> int:
        """Reads the arguments, and gives the offset after the `)`. Raises CMakeSyntaxError."""
        arguments: list[Argument] = []
        depth = 1
        for token in tokens(self._text, self._opening + 1, self.line):
            if token.kind == "paren":
                depth += 1 if token.text == "(" else -1
                if depth == 0:
                    self._arguments = tuple(arguments)
                    return token.start + 1
            elif token.kind in _BAD_TOKENS:
                raise CMakeSyntaxError(token.line, _BAD_TOKENS[token.kind])
            arguments.append(token)
        raise CMakeSyntaxError(self.line, f"this {self.name}( is never closed")


def parse(text: str) -> list[Command]:
    """Raises CMakeSyntaxError."""
    parsed: list[Command] = []
    position = counted = 0
    line = 1
    while True:
        match = _COMMAND.match(text, position)
        if match is None:
            # A bracket comment, the end of the text, or a mistake comes next.
            token = next(tokens(text, position, line + text.count("\n", counted, position)), None)
            if token is None:
                return parsed
            match = _COMMAND.match(text, token.start) if token.kind == "unquoted" else None
            if match is None:
                unexpected = f"expected a command, but found {token.text[:20]!r}"
                raise CMakeSyntaxError(token.line, _BAD_TOKENS.get(token.kind, unexpected))
        line += text.count("\n", counted, match.start("name"))
        counted = match.start("name")
        command = Command(match["name"], line, text, match.start("opening"))
        parsed.append(command)
        position = match.end() if match["plain"] else command.split()


class Block:
    """A named tuple would take longer to make, and every run makes thousands."""

    def __init__(self, head: Command, branch: Command) -> None:
        self.head = head  # that opens it
        self.branch = branch  # the head, or the last elseif() or else() so far


Placed = tuple[Command, tuple[Block, ...]]


def in_blocks(parsed: Iterable[Command]) -> list[Placed]:
    """Each command with the blocks that are open before it, the outermost first.

    The commands that end a block are left out. Raises CMakeSyntaxError.
    """
    placed: list[Placed] = []
    blocks: tuple[Block, ...] = ()
    for command in parsed:
        if command.name in _CLOSING:
            _check_innermost(blocks, command.name.removeprefix("end"), command)
            blocks = blocks[:-1]
            continue
        placed.append((command, blocks))
        if command.name in FURTHER_BRANCHES:
            _check_innermost(blocks, "if", command)
            blocks = (*blocks[:-1], Block(blocks[-1].head, command))
        elif command.name in _OPENING:
            if len(blocks) >= limits.NESTING:
                raise CMakeSyntaxError(command.line, str(limits.TooDeep()))
            blocks = (*blocks, Block(command, command))
    if blocks:
        raise _unclosed(blocks[-1].head)
    return placed


def _check_innermost(blocks: tuple[Block, ...], opening: str, command: Command) -> None:
    if blocks and blocks[-1].head.name == opening:
        return
    if any(block.head.name == opening for block in blocks):
        raise _unclosed(blocks[-1].head)
    raise CMakeSyntaxError(command.line, f"this {command.name}() closes nothing")


def _unclosed(head: Command) -> CMakeSyntaxError:
    return CMakeSyntaxError(head.line, f"this {head.name}() has no end{head.name}()")


def commands(parsed: Iterable[Command], *names: str) -> Iterator[Command]:
    """The commands that have one of these names."""
    return (command for command in parsed if command.name in names)
