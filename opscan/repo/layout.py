"""Where operators are: the nested, deep and flat layouts, from directory names alone."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from opscan.facts import Problem
from opscan.tree import Tree, Unreadable, patterns
from opscan.tree.paths import is_within, join

EXPERIMENTAL = "experimental"
HOST_DIR = "op_host"
KERNEL_DIR = "op_kernel"
OPERATOR_PARTS = frozenset({HOST_DIR, KERNEL_DIR, "op_api", "op_graph", "op_kernel_aicpu", "framework"})
NO_OPERATORS = frozenset({"build", "cmake", "common", "docs", "examples", "scripts", "tests", "third_party"})
NOT_HOST_CODE = NO_OPERATORS | {"config", "op_api"}  # below an op_host/
_BUILD_PRODUCTS = ("build", "build_out", "third_party")


class OperatorDir(NamedTuple):
    """A directory with some part of an operator: one nested operator, or a flat project of many."""

    path: str  # from the root; "." for the root itself
    is_tentative: bool  # it is the root or lies within another, and so counts only if it has a definition

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def is_experimental(self) -> bool:
        return is_experimental(self.path)


def is_experimental(path: str) -> bool:
    return EXPERIMENTAL in path.split("/")[:-1]


class Layout:
    def __init__(self, tree: Tree, skip_dirs: Sequence[str]) -> None:
        self._tree = tree
        self._skip_patterns = [each if "/" in each else f"**/{each}" for each in skip_dirs]
        self.problems: dict[Problem, None] = {}  # directories that could not be listed
        self.links: dict[str, None] = {}  # the symbolic links that listings have met

    def is_skipped(self, directory: str) -> bool:
        name = directory.rpartition("/")[2]
        return name in NO_OPERATORS or name.startswith(".") or self.is_configured_out(directory)

    def is_configured_out(self, directory: str) -> bool:
        return bool(self._skip_patterns) and patterns.matches(directory, self._skip_patterns)

    def entries(self, directory: str) -> tuple[list[str], list[str]]:
        """The names of the subdirectories and of the files in a directory. A link that would loop is left out."""
        try:
            directories, files, links = self._tree.entries(directory)
        except Unreadable as error:
            self.problems[Problem(directory, 1, f"this directory {error}")] = None
            return [], []
        for name in links:
            link = join(directory, name)
            if name in directories and self._loops(link):
                directories.remove(name)
            else:
                self.links[link] = None
        return directories, files

    def _loops(self, link: str) -> bool:
        """Whether a link leads to a directory that the way to the link has passed through."""
        tree = self._tree
        target = tree.absolute(tree.resolve(link))
        walked = os.path.dirname(tree.absolute(link))
        while walked != "/":
            real = tree.absolute(tree.resolve(tree.from_root(walked)))
            if target == "/" or is_within(real, target):
                return True
            walked = os.path.dirname(walked)
        return False

    def walk(self, experimental: bool | None = None) -> list[OperatorDir]:
        """The operator directories of the built-in tree, the experimental one, or with None of both."""
        found = []
        waiting = [(".", False)]
        while waiting:
            directory, is_inside_operator = waiting.pop()
            names = self.entries(directory)[0]
            is_operator = not OPERATOR_PARTS.isdisjoint(names)
            if is_operator:
                found.append(OperatorDir(directory, is_inside_operator or directory == "."))
            for name in names:
                path = join(directory, name)
                if not (
                    name in OPERATOR_PARTS or self.is_skipped(path) or (name == EXPERIMENTAL and experimental is False)
                ):
                    waiting.append((path, is_inside_operator or (is_operator and directory != ".")))
        return sorted(each for each in found if experimental in (None, each.is_experimental))

    def enclosing(self, path: str, in_skipped: bool = False) -> list[OperatorDir]:
        """The operator directories that hold a path, the innermost first, without walking the tree."""
        found: list[OperatorDir] = []
        directory = "."
        for name in ("", *path.split("/")):
            if name not in ("", "."):
                directory = join(directory, name)
                if name == ".." or name in OPERATOR_PARTS or (not in_skipped and self.is_skipped(directory)):
                    break
            elif name == ".":
                continue
            if any(self._tree.is_directory(join(directory, part)) for part in OPERATOR_PARTS):
                is_inside = any(each.path != "." for each in found)
                found.append(OperatorDir(directory, directory == "." or is_inside))
        return found[::-1]

    def files(self, directory: str, skipping: frozenset[str] = frozenset()) -> Iterator[str]:
        """Every file below a directory, in sorted order, except in hidden directories and those of the given names."""
        directories, files = self.entries(directory)
        yield from (join(directory, name) for name in sorted(files))
        for name in sorted(directories):
            if name not in skipping and not name.startswith("."):
                yield from self.files(join(directory, name), skipping)

    def all_files(self) -> Iterator[str]:
        """Every file of the repository, without what builds leave or fetch at its root."""
        directories, files = self.entries(".")
        yield from sorted(files)
        for name in sorted(directories):
            if name not in _BUILD_PRODUCTS and not name.startswith("."):
                yield from self.files(name)

    def locate(self, typed: str) -> str | None:
        """A path that a person gave, from the root. It may start at the current directory or at the root."""
        tree, here = self._tree, os.getcwd()
        starts = (here, tree.root) if is_within(here, tree.root) else (tree.root, here)
        for start in starts:
            for spelling in (typed, typed.replace("\\", "/")):
                path = tree.from_root(os.path.join(start, spelling))
                if not tree.has_entry(path):
                    continue
                if not is_within(path, ".."):
                    return path
                # The user may have reached the root through a link.
                directory, name = os.path.split(tree.absolute(path))
                return tree.from_root(os.path.join(tree.resolve(tree.from_root(directory)), name))
        return None
