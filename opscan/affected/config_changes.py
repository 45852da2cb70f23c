"""Finds the operators whose SoCs a change to opscan.toml changes."""

from collections.abc import Iterator

from opscan.config import CONFIG_FILE
from opscan.definitions.operator import Operator
from opscan.errors import OpscanError
from opscan.model import Repository
from opscan.tree.changes import Changes
from opscan.tree.overlay import OverlayTree


def operators_with_changed_socs(
    repository: Repository, changes: Changes
) -> Iterator[tuple[Operator, str]]:
    """Each operator, with the reason. An old version that is not known counts as empty."""
    for content in changes.earlier(CONFIG_FILE):
        old_socs = _socs_with_config(repository, content or b"")
        for operator in repository.inventory.operators():
            if old_socs is None:
                yield operator, "its SoCs may have changed: the old version cannot be read"
            elif operator.socs != old_socs.get((operator.path, operator.name)):
                yield operator, "it changes the operator's SoCs"


def _socs_with_config(
    repository: Repository, content: bytes
) -> dict[tuple[str, str], frozenset[str]] | None:
    if content and not repository.tree.is_file(CONFIG_FILE):
        return None  # an overlay cannot bring a deleted file back
    try:
        earlier = repository.on(OverlayTree(repository.tree, {CONFIG_FILE: content}))
        return {
            (operator.path, operator.name): operator.socs
            for operator in earlier.inventory.operators()
        }
    except OpscanError:
        return None
