"""Keeps an operator from gaining a SoC that another definition of its type serves already.

A build may choose either definition, so callers could lose what the other one accepts.
"""

from collections.abc import Collection

from opscan.definitions.operator import Operator
from opscan.editing.edits import Unsafe
from opscan.facts import Definition
from opscan.model import Repository


class Rivals:
    def __init__(self, repository: Repository) -> None:
        self._builds = repository.builds
        self._by_type: dict[str, list[tuple[Operator, Definition]]] = {}
        for operator in repository.inventory.operators():
            for definition in operator.definitions:
                self._by_type.setdefault(definition.type, []).append((operator, definition))

    def check_gain(self, operator: Operator, type_name: str, socs: Collection[str]) -> None:
        """Raise Unsafe if another operator of the same package registers one of the SoCs."""
        for other, definition in self._by_type.get(type_name, ()):
            if other == operator or not self._share_a_package(operator, other):
                continue
            for registration in definition.registrations:
                if registration.soc in socs:
                    message = f"{other.path} already defines {type_name} for {registration.soc}"
                    raise Unsafe(registration.file, registration.line, message)

    def _share_a_package(self, one: Operator, other: Operator) -> bool:
        same_tree = one.is_experimental == other.is_experimental
        return same_tree and self._builds.of(one.directory) is self._builds.of(other.directory)
