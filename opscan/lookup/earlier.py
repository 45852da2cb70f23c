"""An earlier commit of a repository, to compare a change with."""

from opscan.builds.soc_table import arch_variables_file
from opscan.config import CONFIG_FILE
from opscan.errors import OpscanError
from opscan.model import Repository
from opscan.tree import Tree
from opscan.tree.overlay import OverlayTree


def on_earlier_tree(newer: Repository, tree: Tree) -> tuple[Repository, OpscanError | None]:
    """A change may repair the settings, so the new files stand in for those that cannot be used.

    Also gives the error that made this necessary.
    """
    stand_ins: dict[str, bytes | None] = {}
    error = None
    for file in (CONFIG_FILE, arch_variables_file(newer.tree)):
        try:
            older = newer.on(OverlayTree(tree, stand_ins) if stand_ins else tree)
            return with_usable_config(older), error
        except OpscanError as found:
            error = error or found
            stand_ins[file] = newer.tree.read(file) if newer.tree.is_file(file) else None
    return with_usable_config(newer.on(OverlayTree(tree, stand_ins))), error


def with_usable_config(repository: Repository) -> Repository:
    """The tables of [[build]] are checked only when the builds are first needed."""
    if repository.config.builds:
        repository.builds.of(".")
    return repository
