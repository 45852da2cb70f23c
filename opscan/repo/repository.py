"""The one model that every command asks. It reads each file once, and only when a question needs it."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from opscan.config import CONFIG_FILE, load_config
from opscan.cpp.scanner import Scanner, command_line_macros
from opscan.errors import OpscanError, unknown_name
from opscan.facts import FileScan
from opscan.parallel import Runner
from opscan.repo.layout import HOST_DIR, NOT_HOST_CODE, Layout, OperatorDir
from opscan.repo.operator import DEFINITION_SUFFIX, Operator, assemble
from opscan.repo.soc_table import load_table
from opscan.tree import Tree
from opscan.tree.disk import DiskTree
from opscan.tree.local import nearest_directory_with
from opscan.tree.paths import join
from opscan.tree.suffixes import SOURCE_SUFFIXES

if TYPE_CHECKING:
    from opscan.repo.operator_cmake import OperatorCMake


def open_tree(root: str | os.PathLike[str] | None, rev: str | None = None) -> Tree:
    """The files below the root, on disk or at a revision.

    The default root is the nearest directory upwards that has opscan.toml or .git, else the current one.
    """
    if root is None:
        root = nearest_directory_with([CONFIG_FILE, ".git"], os.getcwd()) or os.getcwd()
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
    ) -> None:
        self.tree = tree
        self.root = tree.root
        self._defines, self._undefines = tuple(defines), tuple(undefines)
        self.config = load_config(tree)
        self.table = load_table(tree, self.config)
        self.layout = Layout(tree, self.config.skip_dirs)
        self.runner = runner or Runner()
        self.macros = command_line_macros(self.config.defines, self.config.undefines)
        self.macros |= command_line_macros(self._defines, self._undefines)
        self.scanner = Scanner(tree, self.table, self.config.include_dirs, self.macros)
        self._directories: dict[bool | None, list[OperatorDir]] = {}
        self._operators: dict[str, list[Operator]] = {}
        self._cmake: dict[str, OperatorCMake] = {}

    def on(self, tree: Tree) -> "Repository":
        """The same questions about other files: another revision, or this tree with edits."""
        return Repository(tree, self._defines, self._undefines, self.runner)

    def scanner_on(self, tree: Tree) -> Scanner:
        """A scanner for edited sources, with this repository's config and SoC table."""
        return Scanner(tree, self.table, self.config.include_dirs, self.macros)

    def directories(self, experimental: bool | None = None) -> list[OperatorDir]:
        """The operator directories of one tree, or with None of both. A root with none in either is an error."""
        if experimental not in self._directories:
            found = [
                each for each in self.layout.walk(experimental) if not each.is_tentative or self.operators_in(each)
            ]
            if not found and (experimental is None or not self.directories()):
                raise OpscanError(f"no operators under {self.root}: no directory has an {HOST_DIR}/. Is --root right?")
            self._directories[experimental] = found
        return self._directories[experimental]

    def operators(self, experimental: bool | None = None) -> list[Operator]:
        return self.operators_of(self.directories(experimental))

    def operators_of(self, directories: Sequence[OperatorDir]) -> list[Operator]:
        unread = [each for each in directories if each.path not in self._operators]
        for directory, found in zip(unread, self.runner.map(self.operators_in, unread, "Scanning"), strict=True):
            self._operators[directory.path] = found
        return [operator for each in directories for operator in self._operators[each.path]]

    def operators_in(self, directory: OperatorDir) -> list[Operator]:
        if directory.path not in self._operators:
            known = len(self.layout.problems)
            scans = list(self._scan_host(directory))
            scans += [FileScan(each.file, problems=(each,)) for each in list(self.layout.problems)[known:]]
            self._operators[directory.path] = assemble(directory, scans)
        return self._operators[directory.path]

    def _scan_host(self, directory: OperatorDir) -> Iterator[FileScan]:
        host = join(directory.path, HOST_DIR)
        files = [each for each in self.layout.files(host, NOT_HOST_CODE) if each.endswith(SOURCE_SUFFIXES)]
        is_named = f"{host}/{directory.name}{DEFINITION_SUFFIX}" in files
        for file in files:
            if self.config.skip_dirs and self.layout.is_configured_out(file.rpartition("/")[0]):
                continue
            if file.endswith(DEFINITION_SUFFIX):
                yield self.scanner.scan(file)
            elif not (is_named and _is_own_tiling_or_shape(file[len(host) :], directory.name)):
                yield self.scanner.scan_if_it_may_define(file)

    def directory_of(self, path: str, in_skipped: bool = False) -> OperatorDir | None:
        """The operator directory that a file or directory belongs to, whether or not the path still exists."""
        enclosing = self.layout.enclosing(path, in_skipped)
        return next((each for each in enclosing if not each.is_tentative or self.operators_in(each)), None)

    def directories_under(self, path: str) -> list[OperatorDir]:
        """The operator directory that holds a path, or else all those that the path holds."""
        directory = self.directory_of(path)
        if directory is not None and path != "." and directory.path != ".":
            return [directory]
        below = (
            [each for each in self.directories() if path == "." or each.path.startswith(path + "/")]
            if self.tree.is_directory(path)
            else []
        )
        return below or ([directory] if directory else [])

    def named(self, name: str, experimental: bool) -> list[Operator]:
        """The operators of that name in one tree. Flat projects may have several."""
        directories = self.directories(experimental)
        nested = self.operators_of([each for each in directories if each.name == name])
        return [each for each in nested if each.name == name] or [
            each for each in self.operators_of(directories) if each.name == name
        ]

    def find(self, typed: str, experimental: bool) -> list[Operator]:
        """The operators that a person means by a name or a path."""
        is_path = "/" in typed or "\\" in typed or typed in (".", "..")
        if not is_path and (found := self.named(typed, experimental)):
            return found
        path = self.layout.locate(typed) if typed else None
        directory = self.directory_of(path, in_skipped=True) if path else None
        if directory is not None and (is_path or directory.path == path):
            found = self.operators_in(directory)
            found = [each for each in found if any(scan.file == path for scan in each.scans)] or found
            if len(found) > 1 and path not in {each.path for each in found}:
                raise OpscanError(
                    f"{typed} holds several operators; name one of {', '.join(each.name for each in found)}"
                )
            return found
        if not is_path and self.named(typed, not experimental):
            advice = "leave out --experimental" if experimental else "add --experimental"
            raise OpscanError(f"operator {typed!r} is only in the other tree; {advice}, or give its path")
        known = (
            [each.path for each in self.directories()]
            if is_path
            else [each.name for each in self.operators(experimental)]
        )
        raise unknown_name("operator", typed, known)

    def cmake_of(self, directory: str) -> "OperatorCMake":
        """What the CMake files of an operator directory say."""
        if directory not in self._cmake:
            self._cmake[directory] = self.read_cmake(directory, self.tree)
        return self._cmake[directory]

    def read_cmake(self, directory: str, tree: Tree) -> "OperatorCMake":
        """Like `cmake_of`, for a tree in which the operator's files were edited."""
        from opscan.repo.operator_cmake import read_operator_cmake

        return read_operator_cmake(tree, directory)

    build = cmake_of


def _is_own_tiling_or_shape(path_in_host: str, operator: str) -> bool:
    """Such files are most of a repository's host code, and its build never looks for a definition in them."""
    name = path_in_host.rpartition("/")[2]
    return path_in_host.startswith("/op_tiling/") or (
        name.startswith(operator) and ("_tiling" in name or "_infershape" in name)
    )
