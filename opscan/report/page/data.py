"""What the page shows, in the form that page.js reads."""

import json
import shlex
from collections.abc import Sequence

from opscan.definitions.dtypes import BITS
from opscan.lookup.catalogue import Described
from opscan.lookup.roots import Asked, Root
from opscan.lookup.states import Cell
from opscan.signature import Signature, Signatures
from opscan.socs import readme_products


def page_data(
    asked: Sequence[Asked],
    operators: Sequence[Described],
    socs: Sequence[str],
    revision: str | None,
) -> dict[str, object]:
    names = _names_of([each.root for each in asked])
    problems = {(each.root, problem) for each in asked for problem in each.hidden}
    problems |= {
        (each.row.root, problem) for each in operators for problem in each.signatures.problems
    }
    products = {soc: product for product, soc in readme_products().items()}
    types = _TypeTables()
    return {
        "roots": [{"name": name, "revision": revision} for name in names.values()],
        # The chips that people know by a product's name come first.
        "socs": [
            {"name": soc, "product": products.get(soc)}
            for soc in dict.fromkeys([*products, *socs])
            if soc in socs
        ],
        "operators": [_operator(each, names[each.row.root], types) for each in operators],
        "accepted": types.tables,
        "dtypes": [dtype for dtype in sorted(BITS) if dtype in types.dtypes],
        "problems": sorted(f"{names[root]}/{problem}" for root, problem in problems),
    }


def _names_of(roots: Sequence[Root]) -> dict[Root, str]:
    """A published page should not show where the checkouts lie, so equal names get a number."""
    names: dict[Root, str] = {}
    for position, root in enumerate(roots, 1):
        is_taken = root.name in names.values()
        names[root] = f"{root.name} ({position})" if is_taken else root.name
    return names


class _TypeTables:
    """Many chips and operators accept the same, so each table is in the page once."""

    def __init__(self) -> None:
        self.tables: list[object] = []
        self.dtypes: set[str] = set()
        self._positions: dict[str, int] = {}

    def position_of(self, signatures: Signatures, soc: str) -> int | None:
        on_soc = {each.type: each.socs[soc] for each in signatures.definitions if soc in each.socs}
        known = {name: each for name, each in on_soc.items() if isinstance(each, Signature)}
        if not known:
            return None
        table = {
            "is_complete": len(known) == len(on_soc) and not signatures.file_problems,
            "definitions": [
                {"type": name, "parameters": self._parameters(signature)}
                for name, signature in known.items()
            ],
        }
        position = self._positions.setdefault(json.dumps(table), len(self.tables))
        if position == len(self.tables):
            self.tables.append(table)
        return position

    def _parameters(self, signature: Signature) -> list[object]:
        parameters: list[object] = []
        for role, group in (("input", signature.inputs), ("output", signature.outputs)):
            for parameter in group:
                dtypes = list(dict.fromkeys(parameter.dtypes[: signature.row_count]))
                self.dtypes.update(dtypes)
                parameters.append([parameter.name, role, parameter.presence, dtypes])
        return parameters


def _operator(described: Described, root: str, types: _TypeTables) -> dict[str, object]:
    operator = described.row.operator
    return {
        "name": operator.name,
        "root": root,
        "path": operator.path,
        "types": sorted(operator.types),
        "aclnn": described.functions,
        "command": shlex.join(["opscan", "show", operator.path]),
        "cells": {
            soc: _cell(cell, types.position_of(described.signatures, soc))
            for soc, cell in described.row.cells.items()
        },
    }


def _cell(cell: Cell, accepted: int | None) -> dict[str, object]:
    entry: dict[str, object] = {"state": cell.state.value}
    if cell.reason:
        place = f"{cell.file}:{cell.line}" if cell.line else cell.file
        entry["reason"] = f"{cell.reason} ({place})"
    if accepted is not None:
        entry["accepted"] = accepted
    return entry
