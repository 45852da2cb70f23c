"""Runs the CMake of each operator, to learn which operators and files it needs from elsewhere."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from opscan.affected.cmake_glance import Glance
from opscan.builds.build import MODULE_MACROS, Build
from opscan.builds.call_arguments import DEPENDENCIES, ModuleArguments
from opscan.builds.operator_cmake import (
    DEPENDS_SUFFIX,
    TILING_DIR,
    dependency_means,
    includes_sdk_scripts,
)
from opscan.cmake import CMAKE_FILE, Elements, Invocation, NamedPath, Opaque, Project, Script, Word
from opscan.definitions.ownership import Ownership
from opscan.facts import Problem
from opscan.layout.roles import TESTS_AND_EXAMPLES, is_test_or_example
from opscan.model import Repository
from opscan.tree.paths import is_within, join, parent

_TARGET_SOURCES = "target_sources"
_TAKES_ONLY_DEPENDENCIES = "add_dependent_ops"
_DECLARING_COMMANDS = frozenset({*MODULE_MACROS, _TAKES_ONLY_DEPENDENCIES})
# By convention, these macros add the sources of the directory that calls them.
_ADDS_SOURCES = re.compile(r"\badd_\w*sources\w*")


class Dependency(NamedTuple):
    name: str  # of an operator, or the path of a directory
    file: str  # that declares it


class Needs(NamedTuple):
    dependencies: list[Dependency]
    paths: list[NamedPath]  # outside the directory
    doubts: list[Problem]  # why there may be more dependencies
    unknown_sources: list[Problem]  # why it may compile any file


class Parent(NamedTuple):
    paths: list[NamedPath]  # that its own CMake names
    directories: list[str]  # of the operators below it


class CMakeNeeds:
    """Reads nothing until the first question."""

    def __init__(self, repository: Repository, ownership: Ownership) -> None:
        self._repository = repository
        self._ownership = ownership
        self._readers: dict[Build, _BuildReader] = {}

    @cached_property
    def by_directory(self) -> dict[str, Needs]:
        """For every operator directory."""
        cmake_files: dict[str, list[str]] = {
            directory.path: [] for directory in self._repository.inventory.directories()
        }
        for file in self._repository.scanner.header_search.files:
            if os.path.basename(file) == CMAKE_FILE and (holder := self._ownership.holder(file)):
                cmake_files[holder.path].append(file)
        directories = list(cmake_files)
        for directory in directories:
            self._reader(directory).prepare(directory)

        def read(directory: str) -> Needs:
            return self._reader(directory).needs_of(directory, cmake_files[directory])

        needs = self._repository.runner.map(read, directories, "Reading CMake")
        return dict(zip(directories, needs, strict=True))

    @cached_property
    def parents(self) -> dict[str, Parent]:
        """The directories above operators that have a CMakeLists.txt."""
        parents: dict[str, Parent] = {}
        for directory in self._repository.inventory.directories():
            reader = self._reader(directory.path)
            for above in reader.parents_of(directory.path):
                if above not in parents:
                    parents[above] = Parent(reader.paths_of_parent(above), [])
                parents[above].directories.append(directory.path)
        return parents

    def names_anything_in(self, user: str, directory: str) -> bool:
        """Whether the CMake of an operator directory names another directory, or a path in it."""
        name = os.path.basename(directory)
        for path in self.by_directory[user].paths:
            if is_within(path.pattern, directory):
                return True
            if "**" in path.pattern and name in path.pattern.rpartition("**")[2].split("/"):
                return True
        return False

    def declares(self, user: str, directory: str) -> bool:
        dependencies = self.by_directory[user].dependencies
        return any(dependency_means(dependency.name, directory) for dependency in dependencies)

    def _reader(self, directory: str) -> "_BuildReader":
        build = self._repository.builds.of(directory)
        if build not in self._readers:
            self._readers[build] = _BuildReader(self._repository, build)
        return self._readers[build]


class _BuildReader:
    """Reads the directories of one build."""

    def __init__(self, repository: Repository, build: Build) -> None:
        self._repository = repository
        self._build = build
        self._project = Project(repository.tree, build.directory)
        self._glance = Glance(self._project, self._wrappers)
        self._parents: dict[str, list[str]] = {}
        self._parent_calls: dict[str, list[Invocation]] = {}

    def needs_of(self, directory: str, cmake_files: Sequence[str]) -> Needs:
        """`cmake_files` are all the CMakeLists.txt in and below the directory."""
        needs = Needs([], [], [], [])
        parents = self.parents_of(directory)
        done: set[str] = set()
        for file in sorted(cmake_files, key=lambda file: file.count("/")):
            text = self._build.files.text(file)
            if file in done or self._glance.stays_inside(file, text, parents):
                continue
            script = self._run(parent(file), cmake_files)
            done.update(script.files)
            needs.paths.extend(self._foreign_paths(script, directory))
            if not is_test_or_example(file):
                self._add_calls(script.invocations, needs)
                _add_depends_variables(script, "", needs)
                _add_unknown_code(self._build, script, directory, needs)
                _add_unknown_sources(script, needs)
        for file in cmake_files:
            needs.dependencies.extend(self._written_to_file(file))
        for above in parents:
            self._add_calls(self._calls_of_parent(above), needs)
            _add_depends_variables(
                self._project.parent_run(above), os.path.basename(directory) + "_", needs
            )
        return needs

    def prepare(self, directory: str) -> None:
        """Runs the directory's parents, so that each worker process need not run them again."""
        for above in self.parents_of(directory):
            self._project.parent_run(above)

    def parents_of(self, directory: str) -> list[str]:
        """The directories above, up to the top of the build, that have a CMakeLists.txt."""
        if directory in (self._build.directory, "."):
            return []
        above = parent(directory)
        if above not in self._parents:
            self._parents[above] = list(self.parents_of(above))
            if self._repository.tree.has_entry(join(above, CMAKE_FILE)):
                self._parents[above].append(above)
        return self._parents[above]

    def paths_of_parent(self, directory: str) -> list[NamedPath]:
        return self._project.parent_run(directory).paths

    def _run(self, directory: str, cmake_files: Iterable[str], descend: bool = True) -> Script:
        """Watches the commands of these files that may take dependencies as arguments."""
        if is_test_or_example(directory):
            return self._project.run(directory)
        wanted = {*_DECLARING_COMMANDS, _TARGET_SOURCES}
        for file in cmake_files:
            if not is_test_or_example(file):
                wanted.update(_ADDS_SOURCES.findall(self._build.files.text(file).lower()))
        return self._project.run(
            directory, wanted - self._wrappers, descend=descend, skipping=TESTS_AND_EXAMPLES
        )

    def _calls_of_parent(self, directory: str) -> list[Invocation]:
        if directory not in self._parent_calls:
            file = join(directory, CMAKE_FILE)
            text = self._build.files.text(file)
            self._parent_calls[directory] = []
            if DEPENDENCIES in text or _TAKES_ONLY_DEPENDENCIES in text:
                script = self._run(directory, [file], descend=False)
                self._parent_calls[directory] = script.invocations
        return self._parent_calls[directory]

    @cached_property
    def _wrappers(self) -> set[str]:
        """The build's macros that may add dependencies or sources of their own to a caller."""
        wrappers = set()
        for name, definitions in self._project.definitions.items():
            called = {command.name for definition in definitions for command in definition.body}
            if name in _DECLARING_COMMANDS or "cmake_parse_arguments" in called:
                continue
            adds_other_sources = _TARGET_SOURCES in called and not name.startswith("add_")
            if called & _DECLARING_COMMANDS or adds_other_sources:
                wrappers.add(name)
        return wrappers

    def _foreign_paths(self, script: Script, directory: str) -> Iterator[NamedPath]:
        paths = script.paths
        host = self._repository.layout.host_dir(directory)
        for call in script.invocations:
            for word in self._arguments_of(call).perhaps_after(TILING_DIR):
                if isinstance(word, Word):
                    pattern = self._repository.tree.from_root(f"{host}/{word.text}/*_tiling*.cpp")
                    paths.append(NamedPath(pattern, call.file, call.line, call.name))
        return (path for path in paths if not is_within(path.pattern, directory))

    def _written_to_file(self, file: str) -> Iterator[Dependency]:
        """Reads a declaration such as `file(APPEND ${CONFIG} "OP_NAME;a;DEPENDENCIES;b")`."""
        if f";{DEPENDENCIES};" not in self._build.files.text(file):
            return
        for command in self._build.files.commands(file):
            if command.name == "file" and command.arguments:
                texts = command.arguments[-1].text.removesuffix("\\n").split(";")
                words = [Word(text, file, command.line) for text in texts]
                yield from _dependencies_in(ModuleArguments(words).after(DEPENDENCIES), file, [])

    def _add_calls(self, calls: Iterable[Invocation], needs: Needs) -> None:
        for call in calls:
            declared = self._declared_by(call)
            needs.dependencies.extend(_dependencies_in(declared, call.file, needs.doubts))

    def _declared_by(self, call: Invocation) -> Elements:
        if call.name == _TAKES_ONLY_DEPENDENCIES:
            return call.arguments
        arguments = self._arguments_of(call)
        if call.name in MODULE_MACROS:
            return [*arguments.perhaps_after(DEPENDENCIES), *arguments.unplaced]
        return arguments.perhaps_after(DEPENDENCIES)

    def _arguments_of(self, call: Invocation) -> ModuleArguments:
        return ModuleArguments(call.arguments, self._build.macro(call.name))


