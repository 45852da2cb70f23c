"""Which operators have moved between two revisions."""

from collections.abc import Sequence

from opscan.definitions.operator import Operator


def find_moves(before: Sequence[Operator], after: Sequence[Operator]) -> dict[str, str]:
    """The new path of each operator that has moved, by its old path."""
    left = [old for old in before if not any(_stayed(old, new) for new in after)]
    arrived = [new for new in after if not any(_stayed(old, new) for old in before)]
    moves = {}
    for old in left:
        if same := [new for new in arrived if _is_same(old, new)]:
            # The built-in tree and experimental/ may each have an operator of one type.
            new = min(same, key=lambda new: new.is_experimental != old.is_experimental)
            moves[old.path] = new.path
            arrived.remove(new)
    return moves


def _stayed(old: Operator, new: Operator) -> bool:
    return old.path == new.path and old.has_definition == new.has_definition and _is_same(old, new)


def _is_same(old: Operator, new: Operator) -> bool:
    if old.types and new.types:
        return not old.types.isdisjoint(new.types)
    return old.name == new.name
