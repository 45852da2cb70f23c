"""A change breaks no caller if the last release did not have what it takes away."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from opscan.compare import change
from opscan.compare.change import Entry
from opscan.compare.doubts import Doubts
from opscan.compare.pairs import compare_pairs
from opscan.compare.revisions import Side, errors_in
from opscan.compare.support import Key, Support, group, keys_of
from opscan.facts import Problem
from opscan.socs import other_names

_Loss = tuple[str, str, object]  # the kind of change, the SoC, and what is lost


def excuse_unreleased(
    release: Side,
    entries: dict[Key, list[Entry]],
    old: Mapping[Key, Support],
    new: Mapping[Key, Support],
    all_old_keys: Collection[Key],
) -> list[str]:
    """Edits the entries, and returns notes. What cannot be read in the release stays breaking.

    The release is compared with both sides. What it has lost on the new side, and not yet on the
    old one, is what the change takes from it.
    """
    breaking = {key for key in entries if any(entry.change.breaking for entry in entries[key])}
    if not breaking:
        return []
    released, notes = _released(release, {key: old[key] for key in breaking}, all_old_keys)
    rebuilt = {
        key
        for key in breaking
        if any(entry.change.kind == change.NO_LONGER_BUILT for entry in entries[key])
    }
    for key in sorted(breaking):
        taken: set[_Loss] | None = None  # stands for all of it
        if key not in released:
            taken = set() if not _has_gaps(release) else None
        elif released[key].problems:
            continue
        elif key in new:
            before, after = (
                _losses(released[key], side[key], key, rebuilt, notes) for side in (old, new)
            )
            taken = None if before is None or after is None else after - before
        elif released[key].type is None and set(keys_of(released[key].operators[0])) <= new.keys():
            taken = set()  # Only the definition is gone, and the release had none.
        if taken is not None:
            entries[key] = [_judged(entry, taken, release.label) for entry in entries[key]]
    return sorted(set(notes))


def _has_gaps(release: Side) -> bool:
    return bool(release.repository.inventory.gaps.in_tree(None, with_vendored=True))


def _released(
    release: Side, wanted: Mapping[Key, Support], all_old_keys: Collection[Key]
) -> tuple[dict[Key, Support], list[str]]:
    with errors_in(release.label):
        census = release.repository.inventory.census(None, with_vendored=True)
    keys = {key for operator in census.operators for key in keys_of(operator)}
    (supports,) = group(keys, (release, census.operators))
    found = {}
    for key, support in wanted.items():
        name = support.operators[0].name
        candidates = [key, key._replace(is_vendored_copy=False)]
        # It may have had no definition then, or one that cannot be read, or one that is gone now.
        candidates.append(Key(name, False, key.is_experimental))
        candidates += [
            other
            for operator in census.operators
            if not key.has_type and operator.name == name
            for other in keys_of(operator)
            if other.is_experimental == key.is_experimental
        ]
        # It may have left the other tree since.
        flipped = (other._replace(is_experimental=not key.is_experimental) for other in candidates)
        candidates += [
            other
            for other in flipped
            if other in supports
            and other not in all_old_keys
            and not _is_still_there(supports[other], support.side)
        ]
        if match := next(filter(supports.__contains__, candidates), None):
            found[key] = supports[match]
    problems = [*census.hidden, *(each for match in found.values() for each in match.problems)]
    return found, [_note(problem) for problem in release.located(problems)]


def _is_still_there(released: Support, later: Side) -> bool:
    """An operator that has gained a definition since the release has another key, and its place."""
    directories = {directory.path for directory in later.repository.inventory.directories()}
    return any(operator.directory in directories for operator in released.operators)


def _losses(
    released: Support, later: Support, key: Key, rebuilt: Collection[Key], notes: list[str]
) -> set[_Loss] | None:
    """None if some may be hidden."""
    doubts = Doubts(released.side, later.side)
    entries = compare_pairs({key: (released, later)}, doubts, [key], rebuilt)[key]
    if hiding := doubts.problems | doubts.of_old_side:
        notes += map(_note, hiding)
        return None
    return {
        (entry.change.kind, name, loss)
        for entry in entries
        for soc, loss in entry.losses
        for name in (soc, *other_names(soc))
    }


def _note(problem: Problem) -> str:
    return f"undecided, so --released excuses nothing there: {problem}"


def _judged(entry: Entry, taken: Collection[_Loss], label: str) -> Entry:
    found = entry.change
    socs = {"", *found.socs}
    is_taken = any(kind == found.kind and (soc in socs or not found.socs) for kind, soc, _ in taken)
    if not found.breaking or is_taken:
        return entry
    message = f"{found.message} ({label} did not have what this takes away)"
    harmless = replace(found, breaking=False, message=message)
    return entry._replace(change=harmless, is_unreleased=True)
