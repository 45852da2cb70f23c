"""All that a user may want to look up about each operator."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from opscan.definitions.signatures import signatures_of_all
from opscan.facts import Problem
from opscan.lookup.aclnn import functions_of
from opscan.lookup.states import Row
from opscan.signature import Signatures


class Described(NamedTuple):
    row: Row
    functions: list[str]  # its aclnn names
    signatures: Signatures

    @property
    def problems(self) -> list[Problem]:
        """Why its types may be others. Its own problems are about its SoCs."""
        return sorted(set(self.signatures.problems).difference(self.row.operator.problems))


def describe(rows: Sequence[Row]) -> list[Described]:
    described = []
    for root, group in groupby(rows, key=lambda row: row.root):
        of_root = list(group)
        signatures = signatures_of_all(root.repository.inventory, [row.operator for row in of_root])
        described += [
            Described(row, functions_of(root.repository, row.operator), each)
            for row, each in zip(of_root, signatures, strict=True)
        ]
    return described
