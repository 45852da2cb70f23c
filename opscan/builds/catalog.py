"""Where the builds of a repository are, and which operators each of them builds."""

import os
import re
from collections.abc import Callable, Iterable
from functools import cached_property

from opscan.builds.build import Build
from opscan.builds.facts import NamedPath
from opscan.builds.files import CMAKE_DIR, Fact, calls_project
from opscan.cmake import CMAKE_FILE
from opscan.config import CONFIG_FILE, DEFAULT_BUILD_FILES
from opscan.config.builds import BuildConfig
from opscan.errors import OpscanError
from opscan.facts import Problem
from opscan.layout.directories import Layout, OperatorDir, is_version_directory
from opscan.socs import SocTable
from opscan.tree import patterns
from opscan.tree.paths import is_within, join, parent
from opscan.tree.patterns import ANYTHING


class Builds:
    """The root always counts as a build, even if it has no build files."""

    def __init__(
        self, layout: Layout, table: SocTable, counts: Callable[[OperatorDir], bool]
    ) -> None:
        """`counts` tells whether a directory that may be an operator's really is one."""
        self._layout = layout
        self._table = table
        self._counts = counts
        self._tree = layout.tree
        self._overrides = {build.directory: build for build in layout.config.builds}
        for directory in self._overrides:
            if not self._tree.is_directory(directory):
                raise OpscanError(
                    f"{CONFIG_FILE}: the directory {directory} of a [[build]] does not exist"
                )
        self._innermost = {".": self._new_build(".")}

    def of(self, path: str) -> Build:
        """The innermost build that is or holds a path."""
        build = self._innermost["."]
        directory = "."
        for name in path.split("/"):
            directory = join(directory, name)
            if directory not in self._innermost:
                if name == ".." or not self._tree.is_directory(directory):
                    break
                self._innermost[directory] = self._build_at(directory, build) or build
            build = self._innermost[directory]
        return build

    def expect(self, directories: Iterable[str]) -> None:
        """Says which operators will be asked about, so that runs can pass over the others."""
        by_build: dict[Build, list[str]] = {}
        for directory in directories:
            by_build.setdefault(self.of(directory), []).append(directory)
        for build, expected in by_build.items():
            build.runs.expect(expected)

    def unread(self, directories: Iterable[str]) -> list[Problem]:
        """The files of these operators' builds that cannot be read. Ask it after their runs."""
        builds = set(map(self.of, directories))
        return sorted({problem for build in builds for problem in build.files.unread})

    @cached_property
    def all(self) -> list[Build]:
        """The builds that build any operator, the outer ones first."""
        return sorted(
            self._directories_by_build, key=lambda build: (build.directory != ".", build.directory)
        )

    def directories_of(self, build: Build) -> list[OperatorDir]:
        """The operator directories that a build builds. One of an inner build may be among them."""
        return self._directories_by_build.get(build, [])

    def built_with(self, path: str) -> list[OperatorDir]:
        """The operator directories for which a path is a build file. The path need not exist."""
        given = self._layout.config.ci.build_files
        is_given = given != DEFAULT_BUILD_FILES
        if is_given and patterns.matches(path, given):
            return self._directories
        found: set[OperatorDir] = set()
        for build in self.all:
            is_replaced = is_given and build.overrides.files is None
            if not is_replaced and build.has_file(path):
                found.update(self.directories_of(build))
        return sorted(found)

    def group_of(self, directory: str) -> str | None:
        """The directory of the group that holds an operator directory."""
        if group := self.explain_group(directory):
            return group.value
        return None

    def shared_directory(self, directory: str) -> str | None:
        """The directory of an operator's group, or the one that holds its versions."""
        if group := self.group_of(directory):
            return group
        if is_version_directory(directory):
            return parent(directory)
        return None

    def explain_group(self, directory: str) -> Fact[str] | None:
        """Like `group_of`, with the place that shows it to be a group."""
        given = self._layout.config.layout.groups
        if given is None:
            return self.of(directory).groups.holding(directory)
        group = None
        while patterns.matches(parent(directory), given) and directory != ".":
            directory = parent(directory)
            group = Fact(directory, CONFIG_FILE)
        return group

    def _new_build(self, directory: str) -> Build:
        overrides = self._overrides.get(directory, BuildConfig(directory))
        return Build(self._layout, self._table, overrides, self._owns_operator)

    def _owns_operator(self, build: Build, directory: OperatorDir) -> bool:
        return self._counts(directory) and self.of(directory.path) is build

    def _build_at(self, directory: str, outer: Build) -> Build | None:
        if directory in self._overrides:
            return self._new_build(directory)
        has_own_cmake = self._tree.is_directory(join(directory, CMAKE_DIR))
        is_project = calls_project(self._tree, join(directory, CMAKE_FILE))
        if not has_own_cmake and not is_project:
            return None
        build = self._new_build(directory)
        if has_own_cmake and (is_project or build.files.scripts):
            return build
        # An operator of a library may call project() and still be built by the library.
        if is_project and (build.own_tiling.value or not _is_library(outer)):
            return build
        # A copy of the SDK's template may be a subdirectory of a build that knows no operators.
        if has_own_cmake and outer.own_tiling.value is None and build.own_tiling.value:
            return build
        return None

    @cached_property
    def _directories(self) -> list[OperatorDir]:
        return list(filter(self._counts, self._layout.walk()))

    @cached_property
    def _directories_by_build(self) -> dict[Build, list[OperatorDir]]:
        by_build: dict[Build, list[OperatorDir]] = {}
        for directory in self._directories:
            innermost = build = self.of(directory.path)
            by_build.setdefault(build, []).append(directory)
            while build.directory != ".":
                build = self.of(parent(build.directory))
                if self._also_builds(build, innermost, directory.path):
                    by_build.setdefault(build, []).append(directory)
        return by_build

    def _also_builds(self, outer: Build, inner: Build, directory: str) -> bool:
        """Whether an outer build may have a part in building an operator of an inner one."""
        if not outer.files.cmake and not outer.files.scripts and outer.overrides.files is None:
            return False
        if outer.own_tiling.value != "none" or outer.runs.open_top.problems:
            return True
        # The outer build lists what it compiles, so it must name the operator or the inner build.
        if any(self._leads_to(path, inner, directory) for path in outer.runs.open_top.paths):
            return True
        way_in = os.path.relpath(inner.directory, outer.directory).partition("/")[0]
        names_way_in = re.compile(rf"\b{re.escape(way_in)}\b").search
        for script in map(outer.files.script, outer.files.scripts):
            if any(names_way_in(word.text) for word in script.words):
                return True
        return any(not is_within(file, inner.directory) for file in inner.files.cmake)

    def _leads_to(self, path: NamedPath, inner: Build, directory: str) -> bool:
        if path.command == "add_subdirectory" and path.matches(inner.files.top):
            return True
        if path.command == "externalproject_add" and path.matches(inner.directory):
            return True
        if path.command == "glob" and not path.pattern.startswith(ANYTHING):
            return any(map(path.matches, self._layout.files(directory)))
        return is_within(path.pattern, directory)


def _is_library(build: Build) -> bool:
    """Whether the build finds its operators by searching its directories."""
    return build.own_tiling.value in ("keys", "table")
