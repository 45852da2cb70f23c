"""What an operator's own CMake files tell the build: tiling directories and dependencies."""

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from opscan.cmake import CMAKE_FILE, Elements, Invocation, Opaque, Script, Word, words_in
from opscan.facts import Problem
from opscan.repo.layout import HOST_DIR
from opscan.socs import SocTable
from opscan.tree import Tree
from opscan.tree.paths import join

BY_ARCH = "NPU_ARCH"
BY_SOC = "COMPUTE_UNIT"
TILING_DIR = "TILING_DIR"
DEPENDENCIES = "DEPENDENCIES"

_MODULE_COMMANDS = frozenset({"add_all_modules_sources", "add_modules_sources"})
_WANTED = _MODULE_COMMANDS | {"target_sources", "add_dependent_ops"}
_LIST_KEYWORDS = frozenset({"OPTYPE", "ACLNNTYPE", "DIR", BY_ARCH, BY_SOC, TILING_DIR, DEPENDENCIES})
_SINGLE_KEYWORDS = frozenset({"DISABLE_IN_OPP", "HOSTCPU"})
# Some builds declare dependencies with set(<operator>_depends ...).
_DEPENDS_SUFFIX = "_depends"


class ModuleCall(NamedTuple):
    """One call that adds an operator's sources, and whose keys and directories are known."""

    file: str
    line: int
    command: str
    keyword: Word | None  # the NPU_ARCH or COMPUTE_UNIT that the keys follow
    keys: tuple[Word, ...]
    directories: tuple[Word, ...]

    @property
    def keyword_name(self) -> str:
        if self.keyword is None:
            return BY_SOC
        return self.keyword.text

    @property
    def is_paired(self) -> bool:
        return len(self.keys) == len(self.directories)

    def mismatch(self) -> Problem:
        message = (
            f"{self.keyword_name} has {len(self.keys)} and {TILING_DIR} has {len(self.directories)} "
            "entries, so CMake stops with a fatal error; give each key one directory"
        )
        return Problem(self.file, self.line, message)

    def directories_for(self, soc: str, table: SocTable) -> list[str]:
        """An entry for the SoC's arch hides one for its own name."""
        keys = [key.text for key in self.keys]
        wanted = table.arch_of(soc)
        if wanted not in keys:
            wanted = soc
        pairs = zip(keys, self.directories, strict=False)
        return [directory.text for key, directory in pairs if key == wanted]


class OperatorCMake(NamedTuple):
    """The CMakeLists.txt of one operator directory, and that of its host directory."""

    calls: tuple[ModuleCall, ...]
    dependency_words: tuple[Word, ...]  # names of operators, or paths of directories
    by_hand: tuple[Invocation, ...]  # the calls of target_sources
    errors: tuple[Problem, ...]  # files that cannot be read at all
    unknown_tiling: tuple[Problem, ...]
    unknown_dependencies: tuple[Problem, ...]

    @property
    def dependencies(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(word.text for word in self.dependency_words))

    @property
    def tiling_problems(self) -> tuple[Problem, ...]:
        mismatches = [call.mismatch() for call in self.calls if not call.is_paired]
        return (*self.errors, *self.unknown_tiling, *mismatches)

    def depends_on(self, directory: str) -> bool:
        return any(dependency_means(dependency, directory) for dependency in self.dependencies)

    def tiling_dirs(self, soc: str, table: SocTable) -> list[str]:
        """The directories that the keys of the calls pair with a SoC."""
        directories: set[str] = set()
        for call in self.calls:
            if call.is_paired:
                directories.update(call.directories_for(soc, table))
        return sorted(directories)


def dependency_means(dependency: str, directory: str) -> bool:
    """Whether a dependency names the directory.

    It may be the directory's name, or a path to it or to a directory above it.
    A path may be written with dots, as in `matmul.common`.
    """
    if dependency == os.path.basename(directory):
        return True
    path = dependency.replace(".", "/").strip("/")
    return "/" in path and f"/{path}/" in f"/{directory}/"


def cmake_files(directory: str, host_name: str = HOST_DIR) -> tuple[str, str]:
    """The two files that may add an operator's sources: its own, and that of its host directory."""
    return join(directory, CMAKE_FILE), join(directory, f"{host_name}/{CMAKE_FILE}")


