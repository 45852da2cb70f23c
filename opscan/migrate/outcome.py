"""What a migration is asked to do, and what it comes to."""

from typing import NamedTuple

from opscan.facts import Problem
from opscan.migrate.edits import Rewrite


class Options(NamedTuple):
    widen: bool
    archs: frozenset[str]  # empty for all
    cmake_knows_archs: bool
    shared_files: frozenset[str] = frozenset()  # other operators read these too, and would be widened unseen

    def wants(self, arch: str) -> bool:
        return not self.archs or arch in self.archs


class Remark(NamedTuple):
    file: str
    line: int
    message: str

    def within(self, consequence: str) -> "Remark":
        return self._replace(message=f"{consequence}: {self.message}")


class Move(NamedTuple):
    """The calls of one definition for one arch become one call."""

    arch: str
    socs: tuple[str, ...]  # that were registered before
    gains: tuple[str, ...]
    file: str
    line: int


class Outcome(NamedTuple):
    """What happens to one operator."""

    operator: str
    moves: tuple[Move, ...] = ()
    moved_keys: tuple[str, ...] = ()  # the archs that CMake's keys now name
    left: tuple[Remark, ...] = ()  # the calls that stay, and why
    notes: tuple[Remark, ...] = ()  # what is left to do by hand
    problems: tuple[Problem, ...] = ()

    @property
    def changes(self) -> bool:
        return bool(self.moves or self.moved_keys)

    def given_up(self, reason: Remark) -> "Outcome":
        return self._replace(moves=(), moved_keys=(), notes=(), left=(*self.left, reason)) if self.changes else self


class Change(NamedTuple):
    """Files that are written all or not at all, and their operators: one, unless several share a file."""

    outcomes: tuple[Outcome, ...]
    rewrites: tuple[Rewrite, ...] = ()

    def given_up(self, reason: Remark) -> "Change":
        return Change(tuple(each.given_up(reason) for each in self.outcomes))


class Unsafe(Exception):
    """Why something is left as it is."""

    def __init__(self, file: str, line: int, message: str) -> None:
        super().__init__(message)
        self.remark = Remark(file, line, message)