def _add_depends_variables(script: Script, prefix: str, needs: Needs) -> None:
    """Some builds read `<op>_depends`, and `<op>_apt_depends` and the like for further kernels."""
    for name, values in script.assignments:
        if name.startswith(prefix) and name.endswith(DEPENDS_SUFFIX) and values:
            needs.dependencies.extend(_dependencies_in(values, values[0].file, needs.doubts))


def _dependencies_in(values: Elements, file: str, doubts: list[Problem]) -> Iterator[Dependency]:
    for value in values:
        if isinstance(value, Word):
            yield Dependency(value.text, file)
        elif value.choices is not None:
            yield from (Dependency(choice, file) for choice in value.choices)
        else:
            message = f"cannot tell {DEPENDENCIES}: {value.reason}; spell the list out with set()"
            doubts.append(Problem(value.file, value.line, message))


def _add_unknown_sources(script: Script, needs: Needs) -> None:
    calls = [call for call in script.invocations if call.name == _TARGET_SOURCES]
    for call in calls:
        for source in call.arguments[1:]:
            if isinstance(source, Opaque) and "**" in source.patterns:
                message = f"cannot tell which sources this adds: {source.reason}; spell them out"
                needs.unknown_sources.append(Problem(call.file, call.line, message))


def _add_unknown_code(build: Build, script: Script, directory: str, needs: Needs) -> None:
    needs.doubts.extend(script.errors)
    for command in script.unfollowed:
        needs.doubts.append(
            Problem(command.file, command.line, f"{command.reason}; write the command out")
        )
    declares_nothing = all(call.name == _TARGET_SOURCES for call in script.invocations)
    if script.unread_files and declares_nothing and not includes_sdk_scripts(build, directory):
        for include in script.unread_files:
            message = (
                "this include() was not found, "
                "and may declare dependencies; give its path from here"
            )
            needs.doubts.append(Problem(include.file, include.line, message))
