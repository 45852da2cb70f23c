"""Which old definition of a type is compared with which new one, if there are several."""

from collections.abc import Sequence

from opscan.signature import DefinitionSignatures


def partners(
    old: Sequence[DefinitionSignatures], new: Sequence[DefinitionSignatures]
) -> list[tuple[DefinitionSignatures, DefinitionSignatures]]:
    """Pairs that hold every definition of both sides, since a build may choose any of them.

    A definition goes with that of its own file. If the other side lacks the file, it goes with
    the one whose path is most alike, and by preference with one that has no partner of its own.
    """
    if not old or not new:
        return []
    pairs = [(before, _partner(before, old, new)) for before in old]
    taken = {after.file for _, after in pairs}
    pairs += [(_partner(after, new, old), after) for after in new if after.file not in taken]
    return pairs


def _partner(
    definition: DefinitionSignatures,
    on_its_side: Sequence[DefinitionSignatures],
    on_other_side: Sequence[DefinitionSignatures],
) -> DefinitionSignatures:
    files = {neighbour.file for neighbour in on_its_side}

    def fitness(other: DefinitionSignatures) -> tuple[bool, bool, float]:
        is_single = other.file not in files
        return other.file == definition.file, is_single, _likeness(definition.file, other.file)

    return max(on_other_side, key=fitness)


def _likeness(path: str, other: str) -> float:
    """The share of the names in two paths that both of them have."""
    names, other_names = set(path.split("/")), set(other.split("/"))
    return len(names & other_names) / len(names | other_names)
