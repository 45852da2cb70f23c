"""Pairs the operators of two sides by their type, and lists the changes of each pair."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from opscan.compare import change
from opscan.compare.change import Change, PartialChange
from opscan.compare.compatibility import Difference, compare_attributes, compare_signatures
from opscan.compare.notes import not_compared
from opscan.compare.partners import partners
from opscan.compare.revisions import Revisions, Side
from opscan.compare.touched import Touched, find_touched
from opscan.definitions.moves import find_moves
from opscan.definitions.operator import Operator, problems_of
from opscan.definitions.signatures import signatures_of_all
from opscan.facts import Problem, Registration
from opscan.signature import DefinitionSignatures, Place, Signature, Undecided, problems_in
from opscan.socs import SocTable, other_names


class Comparison(NamedTuple):
    changes: list[Change]  # by operator, and then by kind
    problems: list[Problem]  # each may hide a change
    notes: list[str]  # on what has changed and was not compared


class _Support(NamedTuple):
    """All that one side has of one type.

    That is one operator, unless the repository keeps copies.
    """

    type: str
    operators: list[Operator]

    @property
    def registrations(self) -> list[Registration]:
        return [
            registration for operator in self.operators for registration in operator.registrations
        ]

    @property
    def socs(self) -> set[str]:
        return {registration.soc for registration in self.registrations}

    def conditions(self, soc: str) -> set[str | None]:
        """The open conditions under which the SoC is registered. None stands for always."""
        return {
            registration.condition for registration in self.registrations if registration.soc == soc
        }

    def with_condition(self, soc: str) -> str:
        """The SoC's name, which says so if only some builds register it."""
        conditions = self.conditions(soc)
        if None in conditions:
            return soc
        return f"{soc} (only if {' || '.join(sorted(filter(None, conditions)))})"

    def change(
        self,
        kind: str,
        socs: Iterable[str],
        breaking: bool,
        message: str,
        place: Place | None = None,
    ) -> Change:
        """A change of the copy that holds the place, or else of the first."""
        operator = self.operator_of(place.file) if place else self.operators[0]
        if place is None:
            definition = next(found for found in operator.definitions if found.has_op_add)
            place = Place(definition.file, definition.line)
        return Change(
            operator.path, self.type, kind, tuple(sorted(socs)), breaking, *place, message
        )

    def operator_of(self, file: str) -> Operator:
        for operator in self.operators:
            if any(definition.file == file for definition in operator.definitions):
                return operator
        return self.operators[0]


class _Key(NamedTuple):
    """Supports with equal keys are compared."""

    type: str
    is_vendored_copy: bool


def compare(revisions: Revisions, experimental: bool) -> Comparison:
    touched = find_touched(revisions, experimental)
    types = {name for operator in touched.old + touched.new for name in operator.types}
    old, new = _supports(revisions, touched, types)
    result = Comparison(
        [], touched.problems, [*revisions.notes, *not_compared(revisions, touched, experimental)]
    )
    for side, operators in ((revisions.old, touched.old), (revisions.new, touched.new)):
        hidden = side.repository.inventory.gaps.in_tree(experimental, with_vendored=True)
        result.problems.extend(side.located([*problems_of(operators), *hidden]))

    old_broken, new_broken = (
        _OperatorsWithProblems(touched.old, touched.new),
        _OperatorsWithProblems(touched.new, touched.old),
    )
    pairs = []
    for key in sorted(old.keys() | new.keys()):
        if key not in new:
            if not new_broken.may_hide(old[key]):
                result.changes.append(_whole(change.OPERATOR_REMOVED, old[key]))
        elif key not in old:
            if not old_broken.may_hide(new[key]):
                result.changes.append(_whole(change.OPERATOR_ADDED, new[key]))
        elif not problems_of(old[key].operators + new[key].operators):
            pairs.append((old[key], new[key]))
        else:
            result.problems.extend(revisions.old.located(problems_of(old[key].operators)))
            result.problems.extend(revisions.new.located(problems_of(new[key].operators)))

    old_signatures = _signatures(revisions.old, [before for before, _ in pairs], result.problems)
    new_signatures = _signatures(revisions.new, [after for _, after in pairs], result.problems)
    for (before, after), *signatures in zip(pairs, old_signatures, new_signatures, strict=True):
        pair = _Pair(revisions, before, after)
        result.changes.extend(pair.changes_of_socs())
        result.changes.extend(pair.changes_of_signatures(*signatures))
        result.problems.extend([*pair.problems, *pair.new_conditions()])
    result.changes.sort(
        key=lambda found: (found.operator, found.type, change.KINDS.index(found.kind), found.socs)
    )
    if result.problems and revisions.old.repository.layout.submodules:
        result.notes.append(
            "a revision is read without the files of its submodules, "
            "so a header in one is not found"
        )
    return Comparison(result.changes, sorted(set(result.problems)), result.notes)


