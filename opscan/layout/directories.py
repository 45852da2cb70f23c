"""Where the operator directories are, told from the names of directories."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from opscan.config import Config
from opscan.facts import Problem
from opscan.layout.gitmodules import GITMODULES, submodule_settings
from opscan.layout.listings import Listings
from opscan.tree import Tree, Unreadable, patterns
from opscan.tree.paths import is_within, join, parent
from opscan.tree.roles import EXPERIMENTAL, NO_OPERATORS, SHARED_CODE, Role, classify
from opscan.tree.suffixes import CMAKE_FILE, COMPILED

HOST_DIR = "op_host"
KERNEL_DIR = "op_kernel"
AI_CPU_DIR = "op_kernel_aicpu"
DEFINITION_SUFFIX = "_def.cpp"
KERNEL_OPTIONS = "scripts/kernel/binary_config/ascendc_config.json"  # from the top of a build

_HOST_DIRS = (HOST_DIR, "ophost")
_PLUGIN_DIR = "framework"
_OTHER_PARTS = frozenset({KERNEL_DIR, AI_CPU_DIR, "op_api", "op_graph", _PLUGIN_DIR})
NOT_HOST_CODE = NO_OPERATORS | {"config", "op_api"}  # below a host directory

_ARCH_PREFIX = "/arch"
_ARCH_DIR = re.compile(r"arch\d+")
_KERNEL_ENTRY = b"__global__"
_VERSION = re.compile(r"[vc]\d{3}\w*|v\d+|arch\d+")


class OperatorDir(NamedTuple):
    """A directory with some part of an operator: one nested operator, or a flat project of many."""

    path: str  # from the root; "." for the root itself
    # It is the root or lies within another, so it counts only if it has a definition.
    is_tentative: bool

    @property
    def name(self) -> str:
        return directory_name(self.path)

    @property
    def is_experimental(self) -> bool:
        return is_experimental(self.path)


class Survey(NamedTuple):
    """All that one search for operator directories found."""

    directories: list[OperatorDir]
    unlisted: list[Problem]  # the directories on the way that cannot be listed
    broken_links: list[str]  # where operators may be
    shared_code_dirs: list[str]  # skipped, where a category may be


def is_experimental(path: str) -> bool:
    return EXPERIMENTAL in path.split("/")


def is_version_directory(directory: str) -> bool:
    """Whether a directory, such as `pick/v220`, holds one version of the operator above it."""
    above, _, name = directory.rpartition("/")
    return bool(above and _VERSION.fullmatch(name))


def directory_name(directory: str) -> str:
    """The name that an operator takes from its directory."""
    if is_version_directory(directory):
        directory = parent(directory)
    return directory.rpartition("/")[2]


def definition_name(file: str) -> str:
    """The name under which a build finds a `<name>_def.cpp`. Any other file keeps its suffix."""
    return file.rpartition("/")[2].removesuffix(DEFINITION_SUFFIX)


def usual_definition(directory: str) -> str:
    """Where nearly every operator has its definition."""
    name = directory.rpartition("/")[2]
    return f"{directory}/{HOST_DIR}/{name}{DEFINITION_SUFFIX}"


class Layout(Listings):
    def __init__(self, tree: Tree, config: Config) -> None:
        super().__init__(tree)
        self.config = config
        self._skip_patterns = _at_any_depth(config.skip_dirs)
        self._vendored_patterns = _at_any_depth(config.layout.vendored)
        self._counted = config.layout.operator_dirs
        self._parts: dict[str, frozenset[str]] = {}
        self._hosts: dict[str, list[str]] = {}
        self.host_names = tuple(dict.fromkeys((*_HOST_DIRS, *config.layout.host_dirs)))
        self.part_names = _OTHER_PARTS.union(self.host_names)
        self._surveys: dict[tuple[bool | None, bool], Survey] = {}

    # Operator directories

    def walk(
        self, experimental: bool | None = None, with_vendored: bool = False
    ) -> list[OperatorDir]:
        """The operator directories of one tree, or with None of both."""
        return self.survey(experimental, with_vendored).directories

    def survey(self, experimental: bool | None = None, with_vendored: bool = False) -> Survey:
        """Like `walk`, with the places that may hide more."""
        key = (experimental, with_vendored)
        if key not in self._surveys:
            self._surveys[key] = self._search(experimental, with_vendored)
        return self._surveys[key]

    def _search(self, experimental: bool | None, with_vendored: bool) -> Survey:
        found = []
        unlisted: list[Problem] = []
        broken_links: list[str] = []
        shared_code_dirs = []
        waiting = [(".", False)]
        while waiting:
            directory, is_inside_operator = waiting.pop()
            names, files, problems = self._list(directory)
            unlisted += problems
            parts = self.parts_of(directory)
            if parts:
                found.append(OperatorDir(directory, is_inside_operator or directory == "."))
            holds_operator = is_inside_operator or (bool(parts) and directory != ".")
            for name in names:
                if name in parts or (name == EXPERIMENTAL and experimental is False):
                    continue
                if holds_operator and name in NO_OPERATORS and not self._counted:
                    continue  # This spares a closer look at the tests/ and docs/ of every operator.
                path = join(directory, name)
                if not self.is_skipped(path, with_vendored):
                    waiting.append((path, holds_operator))
                elif name in SHARED_CODE and not holds_operator:
                    shared_code_dirs.append(path)
            if self.links and not holds_operator:
                broken_links += self._broken_links_among(directory, files)

        def is_asked(path: str) -> bool:
            return experimental in (None, is_experimental(path))

        return Survey(
            sorted(directory for directory in found if is_asked(directory.path)),
            sorted(unlisted),
            sorted(filter(is_asked, broken_links)),
            sorted(filter(is_asked, shared_code_dirs)),
        )

    def enclosing(self, path: str, in_skipped: bool = False) -> list[OperatorDir]:
        """The operator directories around a path, the innermost first. It needs no walk."""
        found = []
        if self.parts_of("."):
            found.append(OperatorDir(".", is_tentative=True))
        directory = "."
        is_inside_operator = False
        for name in path.split("/"):
            if name in ("", "."):
                continue
            if name == ".." or name in self.parts_of(directory):
                break
            directory = join(directory, name)
            if not self.tree.is_directory(directory):
                break
            if not in_skipped and self.is_skipped(directory):
                break
            if self.parts_of(directory):
                found.append(OperatorDir(directory, is_tentative=is_inside_operator))
                is_inside_operator = True
        return found[::-1]

    def parts_of(self, directory: str) -> frozenset[str]:
        """The names, such as op_host and op_kernel, that make a directory an operator's."""
        if directory not in self._parts:
            self._parts[directory] = self._parts_among(directory, *self.entries(directory))
        return self._parts[directory]

    def host_dirs(self, directory: str) -> list[str]:
        """The host directories that an operator directory has."""
        if directory not in self._hosts:
            parts = self.parts_of(directory)
            self._hosts[directory] = [
                join(directory, name) for name in self.host_names if name in parts
            ]
        return self._hosts[directory]

    def host_dir(self, directory: str) -> str:
        """Where an operator directory has its host code, or would have it."""
        return next(iter(self.host_dirs(directory)), join(directory, HOST_DIR))

    def kernel_dirs(self, directory: str) -> list[str]:
        """Its op_kernel/, or its directories such as arch35/ if it has only those."""
        parts = self.parts_of(directory)
        return [
            join(directory, name)
            for name in sorted(parts)
            if name == KERNEL_DIR or name not in self.part_names
        ]

    def has_only_archs(self, directory: str) -> bool:
        parts = self.parts_of(directory)
        return bool(parts) and parts.isdisjoint(self.part_names)

    def cmake_files_of(self, directory: str) -> tuple[str, str]:
        """The operator's own CMakeLists.txt, and that of its host directory."""
        return join(directory, CMAKE_FILE), join(self.host_dir(directory), CMAKE_FILE)

    def _parts_among(
        self, directory: str, names: Sequence[str], files: Sequence[str]
    ) -> frozenset[str]:
        parts = self.part_names.intersection(names)
        if self.links:
            # A broken link still makes an operator, so that its problem has an owner.
            hosts = [name for name in self.host_names if name in files]
            parts |= {name for name in hosts if join(directory, name) in self.links}
        if directory == "." or parts.isdisjoint(self.host_names):
            parts -= {
                name for name in parts & _OTHER_PARTS if self._is_category(join(directory, name))
            }
        if parts == {_PLUGIN_DIR} and self._has_operator_below(directory, names):
            return frozenset()  # The word is too usual to claim the operators beside it.
        if not parts and directory != "." and _ARCH_PREFIX in "/".join(("", *names)):
            archs = frozenset(filter(_ARCH_DIR.fullmatch, names))
            if any(self._has_kernel(join(directory, name)) for name in archs):
                return archs
        return parts

    def _has_kernel(self, directory: str) -> bool:
        names, files = self.entries(directory)
        if not self.part_names.isdisjoint(names):
            return False  # It is a version of an operator.
        return any(self.is_kernel(join(directory, file)) for file in files)

    def is_kernel(self, file: str) -> bool:
        """Whether a file is a source with the entry of a kernel."""
        try:
            return file.endswith(COMPILED) and _KERNEL_ENTRY in self.tree.read(file)
        except Unreadable:
            return True

    def _has_operator_below(self, directory: str, names: Sequence[str]) -> bool:
        for name in names:
            path = join(directory, name)
            if name in self.part_names or self.is_skipped(path):
                continue
            below = self.entries(path)[0]
            if not self.part_names.isdisjoint(below) or self._has_operator_below(path, below):
                return True
        return False

    def _is_category(self, directory: str) -> bool:
        """Whether a directory such as framework/ holds operators, or is one itself."""
        if self.tree.is_file(usual_definition(directory)):
            return True
        for name in self.entries(directory)[0]:
            if name not in NO_OPERATORS:
                hosts = (f"{directory}/{name}/{host}" for host in self.host_names)
                if any(map(self.tree.has_entry, hosts)):
                    return True
        return False

    def _broken_links_among(self, directory: str, files: Sequence[str]) -> Iterator[str]:
        """A broken link may stand for operators, unless it is named like a file."""
        for name in files:
            link = join(directory, name)
            if link not in self.links or "." in name or name in self.host_names:
                continue
            if not self.is_skipped(link) and self.dangles(link):
                yield link

    # Directories that hold no operators

    def is_skipped(self, directory: str, with_vendored: bool = False) -> bool:
        """Whether the search for operators passes over this directory."""
        if self.is_configured_out(directory):
            return True
        if not self._counted:
            return self._is_skipped_by_default(directory, with_vendored)
        if any(is_within(counted, directory) for counted in self._counted):
            return False
        # The way to a counted directory may pass through a skipped one.
        # The other children of that one stay out.
        way = way_to(directory)
        for counted in self._counted:
            if is_within(directory, counted):
                way = [step for step in way if not is_within(counted, step)]
        return any(self._is_skipped_by_default(step, with_vendored) for step in way)

    def first_skipped(self, path: str) -> str | None:
        """The outermost skipped directory on the way to a path."""
        return next(filter(self.is_skipped, way_to(path)), None)

    def is_configured_out(self, directory: str) -> bool:
        return bool(self._skip_patterns) and patterns.matches(directory, self._skip_patterns)

    def is_vendored(self, path: str) -> bool:
        """Whether a path lies in a copy of another project's code, or in a submodule."""
        if any(is_within(path, counted) for counted in self._counted):
            return False
        return (
            Role.VENDORED in classify(path)
            or any(is_within(path, submodule) for submodule in self.submodules)
            or patterns.matches(path, self._vendored_patterns)
        )

    @cached_property
    def submodules(self) -> frozenset[str]:
        return frozenset(submodule_settings(self.tree.text_or_empty(GITMODULES)))

    def _is_skipped_by_default(self, directory: str, with_vendored: bool) -> bool:
        name = directory.rpartition("/")[2]
        if name in NO_OPERATORS:
            # An operator may itself have such a name.
            return not self.tree.is_file(usual_definition(directory))
        if name.startswith("."):
            return True
        if with_vendored:
            return False
        if self._vendored_patterns and patterns.matches(directory, self._vendored_patterns):
            return True
        return Role.VENDORED in classify(name) or directory in self.submodules


def _at_any_depth(given: Sequence[str]) -> list[str]:
    """A pattern without a `/` is the name of a directory, wherever that is."""
    return [pattern if "/" in pattern else f"**/{pattern}" for pattern in given]


def way_to(path: str) -> list[str]:
    """The directories from the root down to a path, and the path itself."""
    way = []
    step = "."
    for name in path.split("/"):
        step = join(step, name)
        way.append(step)
    return way
