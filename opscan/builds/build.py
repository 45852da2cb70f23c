"""One build: what its files tell, and what opscan.toml says in their place."""

import os
from collections.abc import Callable, Collection
from functools import cached_property
from typing import TypeVar

from opscan.builds.conventions import Conventions, tells
from opscan.builds.files import BuildFiles, Fact
from opscan.builds.groups import Groups
from opscan.builds.key_macros import KeyMacro
from opscan.builds.runs import Runs
from opscan.builds.soc_lists import SOCS_IN_TILING_TABLE, accepted_socs, named_socs
from opscan.builds.soc_table import parse_configured_soc, table_in_cmake
from opscan.builds.tiling_sources import Tiling, read_tiling, tiling_in
from opscan.config import CONFIG_FILE
from opscan.config.builds import BuildConfig
from opscan.layout.directories import KERNEL_OPTIONS, Layout, OperatorDir
from opscan.socs import SocTable
from opscan.tree import Tree, patterns
from opscan.tree.paths import is_within, join, parent
from opscan.tree.roles import SHARED_DIR

T = TypeVar("T")

_MACROS_WITH_KEYS = ("add_all_modules_sources", "add_modules_sources")

_TABLE_DIRECTORIES = "ARCH_DIRECTORY_LIST"
_TABLE_PICK = "ARCH_DIRECTORY"