def _supports(
    revisions: Revisions, touched: Touched, types: set[str]
) -> list[dict[_Key, _Support]]:
    """What the old side and the new side have of some types.

    A vendored copy beside the repository's own operator is kept apart from it. Otherwise the copy
    would hide what the operator has lost.
    """
    sides = []
    in_both_places = set()
    for side, operators in ((revisions.old, touched.old), (revisions.new, touched.new)):
        found = [
            (name, side.repository.layout.is_vendored(operator.directory), operator)
            for operator in operators + touched.same
            for name in types & operator.types
        ]
        own = {name for name, is_vendored, _ in found if not is_vendored}
        in_both_places |= {name for name, is_vendored, _ in found if is_vendored and name in own}
        sides.append(found)
    results = []
    for found in sides:
        supports: dict[_Key, _Support] = {}
        for name, is_vendored, operator in found:
            key = _Key(name, is_vendored and name in in_both_places)
            supports.setdefault(key, _Support(name, [])).operators.append(operator)
        results.append(supports)
    return results


def _whole(kind: str, support: _Support) -> Change:
    is_removed = kind == change.OPERATOR_REMOVED
    return support.change(
        kind, support.socs, is_removed, "is removed" if is_removed else "is added"
    )


class _OperatorsWithProblems:
    """Those of one side. Each may define a type that was not found."""

    def __init__(self, operators: Sequence[Operator], on_other_side: Sequence[Operator]) -> None:
        self._directories = {operator.directory for operator in operators if operator.problems}
        has_no_type = any(operator.problems and not operator.types for operator in operators)
        known_directories = {operator.directory for operator in on_other_side}
        # Such a definition, in a directory that the other side lacks,
        # may have moved there from anywhere.
        self._may_hide_any = has_no_type and not self._directories <= known_directories

    def may_hide(self, support: _Support) -> bool:
        return self._may_hide_any or any(
            operator.directory in self._directories for operator in support.operators
        )


def _signatures(
    side: Side, supports: Sequence[_Support], problems: list[Problem]
) -> list[list[DefinitionSignatures]]:
    """The definitions of each support, in the same order."""
    operators = [operator for support in supports for operator in support.operators]
    evaluated = iter(signatures_of_all(side.repository.inventory, operators))
    results = []
    for support in supports:
        definitions = []
        for signatures in islice(evaluated, len(support.operators)):
            problems += side.located(signatures.file_problems)
            definitions += [found for found in signatures.definitions if found.type == support.type]
        results.append(definitions)
    return results