def read_operator_cmake(tree: Tree, directory: str) -> OperatorCMake:
    script, module_calls = _run(tree, directory)
    hidden = _hidden_calls(script, directory, module_calls)
    dependencies = _declared_dependencies(script, directory)
    unknown_tiling = list(hidden)
    calls = []
    for invocation in module_calls:
        arguments = _Arguments(invocation.arguments)
        dependencies += [*arguments.after(DEPENDENCIES), *arguments.unplaced]
        keyword = BY_SOC
        if arguments.after(BY_ARCH):
            keyword = BY_ARCH
        unknown = [
            *_unknown(arguments.after(keyword), keyword),
            *_unknown(arguments.after(TILING_DIR), TILING_DIR),
            *_unknown(arguments.unplaced, "the arguments"),
        ]
        unknown_tiling += unknown
        if not unknown:
            call = ModuleCall(
                invocation.file,
                invocation.line,
                invocation.name,
                arguments.keywords.get(keyword),
                words_in(arguments.after(keyword)),
                words_in(arguments.after(TILING_DIR)),
            )
            calls.append(call)
    return OperatorCMake(
        calls=tuple(calls),
        dependency_words=words_in(dependencies),
        by_hand=tuple(call for call in script.invocations if call.name == "target_sources"),
        errors=tuple(script.errors),
        unknown_tiling=tuple(unknown_tiling),
        unknown_dependencies=(*hidden, *_unknown(dependencies, DEPENDENCIES)),
    )


def _run(tree: Tree, directory: str) -> tuple[Script, list[Invocation]]:
    """Runs both files. Also gives the calls that add sources, of the first file that makes any."""
    script = Script(tree, _WANTED)
    module_calls: list[Invocation] = []
    for file in cmake_files(directory):
        if tree.has_entry(file):
            script.run_file(file)
            # The second file starts with the variables as they were at its add_subdirectory().
            inherited = script.inherited
            script.variables = inherited.get(HOST_DIR, inherited.get(None, script.variables))
        if not module_calls:
            module_calls = [call for call in script.invocations if call.name in _MODULE_COMMANDS]
    return script, module_calls


def _hidden_calls(script: Script, directory: str, module_calls: Sequence[Invocation]) -> list[Problem]:
    """The places where code that was not read may add the operator's sources."""
    problems = []
    # A project's root includes the SDK's scripts, which are not in the tree.
    if not module_calls and directory != ".":
        message = "this include() was not found, and may be what adds the operator's sources; give its path from here"
        problems += [Problem(unread.file, unread.line, message) for unread in script.unread_files]
    for command in script.unfollowed:
        message = f"{command.reason}; write the command out"
        problems.append(Problem(command.file, command.line, message))
    return problems


def _declared_dependencies(script: Script, directory: str) -> list[Word | Opaque]:
    """The dependencies that are declared outside the calls that add sources."""
    dependencies: list[Word | Opaque] = []
    for call in script.invocations:
        if call.name == "add_dependent_ops":
            dependencies += call.arguments
    variable = os.path.basename(directory) + _DEPENDS_SUFFIX
    for name, values in script.assignments:
        if name == variable:
            dependencies += values
    return dependencies


class _Arguments:
    """The arguments of a call, sorted by keyword as cmake_parse_arguments sorts them."""

    def __init__(self, arguments: Iterable[Word | Opaque]) -> None:
        self.keywords: dict[str, Word] = {}
        self.unplaced: list[Opaque] = []  # computed arguments that may hold keywords themselves
        self._lists: dict[str, list[Word | Opaque]] = {}
        self._current: str | None = None
        for argument in arguments:
            if isinstance(argument, Word):
                self._take_word(argument)
            elif self._current is None or _LIST_KEYWORDS.intersection(argument.hints):
                self.unplaced.append(argument)
            else:
                self._append(argument)

    def after(self, keyword: str) -> list[Word | Opaque]:
        return self._lists.get(keyword, [])

    def _take_word(self, word: Word) -> None:
        if word.text in _LIST_KEYWORDS or word.text in _SINGLE_KEYWORDS:
            self._current = word.text
            self.keywords[word.text] = word
        elif word.text == "HOSTNAME" and self._current is None:
            self._current = word.text
        elif word.text:  # CMake drops the empty elements of a call.
            self._append(word)

    def _append(self, value: Word | Opaque) -> None:
        if self._current is not None:
            self._lists.setdefault(self._current, []).append(value)
        if self._current in _SINGLE_KEYWORDS:
            self._current = None


def _unknown(values: Elements, what: str) -> list[Problem]:
    problems = []
    for value in values:
        if isinstance(value, Opaque):
            message = f"cannot tell {what}: {value.reason}; spell the list out with set()"
            problems.append(Problem(value.file, value.line, message))
    return problems
