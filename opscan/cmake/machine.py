"""The state of a run, and the few ways in which commands steer it.

Where a condition cannot be decided,
the machine runs every path and merges the variables afterwards.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from opscan import limits
from opscan.cmake import predefined
from opscan.cmake.blocks import Definition, Statement
from opscan.cmake.expansion import Expander, split
from opscan.cmake.outline import Outlines
from opscan.cmake.scope import Scope
from opscan.cmake.syntax import Command
from opscan.cmake.trace import Mention, Trace
from opscan.cmake.values import NEVER_SET, Opaque, Operand, Value, Word, settled
from opscan.tree import Tree

_DEEPEST_NESTING = (
    80  # of blocks, calls and files together; each takes several of Python's own frames
)


class Settings(NamedTuple):
    tree: Tree
    top: str  # the directory of the build, from the root
    wanted: frozenset[str]  # the commands to record, in place of running them
    is_sealed: bool  # whether the command line is known to set nothing more
    descends: bool  # whether add_subdirectory() runs the subdirectory
    skipping: frozenset[str]  # the names of subdirectories that it never runs


class Shortcut(NamedTuple):
    """Which large functions and macros are stepped over.

    The variables that they may set become opaque.
    """

    applies_to: Callable[[Definition], bool]
    unless_it_calls: frozenset[str]
    outlines: Outlines


class Frame(NamedTuple):
    """Where the machine is."""

    file: str  # that holds the running command
    list_file: str  # that is being run; in a function, the file of its caller
    directory: str
    substitutions: Mapping[str, Value]  # the arguments of the running macro
    guards: tuple[Command, ...] = ()
    active: tuple[str, ...] = ()  # the files, functions and macros that have not ended yet
    is_in_loop: bool = False


class Machine:
    def __init__(
        self, settings: Settings, scope: Scope, step: Callable[[Machine, Statement], None]
    ) -> None:
        self.settings = settings
        self.scope = scope
        self.frame = Frame("", "", settings.top, {})
        self.trace = Trace()
        # One name has several definitions if a branch chooses between them.
        self.definitions: dict[str, list[Definition]] = {}
        self.shortcut: Shortcut | None = None
        self.has_new_cache_policy = False  # whether CMP0126 may be NEW
        self.budget = limits.Budget("evaluation", limits.EVALUATION_STEPS, "steps")
        self._step = step
        self._is_live = True  # false after return(), break() or continue(), until that is caught
        # The paths that have left by one of those commands.
        self._exits: list[tuple[str, Scope]] = []
        self._open_forks = 0
        self._depth = 0

    @property
    def is_live(self) -> bool:
        return self._is_live

    @property
    def pending_exits(self) -> int:
        """How many paths have left, and wait for the end of their loop, function or file."""
        return len(self._exits)

    @property
    def is_certain(self) -> bool:
        """Whether every configure gets here."""
        return not self._open_forks and not self._exits

    def run(self, statements: Sequence[Statement], frame: Frame) -> None:
        if self._depth >= _DEEPEST_NESTING:
            raise limits.LimitExceeded("nesting", _DEEPEST_NESTING, "levels")
        outer = self.frame
        self.frame = frame
        self._depth += 1
        self.budget.spend(1 + len(statements))
        for statement in statements:
            if not self._is_live:
                break
            self._step(self, statement)
        self._depth -= 1
        self.frame = outer

    def recover(self, cause: Opaque) -> None:
        """Makes the machine usable again after a limit has cut a run short."""
        self._is_live = True
        self._exits.clear()
        self._open_forks = self._depth = 0
        self.scope.invalidate("*", cause, is_everywhere=True)

    def fork(self, paths: Sequence[Callable[[], None]], head: Command) -> None:
        """Runs each path from the same variables.

        A configure takes one of them, at this command.
        """
        if len(paths) == 1:
            paths[0]()
            return
        before = self.scope
        outcomes = []
        self._open_forks += 1
        for path in paths:
            self.scope = before.copy()
            self._is_live = True
            path()
            if self._is_live:
                outcomes.append(self.scope)
        self._open_forks -= 1
        self._continue_from(outcomes, head)

    def leave(self, how: str) -> None:
        """Ends this path with "return", "break" or "continue"."""
        self._exits.append((how, self.scope))
        self._is_live = False

    @contextmanager
    def catching(self, head: Command, *ways: str) -> Iterator[None]:
        """The paths that leave in one of these ways go on after the `with` block."""
        start = len(self._exits)
        yield
        exits = self._exits[start:]
        if caught := [scope for how, scope in exits if how in ways]:
            self._exits[start:] = [(how, scope) for how, scope in exits if how not in ways]
            self._continue_from([*caught, self.scope] if self._is_live else caught, head)

    @contextmanager
    def finishing(self, finish: Callable[[Scope], Scope]) -> Iterator[None]:
        """Changes the scope of every path that comes out of the `with` block, in whatever way."""
        start = len(self._exits)
        yield
        self._exits[start:] = [(how, finish(scope)) for how, scope in self._exits[start:]]
        if self._is_live:
            self.scope = finish(self.scope)

    def _continue_from(self, scopes: Sequence[Scope], head: Command) -> None:
        self._is_live = bool(scopes)
        if scopes:
            self.budget.spend(4 * len(scopes))
            cause = self.unknown(head.line, f"{{}} depends on the {head.name}() here")
            self.scope = scopes[-1]
            self.scope = Scope.merged(scopes, cause, lambda name: self.never_set(name, head.line))

    def unknown(self, line: int, reason: str) -> Opaque:
        return Opaque(self.frame.file, line, reason)

    def text(self, text: str, line: int) -> Value:
        return split(text, self.frame.file, line)

    def look_up(self, name: str, line: int) -> Value:
        value = self.scope.get(name)
        if value is None:
            return self.never_set(name, line)
        return value

    def never_set(self, name: str, line: int) -> Value:
        frame = self.frame
        path = predefined.path_in(
            name, frame.directory, frame.list_file, frame.file, self.settings.top
        )
        if path is not None:
            return (Word(path, frame.file, line),)
        if predefined.is_build_directory(name):
            return Opaque(
                frame.file,
                line,
                f"{name} lies in the build",
                predefined.BUILD_PATTERNS,
                is_list=False,
            )
        if predefined.is_set_by_cmake(name):
            return self.unknown(line, f"{name} is set by CMake itself")
        if doubt := self.scope.doubt_about(name):
            return doubt
        if self.settings.is_sealed:
            return ()
        return Opaque(
            frame.file, line, f"{name} may come from the command line", (NEVER_SET,), (), False
        )

    def operands(self, command: Command) -> list[Operand]:
        expander = Expander(self.frame.file, self.look_up, self.frame.substitutions)
        operands = [
            operand for argument in command.arguments for operand in expander.operands(argument)
        ]
        self.budget.spend(sum([_weight(operand.value) for operand in operands]) // 16)
        return operands

    def mention(self, command: Command, values: Iterable[Value]) -> None:
        """Records values that may name files or directories."""
        frame = self.frame
        self.trace.mentions += [
            Mention(value, frame.directory, frame.file, command.line, command.name)
            for value in values
        ]


def _weight(value: Value) -> int:
    """About how much work it took to make a value, in words."""
    if isinstance(value, Opaque):
        return len(value.assumed or ()) + sum(
            [1 + len(pattern) // 64 for pattern in value.patterns]
        )
    return len(value) + len(value[0].text) // 64 if value else 0


def reported(values: Iterable[Value]) -> list[Word | Opaque]:
    """The elements of the values. An opaque value gives way to its assumed words, if it has any."""
    elements: list[Word | Opaque] = []
    for value in map(settled, values):
        elements += [value] if isinstance(value, Opaque) else value
    return elements
