"""The files that make up one build."""

import os
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

from opscan import shell
from opscan.builds.runs import Runs
from opscan.cmake import CMAKE_FILE, PRESETS_FILE, CMakeSyntaxError, Placed, in_blocks, parse
from opscan.facts import Problem
from opscan.layout.directories import Layout
from opscan.tree import Tree, Unreadable
from opscan.tree.paths import is_within, join, parent

T = TypeVar("T")

CMAKE_DIR = "cmake"

_TOP_FILES = (CMAKE_FILE, PRESETS_FILE)
_FILE_OF_ANY_BUILD = re.compile(
    r".*\.(?:cmake|mk|bazel|bzl|gni?)|[Mm]akefile|meson\.build|SConstruct|SConscript|setup\.py"
    r"|(?:BUILD|WORKSPACE)(?:\..*)?"
)
_BUILD_SCRIPT = re.compile(r"build[\w.-]*\.sh")
_DOT_AFTER_OPTION = re.compile(r"\s-[\w-]+[ \t]+\.(?!\S)")  # as in `cmake --build .`
_SCRIPT_DIRS = ("build", "ci", "scripts")
# The part of a path after its last variable, as `ci/a.sh` in `${TOP}/ci/a.sh`.
_VARIABLE_START = re.compile(r"^.*(?:[})`]|\$\w+)/")


@dataclass(frozen=True)
class Fact(Generic[T]):
    """An answer about a build, with the place that gave it. Without a file, it is an assumption."""

    value: T
    file: str = ""
    line: int = 0

    @property
    def place(self) -> str:
        if self.line:
            return f"{self.file}:{self.line}"
        return self.file


def calls_project(tree: Tree, file: str) -> bool:
    """Most directories are no build, and their files need not be parsed to see that."""
    try:
        text = tree.text(file)
        return "project" in text.lower() and any(each.name == "project" for each in parse(text))
    except (Unreadable, CMakeSyntaxError):
        return False


class BuildFiles:
    """Reads each file once. One that cannot be read counts as empty, and is in `problems`."""

    def __init__(self, layout: Layout, runs: Runs, directory: str) -> None:
        self.tree = layout.tree
        self.directory = directory
        self.top = join(directory, CMAKE_FILE)
        self._layout = layout
        self._runs = runs
        self._texts: dict[str, str] = {}
        self._faults: dict[str, Problem] = {}
        self._scripts: dict[str, shell.Script] = {}
        self._commands: dict[str, list[Placed]] = {}

    @cached_property
    def cmake(self) -> list[str]:
        """The top CMakeLists.txt, the files in cmake/, and whatever else these include."""
        files = []
        if self.tree.is_file(self.top):
            files.append(self.top)
        below = self._layout.files(join(self.directory, CMAKE_DIR))
        files += [file for file in below if file.endswith(".cmake")]
        return list(dict.fromkeys([*files, *self._runs.open_top_directory.files]))

    @cached_property
    def scripts(self) -> list[str]:
        """The build*.sh at the top, and the scripts that they source.

        One in a directory such as scripts/ counts if it runs cmake.
        """
        scripts = self._scripts_in(self.directory)
        for name in sorted(self._layout.entries(self.directory)[0]):
            if name in _SCRIPT_DIRS:
                below = self._scripts_in(join(self.directory, name))
                scripts += [script for script in below if self._runs_cmake(script)]
        for script in scripts:  # The list grows on the way.
            scripts += [file for file in self._sourced_by(script) if file not in scripts]
        return scripts

    @property
    def top_scripts(self) -> list[str]:
        """Every shell or Python script at the top. People may start a build with any of them."""
        names = sorted(self._layout.entries(self.directory)[1])
        return [join(self.directory, name) for name in names if name.endswith((".sh", ".py"))]

    @property
    def problems(self) -> list[Problem]:
        """The CMake files that cannot be read, or cannot be run to their end."""
        for file in self.cmake:
            self.text(file)
        faults = [self._faults[file] for file in self.cmake if file in self._faults]
        return list(dict.fromkeys([*faults, *self._runs.open_top_directory.errors]))

    @property
    def unread(self) -> list[Problem]:
        """The scripts and presets that cannot be read, and such CMake as a run has met so far."""
        files = [*self.scripts, *(join(self.directory, name) for name in _TOP_FILES)]
        empty = [file for file in files if self.tree.has_entry(file) and not self.text(file)]
        return [*filter(None, map(self._faults.get, empty)), *self._runs.unread]

    def holds(self, path: str) -> bool:
        """Whether a path is a file of the build. It need not exist any more."""
        if is_within(path, join(self.directory, CMAKE_DIR)):
            return True
        name = os.path.basename(path)
        if parent(path) == self.directory and (name in _TOP_FILES or _BUILD_SCRIPT.fullmatch(name)):
            return True
        if name.endswith(".sh"):
            return path in self.scripts
        return name.endswith(".cmake") and path in self.cmake

    def may_hold(self, path: str) -> bool:
        """Whether some build system reads such a file. It is for unrecognised builds."""
        if not is_within(path, self.directory):
            return False
        name = os.path.basename(path)
        if parent(path) == self.directory and name.endswith(".sh"):
            return True
        return bool(_FILE_OF_ANY_BUILD.fullmatch(name))

    def text(self, file: str) -> str:
        if file not in self._texts:
            try:
                self._texts[file] = self.tree.text(file)
            except Unreadable as error:
                self._faults[file] = Problem(file, 1, str(error))
                self._texts[file] = ""
        return self._texts[file]

    def script(self, file: str) -> shell.Script:
        if file not in self._scripts:
            self._scripts[file] = shell.parse(self.text(file))
        return self._scripts[file]

    def commands(self, file: str) -> list[Placed]:
        """The commands of a CMake file in their blocks; none if it is malformed."""
        if file not in self._commands:
            try:
                self._commands[file] = in_blocks(parse(self.text(file)))
            except CMakeSyntaxError as error:
                self._faults[file] = Problem(file, error.line, str(error))
                self._commands[file] = []
        return self._commands[file]

    def _scripts_in(self, directory: str) -> list[str]:
        names = sorted(self._layout.entries(directory)[1])
        return [join(directory, name) for name in names if _BUILD_SCRIPT.fullmatch(name)]

    def _runs_cmake(self, script: str) -> bool:
        return bool(set(self._first_arguments(script, "cmake")) - {"--version", "-E"})

    def _sourced_by(self, script: str) -> list[str]:
        """The existing files, looked for from the script's directory and from the build's."""
        found = []
        for written in self._first_arguments(script, "source", "."):
            tail = _VARIABLE_START.sub("", written)
            starts = (parent(script), self.directory)
            paths = [self.tree.from_root(join(start, tail)) for start in starts]
            inside = [path for path in paths if path.endswith(".sh") and not is_within(path, "..")]
            found += list(filter(self.tree.is_file, inside))[:1]
        return list(dict.fromkeys(found))

    def _first_arguments(self, file: str, *programs: str) -> list[str]:
        """The first argument of each call of these programs in a script.

        Each line is parsed by itself. That is quick, and an error elsewhere cannot hide it.
        """
        named = re.compile(rf"(?<![^\s;&|(])(?:{'|'.join(map(re.escape, programs))})[ \t]")
        candidates = filter(named.search, self.text(file).splitlines())
        lines = [line for line in candidates if named.search(_DOT_AFTER_OPTION.sub(" ", line))]
        commands = [command for line in lines for command in shell.parse(line).commands]
        calls = [command.words for command in commands if command.words[0].text in programs]
        return [words[1].text for words in calls if len(words) > 1]