class Build:
    def __init__(
        self,
        layout: Layout,
        table: SocTable,
        overrides: BuildConfig,
        owns: Callable[["Build", OperatorDir], bool],
    ) -> None:
        self.directory = overrides.directory
        self.runs = Runs(layout, table, overrides)
        self.files = BuildFiles(layout, self.runs, self.directory)
        self.groups = Groups(self.files, self.runs)
        self.kernel_options = join(self.directory, KERNEL_OPTIONS)
        self.overrides = overrides
        self._layout = layout
        self._table = table
        self._owns = owns
        self._conventions = Conventions(self.files, self.runs)

    @cached_property
    def socs(self) -> Fact[tuple[str, ...] | None]:
        """The only SoCs that the build accepts. None if it has no such list."""
        return accepted_socs(self.files, self.runs, self._table)

    @cached_property
    def named_socs(self) -> frozenset[str]:
        """The SoCs that its scripts or the comparisons in its CMake name, in any spelling."""
        return named_socs(self.files, self.runs)

    def tiling_of(
        self, directory: str, soc: str, edited: Tree | None = None, *, is_exact: bool = False
    ) -> Tiling:
        """An operator's tiling for a SoC. See `Runs.quickly` for what `is_exact` adds."""
        layout = self._layout
        if self.overrides.tiling == "none":
            return tiling_in(layout, directory, [])
        if self.overrides.tiling_table is not None and self.tiling_rows is not None:
            return tiling_in(layout, directory, self.tiling_rows.get(soc, []))
        run = self.runs.exactly if is_exact else self.runs.quickly
        return read_tiling(layout, directory, run(directory, soc, edited))

    def has_file(self, path: str) -> bool:
        """Whether a change to the path can change how every operator of this build is built."""
        if self.overrides.files is not None:
            return patterns.matches(path, self.overrides.files)
        if self.files.holds(path):
            return True
        if not self.files.may_hold(path) or self.is_recognised:
            return False
        holders = [each for each in self._layout.enclosing(path) if each.path != self.directory]
        return not any(self._owns(self, holder) for holder in holders)

    @property
    def is_recognised(self) -> bool:
        """Whether the build follows any convention that opscan knows."""
        return self.tiling.value is not None

    @cached_property
    def tiling(self) -> Fact[str | None]:
        """How tiling is picked: by each operator's "keys", by one "table", or "none" at all."""
        if self.own_tiling.value is not None:
            return self.own_tiling
        return self._tiling_by_operators()

    @cached_property
    def own_tiling(self) -> Fact[str | None]:
        """Like `tiling`, but from the build's own files alone."""
        return _overridden(self.overrides.tiling, self._read_tiling)

    @cached_property
    def tiling_rows(self) -> dict[str, list[str]] | None:
        """The directories that the build's one table gives each SoC. None if it has no table."""
        if self.overrides.tiling_table is not None:
            return {
                parse_configured_soc(self._table, soc, "tiling-table"): list(row)
                for soc, row in self.overrides.tiling_table.items()
            }
        if self.own_tiling.value != "table":
            return None
        socs = self.runs.top_for(self._sample[0]).variable(SOCS_IN_TILING_TABLE)
        return {soc.text: self._row_of(soc.text) for soc in socs if soc.text.isidentifier()}

    @property
    def macros(self) -> list[KeyMacro]:
        """The macros that add an operator's sources and take keys."""
        return [macro for macro in self._module_macros if macro.takes_keys]

    @cached_property
    def names(self) -> Fact[str | None]:
        """What --ops= takes: an operator's "directory", or its "type" in snake case."""
        return _overridden(self.overrides.names, self._conventions.names)

    @cached_property
    def finds_definition_by_directory(self) -> Fact[bool | None]:
        given = self.overrides.definition_by_directory
        read = self._conventions.finds_definition_by_directory
        return _overridden(given, lambda: read(self._sample[0]))

    @cached_property
    def builds_for_soc(self) -> Fact[str | None]:
        """One of "registered", "registered-or-configured", "listed" and "all"."""

        def read() -> Fact[str | None]:
            return self._conventions.builds_for_soc(self._directory_names())

        return _overridden(self.overrides.builds_for_soc, read)

    @cached_property
    def reads_binary_configs(self) -> Fact[bool | None]:
        return _overridden(self.overrides.binary_configs, self._read_binary_configs)

    @property
    def may_read_binary_configs(self) -> bool:
        """Of a build with keys that is never ruled out, so its runs need not be searched."""
        if self.overrides.binary_configs is None and self.own_tiling.value == "keys":
            return True
        return self.reads_binary_configs.value is not False

    @cached_property
    def module_ext(self) -> Fact[str | None]:
        """Whether MODULE_EXT "replaces" the definitions, or only "adds" to them."""
        given = self.overrides.module_ext
        return _overridden(given, lambda: self._conventions.module_ext(self._sample[0]))

    @cached_property
    def has_category_modules(self) -> Fact[bool]:
        given = self.overrides.category_modules
        return _overridden(given, self._conventions.has_category_modules)

    def category_module(self, directory: str) -> str | None:
        """The name, such as matmul.common, of the shared code of an operator's category."""
        category = parent(directory)
        shared = join(category, SHARED_DIR)
        if category == self.directory or not self._layout.tree.is_directory(shared):
            return None
        if not self.has_category_modules.value:
            return None
        return os.path.basename(category) + ".common"

    def _read_binary_configs(self) -> Fact[bool | None]:
        if fact := self._conventions.reads_binary_configs():
            return fact
        # A build with keys leaves part of the work to scripts that are not searched.
        if self.tiling.value in ("table", "none") and self._conventions.is_all_followed:
            return Fact(False, self.files.top)
        return Fact(None)

    @cached_property
    def _sample(self) -> tuple[str, str]:
        """A SoC and its arch that the build's CMake knows, for runs in which any SoC will do."""
        table = table_in_cmake(self._layout.tree, self.directory) or self._table
        if not table.archs:
            table = SocTable.shipped()
        arch = max(table.archs, key=lambda arch: len(table.socs_of(arch)))
        return table.socs_of(arch)[0], arch

    @cached_property
    def _module_macros(self) -> list[KeyMacro]:
        """Those that the tree defines, or that opscan.toml describes."""
        tried = [
            KeyMacro(name, self.runs, self.directory, *self._sample) for name in _MACROS_WITH_KEYS
        ]
        return [macro for macro in tried if macro.is_in_tree or self.overrides.tiling_keys]

    def _row_of(self, soc: str) -> list[str]:
        picked = self.runs.top_for(soc).variable(_TABLE_PICK)
        return list(dict.fromkeys(word.text for word in picked if word.text))

    def _read_tiling(self) -> Fact[str | None]:
        for word in self.runs.top_for(self._sample[0]).variable(_TABLE_DIRECTORIES):
            return Fact("table", word.file, word.line)
        for macro in self.macros:
            return Fact("keys", macro.file, macro.line)
        for macro in self._module_macros:
            if macro.takes_keys is False:
                return Fact("none", macro.file, macro.line)
        if call := self._conventions.uses_sdk_tools():
            return tells(call, "none")
        return Fact(None)

    def _tiling_by_operators(self) -> Fact[str | None]:
        """The macros may come from outside the tree. Then the operators' calls show it."""
        for directory in self._layout.walk():
            if is_within(directory.path, self.directory) and self._owns(self, directory):
                written = self.runs.written(directory.path, self._sample[0])
                for call in written.calls(*_MACROS_WITH_KEYS):
                    return tells(call, "keys")
        return Fact(None)

    def _directory_names(self) -> Collection[str]:
        """The names of the build's operator directories, and of the directories above them."""
        paths = [directory.path for directory in self._layout.walk()]
        return {
            name for path in paths if is_within(path, self.directory) for name in path.split("/")
        }


def _overridden(given: T | None, read: Callable[[], Fact[T]]) -> Fact[T]:
    if given is None:
        return read()
    return Fact(given, CONFIG_FILE)
