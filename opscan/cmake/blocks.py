"""Nests the commands of a file into blocks, such as if() ... endif()."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from opscan import limits
from opscan.cmake.syntax import CMakeSyntaxError, Command
from opscan.cmake.values import Value

_OPENING = frozenset({"if", "foreach", "while", "function", "macro", "block"})
_CLOSING = frozenset(f"end{name}" for name in _OPENING)


class Branch(NamedTuple):
    head: Command
    body: "list[Statement]"


class Block(NamedTuple):
    branches: list[Branch]  # only an if() has more than one


Statement = Command | Block


class Definition(NamedTuple):
    """A function() or a macro()."""

    name: str  # in lower case
    file: str
    line: int
    parameters: tuple[str, ...]
    is_macro: bool
    statements: Sequence[Statement]
    substitutions: Mapping[str, Value]  # the arguments of the macro that made this definition

    @property
    def body(self) -> list[Command]:
        """Its commands in their order, without those that close a block."""
        return list(flattened(self.statements))


def nested(commands: Sequence[Command]) -> list[Statement]:
    top: list[Statement] = []
    open_blocks: list[Block] = []
    for command in commands:
        body = open_blocks[-1].branches[-1].body if open_blocks else top
        if command.name in _OPENING:
            if len(open_blocks) >= limits.NESTING:
                raise CMakeSyntaxError(command.line, str(limits.TooDeep()))
            open_blocks.append(Block([Branch(command, [])]))
            body.append(open_blocks[-1])
        elif command.name in ("elseif", "else"):
            _check_innermost(open_blocks, "if", command)
            open_blocks[-1].branches.append(Branch(command, []))
        elif command.name in _CLOSING:
            _check_innermost(open_blocks, command.name.removeprefix("end"), command)
            open_blocks.pop()
        else:
            body.append(command)
    if open_blocks:
        raise _unclosed(open_blocks[-1])
    return top


def _check_innermost(open_blocks: Sequence[Block], opening: str, command: Command) -> None:
    if open_blocks and open_blocks[-1].branches[0].head.name == opening:
        return
    if any(block.branches[0].head.name == opening for block in open_blocks):
        raise _unclosed(open_blocks[-1])
    raise CMakeSyntaxError(command.line, f"this {command.name}() closes nothing")


def _unclosed(block: Block) -> CMakeSyntaxError:
    head = block.branches[0].head
    return CMakeSyntaxError(head.line, f"this {head.name}() has no end{head.name}()")


def flattened(statements: Sequence[Statement]) -> Iterator[Command]:
    for statement in statements:
        if isinstance(statement, Command):
            yield statement
            continue
        for branch in statement.branches:
            yield branch.head
            yield from flattened(branch.body)


def definitions_in(statements: Sequence[Statement], file: str) -> Iterator[Definition]:
    """The functions and macros that a file spells out, in any branch and at any depth."""
    for statement in statements:
        if isinstance(statement, Command):
            continue
        for head, body in statement.branches:
            if head.name in ("function", "macro") and head.arguments:
                name, *parameters = (argument.text for argument in head.arguments)
                yield Definition(
                    name.lower(), file, head.line, tuple(parameters), head.name == "macro", body, {}
                )
            yield from definitions_in(body, file)
