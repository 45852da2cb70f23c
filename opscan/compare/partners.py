"""What is compared with what, if a type has several definitions or several kinds of build."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import product
from typing import TypeVar

from opscan.compare.change import Difference
from opscan.signature import BY_STRAY_CALL, Assumptions, DefinitionSignatures, Undecided

T = TypeVar("T")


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


def alternatives_of(value: T | Undecided) -> Sequence[tuple[Assumptions, T]]:
    return value.alternatives if isinstance(value, Undecided) else [(frozenset(), value)]


def differences_in_any_build(
    old: T | Undecided, new: T | Undecided, compare: Callable[[T, T], list[Difference]]
) -> list[Difference]:
    """Where open conditions matter, the sides are compared for each way of deciding them."""
    before, after = alternatives_of(old), alternatives_of(new)
    if all(assumed != BY_STRAY_CALL for assumed, _ in after):
        # The call is repaired, and what it may have meant is the old side's problem.
        before = [alternative for alternative in before if alternative[0] != BY_STRAY_CALL]
    if [assumed for assumed, _ in before] == [assumed for assumed, _ in after]:
        pairs = list(zip(before, after, strict=True))
    else:
        pairs = [pair for pair in product(before, after) if _agree(pair[0][0], pair[1][0])]
    found = [difference for (_, was), (_, now) in pairs for difference in compare(was, now)]
    counts = Counter(difference.message for difference in found)
    return [
        difference
        if counts[difference.message] == len(pairs)
        else difference._replace(message=f"in some builds, {difference.message}")
        for difference in found
    ]


def _agree(assumed: Assumptions, others: Assumptions) -> bool:
    return not any((condition, not truth) in others for condition, truth in assumed)
