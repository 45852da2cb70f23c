"""Wires the rooms together for one tree. The questions are asked of the rooms."""

import os
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from opscan.builds.soc_table import load_table, parse_configured_soc
from opscan.config import CONFIG_FILE, load_config
from opscan.cpp.scanner import Scanner, command_line_macros
from opscan.definitions.build_names import build_name
from opscan.definitions.inventory import Inventory
from opscan.definitions.operator import Operator
from opscan.errors import OpscanError
from opscan.layout.directories import (
    Layout,
)
from opscan.parallel import Runner
from opscan.tree import Tree
from opscan.tree.disk import DiskTree
from opscan.tree.local import check_named, nearest_directory_with

if TYPE_CHECKING:
    from opscan.builds.catalog import Builds


def open_tree(root: str | os.PathLike[str] | None, rev: str | None = None) -> Tree:
    """The files below the root, on disk or at a revision.

    The default root is the nearest directory upwards that has opscan.toml or .git,
    else the current one.
    """
    if root is None:
        root = nearest_directory_with([CONFIG_FILE, ".git"], os.getcwd()) or os.getcwd()
    check_named(os.fspath(root), "the root")
    if rev is not None:
        from opscan.tree.commit import CommitTree

        return CommitTree(root, rev)
    tree = DiskTree(root)
    if not tree.is_directory("."):
        raise OpscanError(f"the root {root} is not a directory")
    return tree


class Repository:
    def __init__(
        self,
        tree: Tree,
        defines: Iterable[str] = (),
        undefines: Iterable[str] = (),
        runner: Runner | None = None,
        *,
        has_configured_macros: bool = True,
    ) -> None:
        self.tree = tree
        self.root = tree.root
        self._defines = tuple(defines)
        self._undefines = tuple(undefines)
        self.config = load_config(tree)
        tree.allow(self.config.trusted_paths)
        self.table = load_table(tree, self.config)
        self.layout = Layout(tree, self.config)
        self.runner = runner or Runner()
        self.macros = command_line_macros(self._defines, self._undefines)
        if has_configured_macros:
            self.macros = (
                command_line_macros(self.config.defines, self.config.undefines) | self.macros
            )
        self.scanner = self.scanner_on(tree)
        declared_socs = {
            pattern: [self.parse_configured_soc(soc, "declared-socs") for soc in socs]
            for pattern, socs in self.config.declared_socs.items()
        }
        self.inventory = Inventory(
            self.layout, self.scanner, self.runner, declared_socs, self._kernel_socs
        )

    def on(self, tree: Tree, runner: Runner | None = None) -> "Repository":
        """The same questions about other files: another revision, or this tree with edits."""
        return Repository(tree, self._defines, self._undefines, runner or self.runner)

    def without_macros(self) -> "Repository":
        """The same files with every condition left open, whatever -D, -U and opscan.toml say."""
        if not self.macros:
            return self
        return Repository(self.tree, runner=self.runner, has_configured_macros=False)

    def scanner_on(self, tree: Tree, undefined: Iterable[str] = ()) -> Scanner:
        """A scanner like this repository's, for edited sources or other macros."""
        macros = self.macros | dict.fromkeys(undefined)
        return Scanner(
            tree, self.table, self.config.include_dirs, macros, self.layout, self._build_values
        )

    # Most of `supports` needs no build, and should not wait for the imports below.

    def _kernel_socs(self, directory: str) -> frozenset[str]:
        from opscan.builds.built import kernel_socs

        return kernel_socs(self.builds, self.layout, directory)

    def _build_values(self, file: str, macro: str) -> list[str | None]:
        from opscan.builds.compile_definitions import values_of

        holders = self.layout.enclosing(file)
        if not holders:
            return [None]
        return values_of(macro, self.builds.of(holders[0].path).runs, holders[0].path)

    @cached_property
    def builds(self) -> "Builds":
        from opscan.builds.catalog import Builds

        return Builds(self.layout, self.table, self.inventory.counts)

    def name_of(self, operator: Operator) -> str:
        """The name that the operator's build takes for it."""
        return build_name(self.inventory, self.builds, operator)

    def parse_configured_soc(self, typed: str, key: str) -> str:
        return parse_configured_soc(self.table, typed, key)
