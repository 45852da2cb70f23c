"""The functions and macros of CMake files as they are written, and which of them call which.

A run shows only the commands that it reaches. This is for the questions that must not miss the
others, such as those in a function that only some operator calls.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from opscan.cmake.syntax import Command, Placed

_DEFINING = ("function", "macro")


class Body(NamedTuple):
    """The commands of a function or macro, or those of a file that stand in none."""

    file: str
    name: str  # empty for the file itself
    line: int
    commands: list[Command]


def bodies_in(file: str, placed: Iterable[Placed]) -> list[Body]:
    by_head: dict[Command | None, Body] = {None: Body(file, "", 1, [])}
    for command, blocks in placed:
        if command.name in _DEFINING:
            name = "".join(argument.text.lower() for argument in command.arguments[:1])
            by_head[command] = Body(file, name, command.line, [])
        else:
            heads = (block.head for block in reversed(blocks) if block.head.name in _DEFINING)
            by_head[next(heads, None)].commands.append(command)
    return list(by_head.values())


def with_callees(names: Iterable[str], bodies: Sequence[Body]) -> set[str]:
    """These names of commands, and all that they may call, at any depth."""
    calls: dict[str, set[str]] = {}
    for body in bodies:
        calls.setdefault(body.name, set()).update(command.name for command in body.commands)
    found = list(names)
    for name in found:  # The list grows on the way.
        found += calls.get(name, set()).difference(found)
    return set(found)
