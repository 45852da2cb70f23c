"""Refuses a tree in which there is nothing to ask about, and says what the user can do."""

import os

from opscan.config import CONFIG_FILE
from opscan.definitions.inventory import Inventory
from opscan.errors import OpscanError
from opscan.layout.directories import HOST_DIR
from opscan.tree.roles import EXPERIMENTAL


def require_operators(
    inventory: Inventory, experimental: bool | None = None, with_vendored: bool = False
) -> None:
    """Raises OpscanError if neither tree has an operator. The other is only walked if need be."""
    if inventory.directories(experimental, with_vendored) or inventory.directories():
        return
    hint = _hidden_definition(inventory) or f"no directory has an {HOST_DIR}/. Is --root right?"
    raise OpscanError(f"no operators under {inventory.tree.root}: {hint}")


def require_definitions(inventory: Inventory, experimental: bool | None = None) -> None:
    """Raises OpscanError if the tree has no definition at all."""
    require_operators(inventory, experimental)
    operators = inventory.operators(experimental)
    if not any(operator.has_definition or operator.socs for operator in operators):
        raise _no_definitions(inventory, experimental)


def _no_definitions(inventory: Inventory, experimental: bool | None) -> OpscanError:
    others = []
    if experimental is not None:
        others = [
            operator
            for operator in inventory.operators(not experimental)
            if operator.has_definition
        ]
    if others and experimental:
        return OpscanError(
            f"no definitions in any {EXPERIMENTAL}/ under {inventory.tree.root}; "
            "leave out --experimental"
        )
    if others:
        return OpscanError(
            f"all definitions under {inventory.tree.root} are in {EXPERIMENTAL}/; "
            "add --experimental"
        )
    hint = _hidden_definition(inventory) or (
        f"no {HOST_DIR}/ holds an OP_ADD, "
        "so the sources do not say which SoCs the operators support; "
        f"[declared-socs] in {CONFIG_FILE} can give the answer"
    )
    return OpscanError(f"no definitions under {inventory.tree.root}: {hint}")


def _hidden_definition(inventory: Inventory) -> str | None:
    """Where a definition is or may be, and how to have it counted."""
    from opscan.definitions.uncounted import uncounted_definitions  # Few trees get this far.

    if gaps := inventory.gaps.in_tree(None):
        return f"{gaps[0].file}: {gaps[0].message}"
    with_remedy = [uncounted for uncounted in uncounted_definitions(inventory) if uncounted.remedy]
    if not with_remedy:
        return None
    first = min(with_remedy, key=lambda uncounted: not uncounted.is_suspect)
    hint = first.explanation
    project = inventory.directory_of(first.file, in_skipped=True)
    if project is not None and inventory.directory_of(first.file) is None:
        hint += f", or run with --root {os.path.relpath(inventory.tree.absolute(project.path))}"
    return hint
