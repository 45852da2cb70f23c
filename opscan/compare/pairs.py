"""Compares many pairs at once, so that signatures and builds are read only once."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice

from opscan.compare.change import Entry
from opscan.compare.doubts import Doubts
from opscan.compare.pair import Pair
from opscan.compare.revisions import Side, errors_in
from opscan.compare.support import Key, Support
from opscan.definitions.signatures import signatures_of_all
from opscan.signature import Signatures


def compare_pairs(
    supports: Mapping[Key, tuple[Support, Support]],
    doubts: Doubts,
    edited: Collection[Key],
    rebuilt: Collection[Key],
) -> dict[Key, list[Entry]]:
    """Definitions are compared for the `edited` keys, and builds for the `rebuilt` ones."""
    pairs = {key: Pair(old, new, doubts) for key, (old, new) in supports.items()}
    entries: dict[Key, list[Entry]] = {key: [] for key in pairs}
    if not pairs:
        return entries
    old_side, new_side = (support.side for support in next(iter(supports.values())))

    if asked := {key: pair for key, pair in pairs.items() if key in rebuilt}:
        from opscan.compare.built import changes_of_builds  # Most changes need no CMake.

        entries.update(zip(asked, changes_of_builds(list(asked.values()), doubts), strict=True))

    asked = {
        key: pair
        for key, pair in pairs.items()
        if key in edited and pair.can_be_compared(pair.old.problems, pair.new.problems)
    }
    old_signatures = _signatures(old_side, [pair.old for pair in asked.values()])
    new_signatures = _signatures(new_side, [pair.new for pair in asked.values()])
    for key, before, after in zip(asked, old_signatures, new_signatures, strict=True):
        entries[key] += asked[key].changes_of_socs()
        entries[key] += asked[key].changes_of_signatures(before, after)
    return entries


def _signatures(side: Side, supports: Sequence[Support]) -> Iterator[Signatures]:
    """Those of each support, in the same order."""
    operators = [operator for support in supports for operator in support.operators]
    with errors_in(side.label):
        evaluated = iter(signatures_of_all(side.repository.inventory, operators))
    for support in supports:
        copies = list(islice(evaluated, len(support.operators)))
        definitions = [found for copy in copies for found in copy.definitions]
        known = {problem[:2] for problem in support.problems}  # These are weighed already.
        problems = [problem for copy in copies for problem in copy.file_problems]
        yield Signatures(
            tuple(found for found in definitions if found.type == support.type),
            tuple(problem for problem in problems if problem[:2] not in known),
        )
