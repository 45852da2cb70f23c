"""The variables of a run: its scopes, its cache, and what code that may not run has changed."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from opscan.cmake.evaluator.unknowns import Unknown, Unknowns, Value
from opscan.facts import Problem

CACHE = 0  # the level of the cache, which also holds the properties and the environment
PARENT = -2

_SET_BY_CMAKE = re.compile(
    r"""
    CMAKE_ (?: VERSION | \w+_VERSION | COMMAND | GENERATOR | INSTALL_PREFIX | SIZEOF_VOID_P
             | (?:HOST_)?SYSTEM_PROCESSOR | \w*COMPILER\w* )
    """,
    re.VERBOSE,
)

Scope = dict[str, Value]  # None stands for a variable that a command has unset
Names = set[str]
Changes = dict[tuple[int, str], Value]  # by the level of the scope, and the name


class _Region(NamedTuple):
    """A stretch of code that may not run."""

    depth: int  # the number of scopes at its start; later ones end within it
    before: Changes


class Variables:
    """If the run is open, the command line may have set any variable that no file has."""

    def __init__(
        self, unknowns: Unknowns, is_open: bool, open_names: Collection[str], top_file: str
    ) -> None:
        """A run that is not open may still leave the variables in `open_names` open."""
        self.cache: Scope = {}
        self.current: Scope = {}
        self.scopes = [self.cache, self.current]
        self.doubts: tuple[str, ...] = ()  # for each open region, the mark that says why
        self.read_from_cache: Names = set()
        self.left_to_inputs: Names = set()  # those that the command line could have given
        self._regions: list[_Region] = []
        self._unknowns = unknowns
        self._is_open = is_open
        self._open_names = open_names
        self._top_file = top_file
        self._never_set: Scope = {}

    def get(self, name: str) -> Value:
        value = self.current.get(name)
        if value is None:
            value = self.cache.get(name)
            if value is not None:
                self.read_from_cache.add(name)
            elif name not in self.current:
                return self.never_set(name)
        return value

    def own(self, name: str) -> Value:
        """Like `get`, but without what the command line may give."""
        value = self.current.get(name)
        return self.get(name) if value is None and name in self.cache else value

    def never_set(self, name: str) -> Value:
        if name not in self._never_set:
            if _SET_BY_CMAKE.fullmatch(name):
                cause = Problem(self._top_file, 1, f"{name} depends on the machine")
                value: Value = self._unknowns.mark(Unknown(cause))
            else:
                value = self.default_or_given(name, None)
            self._never_set[name] = value
        return self._never_set[name]

    def default_or_given(self, name: str, default: Value) -> Value:
        self.left_to_inputs.add(name)
        if not self._is_open and name not in self._open_names:
            return default
        cause = Problem(self._top_file, 1, f"the command line or the SDK may set {name}")
        given = self._unknowns.mark(Unknown(cause, variable=name))
        return self._unknowns.mark(Unknown(cause, (default, given), name))

    def set(self, name: str, value: Value, level: int = -1) -> None:
        scope = self.scopes[level]
        if self._regions:
            level %= len(self.scopes)
            depth, before = self._regions[-1]
            if level < depth and (level, name) not in before:
                is_set = name in scope or name in self.cache
                before[level, name] = scope.get(name) if is_set else self.never_set(name)
        scope[name] = value

    def push(self, scope: Scope) -> None:
        self.scopes.append(scope)
        self.current = scope

    def pop(self) -> Scope:
        ended = self.scopes.pop()
        self.current = self.scopes[-1]
        return ended

    def begin_region(self, mark: str) -> None:
        self._regions.append(_Region(len(self.scopes), {}))
        self.doubts += (mark,)

    def undo_region(self) -> Changes:
        """Ends the innermost region as if it had not run, and gives what it had changed."""
        self.doubts = self.doubts[:-1]
        changes = {}
        for (level, name), value in self._regions.pop().before.items():
            if level < len(self.scopes):
                changes[level, name] = self.scopes[level][name]
                self.scopes[level][name] = value
        return changes

    def merge(self, outcomes: Sequence[Changes], mark: str) -> None:
        """Gives each variable a value that is that of one of the outcomes."""
        for key in dict.fromkeys(key for changes in outcomes for key in changes):
            level, name = key
            values = [changes.get(key, self.scopes[level][name]) for changes in outcomes]
            if level != CACHE and any(value is not None for value in values):
                values = [self.cache.get(name) if value is None else value for value in values]
            self.set(name, self._unknowns.either(values, mark), level)