class _Pair:
    """One type that both sides define."""

    def __init__(self, revisions: Revisions, old: _Support, new: _Support) -> None:
        self._revisions = revisions
        self._old, self._new = old, new
        self._renamed = _renamed_socs(old.socs, new.socs, revisions.new.repository.table)
        # The new name of each SoC that both sides have.
        self._kept = {soc: soc for soc in old.socs & new.socs} | self._renamed
        self.problems: list[Problem] = []

    def changes_of_socs(self) -> Iterator[Change]:
        old, new = self._old, self._new
        if moves := find_moves(old.operators, new.operators):
            message = f"is moved from {', '.join(sorted(moves))}"
            yield new.change(change.OPERATOR_MOVED, new.socs, False, message)
        if removed := sorted(old.socs - self._kept.keys()):
            # The call is gone, so the nearest line to show is that of one that is left.
            place = self._registration(new.registrations[0].soc) if new.registrations else None
            yield new.change(
                change.SOC_REMOVED, removed, True, f"no longer supports {', '.join(removed)}", place
            )
        if added := sorted(new.socs - set(self._kept.values())):
            message = f"also supports {', '.join(map(new.with_condition, added))}"
            yield new.change(change.SOC_ADDED, added, False, message, self._registration(added[0]))
        for before, after in self._renamed.items():
            message = f"registers {after} in place of its old name {before}"
            yield new.change(change.SOC_RENAMED, [after], False, message, self._registration(after))

    def new_conditions(self) -> list[Problem]:
        """A SoC that has moved under an open `#if` is lost in some builds.

        opscan cannot tell in which.
        """
        problems = []
        for old_soc, new_soc in self._kept.items():
            before, after = self._old.conditions(old_soc), self._new.conditions(new_soc)
            if None not in after and not before <= after:
                condition = " || ".join(sorted(filter(None, after)))
                message = (
                    f"cannot tell whether {new_soc} stays supported, "
                    f"as that depends on {condition}; give -D or -U"
                )
                problems.append(Problem(*self._registration(new_soc), message))
        return self._revisions.new.located(problems)

    def _registration(self, soc: str) -> Place:
        return next(
            Place(found.file, found.line) for found in self._new.registrations if found.soc == soc
        )

    def changes_of_signatures(
        self, old: Sequence[DefinitionSignatures], new: Sequence[DefinitionSignatures]
    ) -> Iterator[Change]:
        """SoCs with the same change share one entry."""
        shared: dict[tuple[str, bool, str], Change] = {}
        for definition, (kind, breaking, place, message), socs in self._differences(old, new):
            key = (kind, breaking, message)
            if key not in shared:
                operator = self._new.operator_of(definition.file)
                file, line = place or (definition.file, definition.line)
                shared[key] = Change(
                    operator.path, definition.type, kind, (), breaking, file, line, message
                )
            shared[key] = replace(shared[key], socs=tuple(sorted({*shared[key].socs, *socs})))
        kept = set(self._kept.values())
        for found in shared.values():
            if found.kind == change.ATTRIBUTES_CHANGED and kept - set(found.socs):
                found = PartialChange(**vars(found))
            yield found

    def _differences(
        self, old: Sequence[DefinitionSignatures], new: Sequence[DefinitionSignatures]
    ) -> Iterator[tuple[DefinitionSignatures, Difference, Iterable[str]]]:
        """Each difference, with the new definition that has it and the SoCs that it concerns."""
        # A caller on a SoC meets the attributes of the definition that registers this SoC.
        for old_soc, new_soc in sorted(self._kept.items()):
            old_on_soc = [definition for definition in old if old_soc in definition.socs]
            new_on_soc = [definition for definition in new if new_soc in definition.socs]
            for before, after in partners(old_on_soc, new_on_soc):
                gained = after.socs.keys() - self._kept.values()
                for difference in self._of_attributes(before, after):
                    yield after, difference, {new_soc, *gained}
                for difference in self._of_signatures(before.socs[old_soc], after.socs[new_soc]):
                    yield after, difference, [new_soc]
        if not self._kept:
            for before, after in partners(old, new):
                for difference in self._of_attributes(before, after):
                    yield after, difference, after.socs

    def _of_attributes(
        self, old: DefinitionSignatures, new: DefinitionSignatures
    ) -> list[Difference]:
        self._note_undecided(_defaults(old), _defaults(new))
        if isinstance(old.attributes, Undecided) or isinstance(new.attributes, Undecided):
            return []
        return compare_attributes(old.attributes, new.attributes)

    def _of_signatures(
        self, old: Signature | Undecided, new: Signature | Undecided
    ) -> list[Difference]:
        self._note_undecided(_flags(old), _flags(new))
        if isinstance(old, Undecided) or isinstance(new, Undecided):
            return []
        return compare_signatures(old, new)

    def _note_undecided(self, old_values: Iterable[object], new_values: Iterable[object]) -> None:
        self.problems += self._revisions.old.located(problems_in(old_values))
        self.problems += self._revisions.new.located(problems_in(new_values))


def _defaults(definition: DefinitionSignatures) -> list[object]:
    if isinstance(definition.attributes, Undecided):
        return [definition.attributes]
    return [attribute.default for attribute in definition.attributes]


def _flags(signature: Signature | Undecided) -> list[object]:
    if isinstance(signature, Undecided):
        return [signature]
    return list(signature.flags.values())


def _renamed_socs(old: set[str], new: set[str], table: SocTable) -> dict[str, str]:
    """A SoC counts as renamed only if the new side's table knows the new name."""
    return {
        before: after
        for before in sorted(old - new)
        for after in other_names(before)
        if after in new - old and after in table
    }
