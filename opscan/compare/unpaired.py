"""The operators that only one side has."""

from collections.abc import Mapping, Sequence

from opscan.compare import change
from opscan.compare.change import Entry
from opscan.compare.doubts import Doubts
from opscan.compare.pair import Pair
from opscan.compare.revisions import Revisions, Side
from opscan.compare.support import Key, Support
from opscan.compare.touched import Touched
from opscan.definitions.operator import Operator
from opscan.lookup.aclnn import functions_of, operators_with


def compare_unpaired(
    revisions: Revisions,
    gone: Mapping[Key, Support],
    come: Mapping[Key, Support],
    touched: Touched,
    doubts: Doubts,
) -> dict[Key, list[Entry]]:
    """Call it after the pairs, since it asks which of their problems may hide a change."""
    for support in gone.values():
        doubts.add_old(support.problems)
    for support in come.values():
        doubts.add(support.problems)
    old_broken = [operator for operator in touched.old if operator.problems]
    new_broken = [operator for operator in touched.new if doubts.is_failing(operator.problems)]

    old_directories = {operator.directory for operator in touched.old}
    new_directories = {operator.directory for operator in touched.new if operator.types}

    entries = {}
    for key, old in gone.items():
        if _may_hide(new_broken, old, touched.old):
            continue
        if old.type is None and (heirs := _namesakes(old, come)):
            # It has gained a definition, or its definition can be read now.
            entries[key] = list(Pair(old, heirs[0], doubts).lost_socs())
        elif old.type is None and not old.problems and old.operators[0].path in new_directories:
            continue  # A definition has moved in.
        elif moved := _moved_api(old, revisions):
            entries[key] = [moved]
        elif _is_unbuilt_kernel(old, revisions.new):
            message = "is no longer built, as the build compiles its kernel for no SoC"
            lost = old.change(change.NO_LONGER_BUILT, old.socs, True, message, old.place)
            entries[key] = [Entry(lost)]
        else:
            entries[key] = [_removed(old, _renamed(old, gone, come), touched)]
    for key, new in come.items():
        is_left_over = new.type is None and (
            new.problems or new.operators[0].directory in old_directories or _namesakes(new, gone)
        )
        if is_left_over or _may_hide(old_broken, new, touched.new):
            continue
        if _is_unbuilt_kernel(new, revisions.old):
            built = new.change(change.NEWLY_BUILT, new.socs, False, "is built now", new.place)
            entries[key] = [Entry(built)]
        else:
            entries[key] = [_added(new, _renamed(new, come, gone))]
    return entries


def _moved_api(old: Support, revisions: Revisions) -> Entry | None:
    """An operator without a definition lives on in the one that has taken all its functions."""
    if old.type or old.problems:
        return None
    before, after = revisions.old.repository, revisions.new.repository
    functions = {name for operator in old.operators for name in functions_of(before, operator)}
    if not functions:
        return None
    holders = map(after.inventory.directory_of, revisions.changed)
    is_experimental = old.operators[0].is_experimental
    edited = sorted({each for each in holders if each and each.is_experimental == is_experimental})
    for heir in operators_with(after, min(functions), edited):
        if functions <= set(functions_of(after, heir)) and old.socs <= heir.socs:
            message = f"is moved from {old.operators[0].path}"
            new = Support(revisions.new, min(heir.types, default=None), [heir])
            moved = new.change(change.OPERATOR_MOVED, new.socs, False, message, new.place)
            return Entry(moved, is_on_every_soc=True)
    return None


def _is_unbuilt_kernel(support: Support, other: Side) -> bool:
    """A directory that holds only kernels is an operator only on a side that compiles them."""
    layout, directory = other.repository.layout, support.operators[0].directory
    return bool(
        not support.type and layout.parts_of(directory) and layout.has_only_archs(directory)
    )


def _removed(old: Support, new_type: str | None, touched: Touched) -> Entry:
    message = f"is renamed to {new_type}" if new_type else change.REMOVED
    directory = old.operators[0].directory
    if any(new.directory == directory and not new.has_definition for new in touched.new):
        message = "has lost its definition"
    found = old.change(change.OPERATOR_REMOVED, old.socs, True, message, old.place)
    return Entry(found)


def _added(new: Support, old_type: str | None) -> Entry:
    message = f"is renamed from {old_type}" if old_type else change.ADDED
    return Entry(new.change(change.OPERATOR_ADDED, new.socs, False, message, new.place))


def _renamed(
    support: Support, of_its_side: Mapping[Key, Support], of_other_side: Mapping[Key, Support]
) -> str | None:
    """The other side's type, if the file or the operator has only changed one type for another."""

    def at_its_place(supports: Mapping[Key, Support]) -> list[str]:
        return [
            other.type
            for other in supports.values()
            if other.type
            and (
                other.place.file == support.place.file
                or other.operators[0].path == support.operators[0].path
            )
        ]

    others = at_its_place(of_other_side)
    return (
        others[0] if support.type and len(others) == len(at_its_place(of_its_side)) == 1 else None
    )


def _namesakes(support: Support, others: Mapping[Key, Support]) -> list[Support]:
    """Those with a type that have the place or the name of an operator without one."""
    own = support.operators[0]
    return [
        other
        for key, other in others.items()
        if key.has_type and key.is_experimental == own.is_experimental
        if any(
            own.path in (each.path, each.directory) or own.name == each.name
            for each in other.operators
        )
    ]


def _may_hide(
    broken: Sequence[Operator], support: Support, on_its_side: Sequence[Operator]
) -> bool:
    """Whether one of the other side's operators with problems may define this one after all."""
    directories = {operator.directory for operator in broken}
    if any(operator.directory in directories for operator in support.operators):
        return True
    # A definition with no known type, in a directory that this side lacks, may be any that moved.
    known = {operator.directory for operator in on_its_side}
    return any(not operator.types and operator.directory not in known for operator in broken)
