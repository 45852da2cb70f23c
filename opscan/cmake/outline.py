"""What a function or macro may do, told from its text without running it."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from opscan.cmake.blocks import Definition
from opscan.cmake.syntax import Command

VARIABLE_NAME = re.compile(r"[A-Za-z_][\w.-]*")
SETTING_NOTHING = re.compile(
    r"""
      message | install | if | elseif | while
    | add_\w+ | target_\w+ | set_\w*propert\w+ | (include|link)_directories
    """,
    re.VERBOSE,
)
_REFERENCE = re.compile(r"\$\{.*\}")
_DEEPEST_CALL = 32


class Outline(NamedTuple):
    """With all that it calls. A name that is computed is a glob."""

    size: int  # in commands
    commands: frozenset[str]
    sets: frozenset[str]  # in the scope of its caller
    exports: frozenset[str]  # to the scope above its caller's, which only a macro can do
    caches: frozenset[str]


class Outlines:
    """Each is worked out once, with the definitions that are known at its first call."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, int], Outline] = {}

    def of(
        self,
        definition: Definition,
        definitions: Mapping[str, Sequence[Definition]],
        depth: int = 0,
    ) -> Outline:
        key = (definition.file, definition.line)
        if key not in self._known:
            # An empty outline ends a recursion.
            self._known[key] = Outline(0, frozenset(), frozenset(), frozenset(), frozenset())
            self._known[key] = self._work_out(definition, definitions, depth)
        return self._known[key]

    def _work_out(
        self, definition: Definition, definitions: Mapping[str, Sequence[Definition]], depth: int
    ) -> Outline:
        body = definition.body
        size = len(body)
        commands = {command.name for command in body}
        sets: set[str] = set()
        exports: set[str] = set()
        caches: set[str] = set()
        for command in body:
            texts = [argument.text for argument in command.arguments]
            if command.name in ("set", "unset") and "PARENT_SCOPE" in texts:
                exports |= _targets(command)
            elif command.name == "option" or (
                command.name in ("set", "unset") and "CACHE" in texts
            ):
                caches |= _targets(command)
            else:
                sets |= _targets(command)
            for called in definitions.get(command.name, ()) if depth < _DEEPEST_CALL else ():
                inner = self.of(called, definitions, depth + 1)
                size += inner.size
                commands |= inner.commands
                sets |= inner.sets
                exports |= inner.exports
                caches |= inner.caches
        if not definition.is_macro:
            sets, exports = exports, set()
        return Outline(
            size, frozenset(commands), frozenset(sets), frozenset(exports), frozenset(caches)
        )


def _targets(command: Command) -> set[str]:
    """The variables that a command may set.

    One whose whole name is an argument of the caller is left out.
    """
    texts = [argument.text for argument in command.arguments]
    if command.name in ("set", "unset", "option", "foreach"):
        return {_REFERENCE.sub("*", text) for text in texts[:1]} - {"*"}
    if command.name == "cmake_parse_arguments":
        return {f"{text}_*" for text in texts[:3] if VARIABLE_NAME.fullmatch(text)}
    if SETTING_NOTHING.fullmatch(command.name):
        return set()
    return set(filter(VARIABLE_NAME.fullmatch, texts))
