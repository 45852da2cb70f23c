"""The fix of `binary-config-attributes`. It respells and moves attributes, and keeps each value."""

import json
from collections.abc import Iterator, Sequence

from opscan.definitions.json_places import Member, member_at, members
from opscan.editing.draft import Draft
from opscan.editing.edits import Edit

# `epsilion` is as close as this to `epsilon`, and `quant_alg` is not to `scale_alg`.
_LEAST_LIKENESS = 0.8


def arrangement(configured: Sequence[str | None], defined: Sequence[str]) -> list[int] | None:
    """For each defined attribute, its position in an entry. None if that is not certain."""
    if len(configured) != len(defined):
        return None
    positions = []
    for position, name in enumerate(defined):
        if name in configured:
            found = [configured.index(name)]
        elif configured[position] is None:
            found = [position]
        else:
            found = [
                at
                for at, other in enumerate(configured)
                if other and other not in defined and _is_spelling_of(other, name)
            ]
        if len(found) != 1:
            return None
        positions += found
    return positions if len(set(positions)) == len(positions) else None


def arrange(draft: Draft, file: str, defined: tuple[str, ...]) -> None:
    text = draft.tree.text(file)
    edits: list[Edit] = []
    for entry in members(text, member_at(text, 0, "op_list").start):
        edits += _edits(text, member_at(text, entry.start, "attrs"), defined)
    draft.edit(file, edits)


def _edits(text: str, attrs: Member, defined: Sequence[str]) -> Iterator[Edit]:
    written = list(members(text, attrs.start))
    names = [each.value.get("name") if isinstance(each.value, dict) else None for each in written]
    positions = arrangement(names, defined) or []
    for slot, name, position in zip(written, defined, positions, strict=False):
        source = written[position]
        moved = text[source.start : source.end]
        if names[position] not in (None, name):
            old = member_at(text, source.start, "name")
            moved = text[source.start : old.start] + json.dumps(name) + text[old.end : source.end]
        if moved != text[slot.start : slot.end]:
            yield Edit(slot.start, slot.end, moved)


def _is_spelling_of(written: str, name: str) -> bool:
    from difflib import SequenceMatcher

    first, second = (each.lower().replace("_", "") for each in (written, name))
    digits = [list(filter(str.isdigit, each)) for each in (first, second)]
    return (
        digits[0] == digits[1] and SequenceMatcher(None, first, second).ratio() >= _LEAST_LIKENESS
    )
