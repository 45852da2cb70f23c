"""Pairs the operators of two sides by their type, and lists the changes."""

from typing import NamedTuple

from opscan.compare import change
from opscan.compare.change import Entry
from opscan.compare.doubts import Doubts
from opscan.compare.notes import not_compared
from opscan.compare.pairs import compare_pairs
from opscan.compare.released import excuse_unreleased
from opscan.compare.revisions import Revisions, open_earlier
from opscan.compare.support import Key, group, keys_of
from opscan.compare.touched import find_touched
from opscan.compare.unpaired import compare_unpaired
from opscan.facts import Problem


class Comparison(NamedTuple):
    entries: list[Entry]  # by operator, and then by kind
    problems: list[Problem]  # each may hide a change
    old_problems: list[Problem]  # These may too, but the change is not to blame.
    notes: list[str]  # on all that was not compared, the old side's problems included


def compare(
    revisions: Revisions, only_experimental: bool, released: str | None = None
) -> Comparison:
    """`released` names the revision that callers have."""
    notes = list(revisions.notes)
    release = None
    if released is not None:
        commit = revisions.git.require_commit(released)
        release = open_earlier(revisions.new.repository, commit, released, notes)
    experimental = only_experimental or None
    touched = find_touched(revisions, experimental)
    notes += not_compared(revisions, experimental)

    doubts = Doubts(revisions.old, revisions.new)
    doubts.problems.update(touched.problems)
    old_gaps, new_gaps = (
        side.repository.inventory.gaps.in_tree(experimental, with_vendored=True)
        for side in (revisions.old, revisions.new)
    )
    doubts.weigh(old_gaps, new_gaps, lambda: any(gap.file in revisions.changed for gap in new_gaps))

    edited = {key for operator in touched.old + touched.new for key in keys_of(operator)}
    rebuilt = {
        key
        for operator in touched.old + touched.new + touched.same
        if operator.directory in touched.rebuilt
        for key in keys_of(operator)
    }
    old, new = group(
        edited | rebuilt,
        (revisions.old, touched.old + touched.same),
        (revisions.new, touched.new + touched.same),
    )
    pairs = {key: (old[key], new[key]) for key in sorted(old.keys() & new.keys())}
    entries = compare_pairs(pairs, doubts, _with_copies(edited), _with_copies(rebuilt))
    gone = {key: old[key] for key in sorted(old.keys() - new.keys())}
    come = {key: new[key] for key in sorted(new.keys() - old.keys())}
    entries |= compare_unpaired(revisions, gone, come, touched, doubts)
    if release:
        old_keys = {key for operator in touched.old + touched.same for key in keys_of(operator)}
        notes += excuse_unreleased(release, entries, old, new, old_keys)

    notes += doubts.notes()
    if (doubts.problems or doubts.of_old_side) and revisions.old.repository.layout.submodules:
        notes.append(
            "a revision is read without the files of its submodules, "
            "so a header in one is not found"
        )
    in_order = sorted((entry for listed in entries.values() for entry in listed), key=_order)
    return Comparison(in_order, sorted(doubts.problems), sorted(doubts.of_old_side), notes)


def _with_copies(keys: set[Key]) -> set[Key]:
    return keys | {key._replace(is_vendored_copy=True) for key in keys}


def _order(entry: Entry) -> tuple[str, str, int, tuple[str, ...]]:
    found = entry.change
    return found.operator, found.type or "", change.KINDS.index(found.kind), found.socs
