"""What a migration is asked to do, and what comes of it."""

from collections.abc import Mapping
from typing import NamedTuple

from opscan.editing.cpp_calls import Site
from opscan.editing.edits import Remark, Rewrite
from opscan.facts import Problem, Registration


class Options(NamedTuple):
    widen: bool
    archs: frozenset[str]  # empty for all
    cmake_knows_archs: bool
    shared_files: frozenset[str] = frozenset()  # files that operators of several directories read
    # The archs to which opscan.toml gives other SoCs than CMake does.
    redefined_archs: frozenset[str] = frozenset()

    def wants(self, arch: str) -> bool:
        return not self.archs or arch in self.archs


class Move(NamedTuple):
    """The calls of one definition for one arch become one call."""

    arch: str
    socs: tuple[str, ...]  # those that were registered before
    gains: tuple[str, ...]  # those that only the new call registers
    file: str
    line: int

    def refused(self, reason: Remark) -> Remark:
        """Return the remark that says why this move is not made."""
        verb = "stays" if len(self.socs) == 1 else "stay"
        return reason.as_reason_for(f"{', '.join(self.socs)} {verb}")


class Merge(NamedTuple):
    """A move, with the type of its definition and the calls that it replaces."""

    type: str
    move: Move
    sites: tuple[Site, ...]  # in source order

    def replaces(self, registration: Registration) -> bool:
        if registration.arch or registration.via or registration.file != self.move.file:
            return False
        return any(
            site.soc == registration.soc and site.line == registration.line for site in self.sites
        )


class Outcome(NamedTuple):
    """What happens to one operator."""

    operator: str
    moves: tuple[Move, ...] = ()
    moved_keys: tuple[str, ...] = ()  # the archs that become tiling keys
    left: tuple[Remark, ...] = ()  # what stays, and why
    notes: tuple[Remark, ...] = ()  # what is left to do by hand
    problems: tuple[Problem, ...] = ()

    @property
    def is_changed(self) -> bool:
        return bool(self.moves or self.moved_keys)

    @property
    def gains(self) -> list[str]:
        return sorted({soc for move in self.moves for soc in move.gains})

    def with_notes(self, note_by_move: Mapping[Move, Remark]) -> "Outcome":
        own = [note_by_move[move] for move in self.moves if move in note_by_move]
        return self._replace(notes=(*self.notes, *own))

    def given_up(self, reason: Remark) -> "Outcome":
        if not self.is_changed:
            return self
        return self._replace(moves=(), moved_keys=(), notes=(), left=(*self.left, reason))


class Change(NamedTuple):
    """Files that are written together or not at all.

    They belong to one operator, or to several that share a file.
    """

    outcomes: tuple[Outcome, ...]
    rewrites: tuple[Rewrite, ...] = ()

    def given_up(self, reason: Remark) -> "Change":
        return Change(tuple(outcome.given_up(reason) for outcome in self.outcomes))
