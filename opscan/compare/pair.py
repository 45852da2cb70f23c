"""The changes of one operator that both sides have."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial

from opscan.compare import change
from opscan.compare.change import WHOLE, Difference, Entry
from opscan.compare.compatibility import compare_attributes, compare_signatures
from opscan.compare.doubts import Doubts
from opscan.compare.edits import Edit, Part
from opscan.compare.partners import alternatives_of, differences_in_any_build, partners
from opscan.compare.support import Support
from opscan.definitions.moves import find_moves
from opscan.facts import Problem
from opscan.lookup.aclnn import is_generated
from opscan.signature import (
    Attribute,
    DefinitionSignatures,
    Place,
    Signature,
    Signatures,
    Undecided,
    problems_in,
)
from opscan.socs import SocTable, other_names


class Pair:
    def __init__(self, old: Support, new: Support, doubts: Doubts) -> None:
        self.old, self.new = old, new
        self._doubts = doubts
        self._renamed = _renamed_socs(old.socs, new.socs, new.side.repository.table)
        # The new name of each SoC that both sides have.
        self.kept = {soc: soc for soc in old.socs & new.socs} | self._renamed

    @cached_property
    def _edit(self) -> Edit:
        return Edit(self.old, self.new)

    def can_be_compared(self, old: Sequence[Problem], new: Sequence[Problem]) -> bool:
        """Weighs problems that may hide a SoC or a whole definition."""

        def may_hide() -> bool:
            # An edit of the parameters shows on the SoCs that are known, if there are any.
            unseen = () if self.kept else (Part.PARAMETERS, Part.ATTRIBUTES)
            return self._edit.may_change(*unseen) or self._touches(new)

        return self._doubts.weigh(old, new, may_hide)

    def _touches(self, places: Iterable[Problem | Place]) -> bool:
        return any(self._edit.touches(place.file, place.line) for place in places)

    # SoCs

    def changes_of_socs(self) -> Iterator[Entry]:
        old, new = self.old, self.new
        if moves := find_moves(old.operators, new.operators):
            message = f"is moved from {', '.join(sorted(moves))}"
            moved = new.change(change.OPERATOR_MOVED, new.socs, False, message, new.place)
            yield Entry(moved, is_on_every_soc=True)
        yield from self.lost_socs()
        added = sorted(new.socs - set(self.kept.values()))
        # Code that could not be followed on the old side may have registered them already.
        if added and (new.problems or not old.problems):
            message = f"also supports {', '.join(map(new.with_condition, added))}"
            yield Entry(new.change(change.SOC_ADDED, added, False, message, new.place_of(added[0])))
        for before, after in self._renamed.items():
            message = f"registers {after} in place of its old name {before}"
            place = new.place_of(after)
            yield Entry(new.change(change.SOC_RENAMED, [after], False, message, place))
        self._doubts.add(self._new_conditions())

    def lost_socs(self) -> Iterator[Entry]:
        if lost := sorted(self.old.socs - self.kept.keys()):
            message = f"no longer supports {', '.join(lost)}"
            place = self.new.place_of(lost[0])
            removed = self.new.change(change.SOC_REMOVED, lost, True, message, place)
            yield Entry(removed, frozenset((soc, WHOLE) for soc in lost))

    def _new_conditions(self) -> Iterator[Problem]:
        """A SoC that has moved under an open `#if` is lost in some builds.

        opscan cannot tell in which.
        """
        for old_soc, new_soc in self.kept.items():
            before, after = self.old.conditions(old_soc), self.new.conditions(new_soc)
            if None not in after and not before <= after:
                condition = " || ".join(sorted(filter(None, after)))
                message = (
                    f"cannot tell whether {new_soc} stays supported, "
                    f"as that depends on {condition}; give -D or -U"
                )
                yield Problem(*self.new.place_of(new_soc), message)

    # Signatures

    def changes_of_signatures(self, old: Signatures, new: Signatures) -> list[Entry]:
        self.can_be_compared(old.file_problems, new.file_problems)
        return self.merged(
            (Place(definition.file, definition.line), difference, socs)
            for definition, difference, socs in self._differences(old.definitions, new.definitions)
        )

    def merged(self, found: Iterable[tuple[Place, Difference, Iterable[str]]]) -> list[Entry]:
        """SoCs with the same difference share one entry. The place is that of the definition."""
        shared: dict[tuple[str, bool, str], Entry] = {}
        for definition, (kind, losses, place, message), socs in found:
            key = (kind, bool(losses), message)
            if key not in shared:
                first = self.new.change(kind, (), bool(losses), message, place or definition)
                path = self.new.operator_of(definition.file).path
                shared[key] = Entry(replace(first, operator=path))
            entry = shared[key]
            all_socs = tuple(sorted({*entry.change.socs, *socs}))
            shared[key] = Entry(
                replace(entry.change, socs=all_socs),
                entry.losses | {(soc, loss) for soc in socs or [""] for loss in losses},
                kind == change.ATTRIBUTES_CHANGED and set(self.kept.values()) <= set(all_socs),
            )
        return list(shared.values())

    def _differences(
        self, old: Sequence[DefinitionSignatures], new: Sequence[DefinitionSignatures]
    ) -> Iterator[tuple[DefinitionSignatures, Difference, Iterable[str]]]:
        """Each difference, with the new definition that has it and the SoCs that it concerns."""
        has_partners = False
        # A caller on a SoC meets the attributes of the definition that registers this SoC.
        for old_soc, new_soc in sorted(self.kept.items()):
            old_on_soc = [definition for definition in old if old_soc in definition.socs]
            new_on_soc = [definition for definition in new if new_soc in definition.socs]
            for before, after in partners(old_on_soc, new_on_soc):
                has_partners = True
                gained = after.socs.keys() - self.kept.values()
                for difference in self._of_attributes(before, after):
                    yield after, difference, {new_soc, *gained}
                for difference in self._of_signatures(before.socs[old_soc], after.socs[new_soc]):
                    yield after, self._for_callers(difference), [new_soc]
        if not has_partners:
            for before, after in partners(old, new):
                for difference in self._of_attributes(before, after):
                    yield after, difference, after.socs

    def _for_callers(self, difference: Difference) -> Difference:
        """The marks of an input reach a caller only through a generated function."""
        if difference.kind != change.API_CHANGED:
            return difference
        if not any(
            is_generated(support.side.repository, operator)
            for support in (self.old, self.new)
            for operator in support.operators
        ):
            message = f"{difference.message}; its aclnn function is written by hand"
            return difference._replace(losses=frozenset(), message=message)
        message = f"{difference.message}, which changes its generated aclnn function"
        return difference._replace(message=message)

    def _of_attributes(
        self, old: DefinitionSignatures, new: DefinitionSignatures
    ) -> list[Difference]:
        self._weigh(old.attributes, new.attributes, Part.ATTRIBUTES)
        old_defaults = {each.name: each.default for each in _attributes_of(old)}
        for attribute in _attributes_of(new):
            if attribute.name in old_defaults:
                before = problems_in([old_defaults[attribute.name]])
                after = problems_in([attribute.default])
                may_hide = partial(self._is_edited, [attribute.place, *after])
                self._doubts.weigh(before, after, may_hide)
        return differences_in_any_build(old.attributes, new.attributes, compare_attributes)

    def _is_edited(self, places: Iterable[Problem | Place]) -> bool:
        return self._edit.may_change() or self._touches(places)

    def _of_signatures(
        self, old: Signature | Undecided, new: Signature | Undecided
    ) -> list[Difference]:
        self._weigh(old, new, Part.PARAMETERS)
        # No flag is breaking, so one that was undecided before is no reason to fail.
        self._doubts.weigh(_undecided_flags(old), _undecided_flags(new), lambda: False)
        return differences_in_any_build(old, new, compare_signatures)

    def _weigh(self, old: object, new: object, part: Part) -> None:
        """A value whose alternatives are all known hides nothing."""
        before, after = (
            value.problems if isinstance(value, Undecided) and not value.alternatives else ()
            for value in (old, new)
        )
        self._doubts.weigh(
            before, after, lambda: self._edit.may_change(part) or self._touches(after)
        )


def _attributes_of(definition: DefinitionSignatures) -> list[Attribute]:
    """Those of every kind of build."""
    return [each for _, listed in alternatives_of(definition.attributes) for each in listed]


def _undecided_flags(signature: Signature | Undecided) -> Sequence[Problem]:
    return problems_in(signature.flags.values()) if isinstance(signature, Signature) else ()


def _renamed_socs(old: set[str], new: set[str], table: SocTable) -> dict[str, str]:
    """A SoC counts as renamed only if the new side's table knows the new name."""
    return {
        before: after
        for before in sorted(old - new)
        for after in other_names(before)
        if after in new - old and after in table
    }
