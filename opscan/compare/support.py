"""All that one side has of one type, or of one operator without a definition."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from opscan.compare.change import Change
from opscan.compare.revisions import Side
from opscan.definitions.operator import Operator, problems_of
from opscan.facts import Problem, Registration
from opscan.signature import Place
from opscan.tree.paths import parent


class Key(NamedTuple):
    """Supports with equal keys are compared."""

    name: str  # the type, or else the operator's name
    has_type: bool
    is_experimental: bool
    is_vendored_copy: bool = False


class Support(NamedTuple):
    """That is one operator, unless the repository keeps copies."""

    side: Side
    type: str | None
    operators: list[Operator]

    @property
    def registrations(self) -> list[Registration]:
        return [
            registration for operator in self.operators for registration in operator.registrations
        ]

    @property
    def socs(self) -> set[str]:
        return {soc for operator in self.operators for soc in operator.socs}

    @property
    def problems(self) -> list[Problem]:
        return problems_of(self.operators)

    def conditions(self, soc: str) -> set[str | None]:
        """The open conditions under which it has the SoC. None stands for always."""
        return {found.condition for found in self.registrations if found.soc == soc} or {None}

    def with_condition(self, soc: str) -> str:
        """The SoC's name, which says so if only some builds register it."""
        conditions = self.conditions(soc)
        if None in conditions:
            return soc
        return f"{soc} (only if {' || '.join(sorted(filter(None, conditions)))})"

    @property
    def place(self) -> Place:
        operator = self.operators[0]
        for definition in operator.definitions:
            if definition.has_op_add:
                return Place(definition.file, definition.line)
        return Place(operator.path, 1)

    def place_of(self, soc: str) -> Place:
        """If no call registers the SoC, the nearest line to show is that of another call."""
        calls = sorted(self.registrations, key=lambda call: call.soc != soc)
        return Place(calls[0].file, calls[0].line) if calls else self.place

    def change(
        self, kind: str, socs: Iterable[str], breaking: bool, message: str, place: Place
    ) -> Change:
        """A change of the copy that holds the place, or else of the first."""
        path = self.operator_of(place.file).path
        return Change(path, self.type, kind, tuple(sorted(socs)), breaking, *place, message)

    def operator_of(self, file: str) -> Operator:
        holders = (operator for operator in self.operators if operator.is_defined_in(file))
        return next(holders, self.operators[0])


def keys_of(operator: Operator) -> Iterator[Key]:
    for name in operator.types or [operator.name]:
        yield Key(name, bool(operator.types), operator.is_experimental)


def group(
    wanted: Collection[Key], *sides: tuple[Side, Sequence[Operator]]
) -> list[dict[Key, Support]]:
    """What each side has of the wanted keys, given all its operators.

    A vendored copy beside the repository's own operator is kept apart from it. Otherwise the copy
    would hide what the operator has lost.
    """
    found_by_side = []
    in_both_places = set()
    for side, operators in sides:
        # In a flat project, a directory may only hold the kernel of a definition beside it.
        flat = {(parent(each.directory), each.name) for each in operators if each.is_flat}
        found = [
            (key, side.repository.layout.is_vendored(operator.directory), operator)
            for operator in operators
            if operator.has_definition or (parent(operator.directory), operator.name) not in flat
            for key in keys_of(operator)
            if key in wanted
        ]
        own = {key for key, is_vendored, _ in found if not is_vendored}
        in_both_places |= {key for key, is_vendored, _ in found if is_vendored and key in own}
        found_by_side.append((side, found))
    results = []
    for side, found in found_by_side:
        supports: dict[Key, Support] = {}
        for key, is_vendored, operator in found:
            key = key._replace(is_vendored_copy=is_vendored and key in in_both_places)
            empty = Support(side, key.name if key.has_type else None, [])
            supports.setdefault(key, empty).operators.append(operator)
        results.append(supports)
    return results
