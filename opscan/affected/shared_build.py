"""What the builds compile and copy outside all operators."""

import posixpath
from collections.abc import Iterator
from functools import cached_property

from opscan.builds.build import Build
from opscan.builds.facts import Call
from opscan.model import Repository
from opscan.tree import patterns, suffixes
from opscan.tree.paths import is_within, join, parent
from opscan.tree.patterns import ANYTHING
from opscan.tree.roles import Role, classify, is_in_tests, shared_directory

_COPYING = ("cp", "copy_directory", "copy", "copy_if_different", "COPY", "DIRECTORY", "FILES")
_NAMING_CODE = ("add_custom_command", "add_custom_target", "configure_file")


class SharedBuild:
    """Runs nothing until the first question. Every branch of the CMake counts."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository

    def taking(self, file: str) -> Build | None:
        """The build that compiles the file, runs it as CMake, or tests with it. It may be gone."""
        if Role.SAMPLE in classify(file):
            return None  # Only a build of the sample itself takes it.
        exact, globs = self._taken
        if file in exact:
            return exact[file]
        if is_in_tests(file) and _is_source_or_data(file):
            # The CMake of tests depends on the operators asked for, so the run misses much of it.
            for directory, build in self._entered_tests:
                if is_within(file, directory):
                    return build
        if file.endswith(suffixes.COMPILED):
            return next((build for glob, build in globs if patterns.fits(file, glob)), None)
        return None

    def harness_of(self, file: str) -> str | None:
        """The directory whose operators' tests are built with a file that is no operator's."""
        names = file.split("/")[:-1]
        if not is_in_tests(parent(file)) or shared_directory(_up_to_tests(names) + "/"):
            return None
        tests = _up_to_tests(names)
        is_header = file.endswith(suffixes.CODE) and not file.endswith(suffixes.COMPILED)
        if self.taking(file) or (is_header and tests in self._used_tests):
            return parent(tests)
        return None

    def copies_of(self, file: str) -> Iterator[str]:
        """The paths that the builds copy a file to."""
        for original, copy in self._copies:
            if is_within(file, original):
                yield copy + file.removeprefix(original)

    @cached_property
    def _taken(self) -> tuple[dict[str, Build], list[tuple[str, Build]]]:
        exact: dict[str, Build] = {}
        globs: dict[str, Build] = {}
        for build in self._repository.builds.all:
            top = build.runs.open_top
            named = [source.path for source in top.sources] + top.files
            for path in top.paths:
                # A glob tells of the sources that a change has deleted.
                is_glob = path.command == "glob" and path.pattern.endswith(suffixes.COMPILED)
                is_read = path.command in _NAMING_CODE and self._is_read_as_code(path.pattern)
                if is_read or (is_glob and not path.pattern.startswith(ANYTHING)):
                    named.append(path.pattern)
            for pattern in named:
                if "*" not in pattern:
                    exact[pattern] = build
                elif pattern.strip("*/"):
                    globs[pattern] = build
        return exact, list(globs.items())

    def _is_read_as_code(self, path: str) -> bool:
        """A command that only copies a header cannot fail on what it holds."""
        return path.endswith(suffixes.CODE) and "*" not in path and not any(self.copies_of(path))

    @cached_property
    def _entered_tests(self) -> list[tuple[str, Build]]:
        return [
            (directory, build)
            for build in self._repository.builds.all
            for directory in build.runs.open_top.directories
            if is_in_tests(directory)
        ]

    @cached_property
    def _used_tests(self) -> set[str]:
        """The directories of tests that a build enters, or has on an include path."""
        used = set()
        for build in self._repository.builds.all:
            top = build.runs.open_top
            used.update(top.directories)
            used.update(path.pattern for path in top.paths if "directories" in path.command)
        return {_up_to_tests(path.split("/")) for path in used if is_in_tests(path)}

    @cached_property
    def _copies(self) -> list[tuple[str, str]]:
        commands = ("add_custom_command", "add_custom_target", "execute_process", "file", "install")
        calls = (
            call
            for build in self._repository.builds.all
            for call in build.runs.open_top.calls(*commands)
        )
        return list(dict.fromkeys(copy for call in calls for copy in _copied_by(call)))


def _is_source_or_data(file: str) -> bool:
    """A header or a script counts only if something names it."""
    is_hidden = posixpath.basename(file).startswith(".")
    return not is_hidden and not file.endswith((*suffixes.HEADERS, *suffixes.SCRIPTS))


def _up_to_tests(names: list[str]) -> str:
    depth = next(depth for depth, name in enumerate(names, 1) if is_in_tests(name))
    return "/".join(names[:depth])


def _copied_by(call: Call) -> Iterator[tuple[str, str]]:
    """Each path from the root, with where it may end up. That is the last word, or lies in it."""
    paths: list[str] | None = None
    for text in [*(word.text for word in call.arguments), "COMMAND"]:
        if text in ("COMMAND", "&&", "DEPENDS", "WORKING_DIRECTORY", "PATTERN"):
            *originals, destination = paths or [""]
            for original in originals:
                path = posixpath.normpath(posixpath.join(f"/{call.directory}", original))[1:]
                name = posixpath.basename(path)
                if "*" in name:
                    yield parent(path), destination
                else:
                    yield from ((path, destination), (path, join(destination, name)))
            paths = None
        elif text in _COPYING:
            paths = []
        elif paths is not None and not text.startswith("-") and not text.isupper():
            paths.append(text.rstrip("/"))
