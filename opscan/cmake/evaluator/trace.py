"""What a run records on its way, and the state from which another run can go on."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from opscan.cmake.evaluator.program import Step
from opscan.cmake.evaluator.unknowns import Unknowns
from opscan.cmake.evaluator.variables import Scope
from opscan.facts import Problem


class Definition(NamedTuple):
    """A function() or a macro()."""

    head: Step
    parameters: Sequence[str]
    substitutions: Mapping[str, str]  # the arguments of the macro that made this definition


class State(NamedTuple):
    """All that a run knows at one moment. Another run can start from it."""

    variables: Scope
    cache: Scope
    # A name has several definitions if an undecided condition chooses between them.
    definitions: Mapping[str, Sequence[Definition]]
    targets: Mapping[str, str | None]  # each with a mark if it may not exist
    policy_version: tuple[int, ...]
    unknowns: Unknowns
    read_from_cache: frozenset[str]  # the entries that have had a say so far


@dataclass(slots=True, eq=False)
class Event:
    """A command that did more than to compute a local variable.

    Besides CMake's commands, these names occur: "glob", "exists", "compare" and "no-target".
    """

    name: str
    arguments: Sequence[str]
    step: Step
    doubts: tuple[str, ...]  # a mark for each condition around it that is not decided
    caller: "Event | None"  # the call of the function or macro that it stands in
    definition: Step | None = None  # of the function or macro that is called
    keywords: Collection[str] = ()  # those that the function or macro parses

    @property
    def origin(self) -> "Event":
        """The command in the directory's own files that led to this one."""
        return self.caller.origin if self.caller else self


@dataclass(slots=True, eq=False)
class Visit:
    """One run of a directory's CMakeLists.txt."""

    directory: str
    parent: "Visit | None"
    entry: Event | None  # the add_subdirectory(); None if the directory was run by itself
    doubts: tuple[str, ...]  # as they were at its start
    variables: Scope = field(default_factory=dict)  # as they were at its end
    events: list[Event] = field(default_factory=list)
    files: list[str] = field(default_factory=list)  # those that were run
    errors: list[Problem] = field(default_factory=list)  # files that could not be run
    unfollowed: list[Problem] = field(default_factory=list)  # commands that may run any other
    missing_includes: list[Problem] = field(default_factory=list)
    # Those of `missing_includes` that are not the SDK's: generated, or in a missing submodule.
    missing_own_files: list[Problem] = field(default_factory=list)


class Entry(NamedTuple):
    """A directory that was added, and left to a run of its own."""

    directory: str
    parent: Visit
    event: Event  # the add_subdirectory()
    doubts: tuple[str, ...]
    state: State
