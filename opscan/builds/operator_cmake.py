"""What an operator's own CMake files tell the build: tiling directories and dependencies."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from opscan.builds.build import MODULE_MACROS, Build
from opscan.builds.call_arguments import DEPENDENCIES, ModuleArguments
from opscan.builds.files import BuildFiles
from opscan.builds.tiling_macro import BY_ARCH as BY_ARCH
from opscan.builds.tiling_macro import BY_SOC as BY_SOC
from opscan.builds.tiling_macro import TILING_DIR as TILING_DIR
from opscan.builds.tiling_macro import TilingMacro
from opscan.cmake import CMAKE_FILE, Elements, Invocation, Opaque, Script, Word, words_in
from opscan.config import CONFIG_FILE
from opscan.facts import Problem
from opscan.layout.directories import way_to
from opscan.model import Repository
from opscan.socs import SocTable
from opscan.tree import Tree
from opscan.tree.paths import is_within, join

_WANTED = frozenset({*MODULE_MACROS, "target_sources", "add_dependent_ops"})
_REFERENCE = re.compile(r"\$\{(\w+)\}")
_SETS_VARIABLE = r"(?i:\bset\s*\(|\blist\s*\(\s*APPEND\s)\s*"
_FROM_OUTSIDE = ("CMAKE_", "PROJECT_")
# Some builds declare dependencies with set(<operator>_depends ...).
DEPENDS_SUFFIX = "_depends"


class ModuleCall(NamedTuple):
    """One call that adds an operator's sources, and whose keys and directories are known."""

    file: str
    line: int
    command: str
    macro: TilingMacro | None  # None if the tree does not define the command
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
            f"{self.keyword_name} has {len(self.keys)} "
            f"and {TILING_DIR} has {len(self.directories)} "
            "entries, so CMake stops with a fatal error; give each key one directory"
        )
        return Problem(self.file, self.line, message)

    def directories_for(self, soc: str, table: SocTable) -> list[str]:
        """The directories that the build's macro picks from this call for a SoC."""
        macro = self.macro or TilingMacro(self.command, "", 0, table)
        positions = macro.picks(self.keyword_name, [key.text for key in self.keys], soc)
        return [
            self.directories[position].text
            for position in positions
            if position < len(self.directories)
        ]


class OperatorCMake(NamedTuple):
    """The CMakeLists.txt of one operator directory, and that of its host directory."""

    tree: Tree  # from which they were read
    calls: tuple[ModuleCall, ...]
    dependencies: tuple[str, ...]  # names of operators, or paths of directories
    dependency_words: tuple[Word, ...]  # those at which the build stops if they name nothing
    by_hand: tuple[Invocation, ...]  # the calls of target_sources
    errors: tuple[Problem, ...]  # files that cannot be read at all
    hidden_calls: tuple[Problem, ...]  # code that was not read, and may add the operator's sources
    unknown_tiling: tuple[Problem, ...]

    @property
    def tiling_problems(self) -> tuple[Problem, ...]:
        mismatches = [call.mismatch() for call in self.calls if not call.is_paired]
        return (*self.errors, *self.unknown_tiling, *mismatches)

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


def read_operator_cmake(repository: Repository, tree: Tree, directory: str) -> OperatorCMake:
    script = run_operator_cmake(repository, tree, directory, _WANTED)
    if _needs_variables_from_above(repository, script, directory):
        project = repository.builds.of(directory).project
        holder = directory
        if not tree.has_entry(join(directory, CMAKE_FILE)):
            holder = repository.layout.host_dir(directory)
        script = project.run(holder, _WANTED, skipping=_not_run(repository, directory), tree=tree)
    module_calls = [call for call in script.invocations if call.name in MODULE_MACROS]
    # The host directory's file counts only if the operator's own makes no call.
    module_calls = [call for call in module_calls if call.directory == directory] or module_calls
    build = repository.builds.of(directory)
    hidden = _hidden_calls(build, script, directory, module_calls)
    required: list[Word | Opaque] = []
    for invocation in script.invocations:
        if invocation.name == "add_dependent_ops":
            required += invocation.arguments
    optional = _listed_in_variable(script, directory)
    unknown_tiling = list(hidden)
    calls = []
    for invocation in module_calls:
        macro = build.macro(invocation.name)
        arguments = ModuleArguments(invocation.arguments, macro)
        named = [*arguments.after(DEPENDENCIES), *arguments.unplaced]
        if macro and macro.takes(DEPENDENCIES) is False:
            optional += named
        else:
            required += named
        call, problems = _read_call(build, invocation, arguments)
        unknown_tiling += problems
        if call is not None:
            calls.append(call)
    dependencies = [*required, *optional]
    return OperatorCMake(
        tree=tree,
        calls=tuple(calls),
        dependencies=tuple(dict.fromkeys(word.text for word in words_in(dependencies))),
        dependency_words=words_in(required),
        by_hand=tuple(call for call in script.invocations if call.name == "target_sources"),
        errors=tuple(script.errors),
        hidden_calls=tuple(hidden),
        unknown_tiling=tuple(unknown_tiling),
    )


def run_operator_cmake(
    repository: Repository,
    tree: Tree,
    directory: str,
    wanted: Collection[str],
    given: Mapping[str, str] | None = None,
) -> Script:
    """Runs the operator's own file and that of its host directory, without the files above them."""
    top = repository.builds.of(directory).directory
    script = Script(tree, wanted, given=given, top=top, skipping=_not_run(repository, directory))
    for file in repository.layout.cmake_files_of(directory):
        # The first file usually adds the second, which then sees its variables.
        if tree.has_entry(file) and file not in script.files:
            script.run_file(file)
    return script


def _not_run(repository: Repository, directory: str) -> list[str]:
    """The subdirectories that have no say in the operator's host code."""
    layout = repository.layout
    return [
        "tests",
        *(name for name in layout.entries(directory)[0] if name not in layout.host_names),
    ]


def _needs_variables_from_above(repository: Repository, script: Script, directory: str) -> bool:
    """Whether the keys or dependencies use a variable that only a file above sets.

    Running those files is slow, and few operators need it.
    """
    files = repository.builds.of(directory).files
    names = "|".join(_unset_variables(script, files))
    if not names:
        return False
    setting = re.compile(rf"{_SETS_VARIABLE}(?:{names})\s")
    categories = [step for step in way_to(directory)[:-1] if is_within(step, files.directory)]
    above = [join(category, CMAKE_FILE) for category in categories]
    return files.first(setting, [*above, *files.cmake]) is not None


def _unset_variables(script: Script, files: BuildFiles) -> list[str]:
    """The variables without a value, on the lines that give the keys and dependencies."""
    used = set()
    for call in script.invocations:
        if call.name not in MODULE_MACROS:
            continue
        arguments = ModuleArguments(call.raw_arguments)
        for value in arguments.unknown_after(BY_ARCH, BY_SOC, TILING_DIR, DEPENDENCIES):
            lines = files.text(value.file).split("\n")
            used.update(_REFERENCE.findall("".join(lines[value.line - 1 : value.line])))
    own = [name for name in used if not name.startswith(_FROM_OUTSIDE)]
    return sorted(name for name in own if script.value(name) is None)


def _read_call(
    build: Build, invocation: Invocation, arguments: ModuleArguments
) -> tuple[ModuleCall | None, list[Problem]]:
    """The call, unless its lists are not known; and what cannot be told about it."""
    macro = build.macro(invocation.name)
    call = ModuleCall(invocation.file, invocation.line, invocation.name, macro, None, (), ())
    if build.overrides.tiling in ("table", "none") or (macro and macro.takes_keys is False):
        return call, []
    keyword = BY_SOC
    if arguments.after(BY_ARCH):
        keyword = BY_ARCH
    unknown = [
        *_unknown(arguments.after(keyword), keyword),
        *_unknown(arguments.after(TILING_DIR), TILING_DIR),
        *_unknown(arguments.unplaced, "the arguments"),
    ]
    if unknown:
        return None, unknown
    call = call._replace(
        keyword=arguments.keywords.get(keyword),
        keys=words_in(arguments.after(keyword)),
        directories=words_in(arguments.after(TILING_DIR)),
    )
    return call, _misread_keys(call)


def _misread_keys(call: ModuleCall) -> list[Problem]:
    macro = call.macro
    if macro is None:
        return []
    name = f"{macro.name} ({macro.file}:{macro.line})"
    if call.keyword_name == BY_ARCH and macro.takes_npu_arch is False:
        message = f"{name} does not take the keyword {BY_ARCH}; name the SoCs under {BY_SOC}"
    elif not macro.is_sure_of(call.keyword_name, [key.text for key in call.keys]):
        message = (
            f"cannot tell how {name} reads these keys; "
            f"give tiling-keys under [[build]] in {CONFIG_FILE}"
        )
    else:
        return []
    return [Problem(call.file, call.line, message)]


def _hidden_calls(
    build: Build, script: Script, directory: str, module_calls: Sequence[Invocation]
) -> list[Problem]:
    """The places where code that was not read may add the operator's sources."""
    problems = []
    if script.unread_files and not module_calls and not includes_sdk_scripts(build, directory):
        message = (
            "this include() was not found, "
            "and may be what adds the operator's sources; give its path from here"
        )
        problems += [Problem(unread.file, unread.line, message) for unread in script.unread_files]
    for command in script.unfollowed:
        message = f"{command.reason}; write the command out"
        problems.append(Problem(command.file, command.line, message))
    return problems


def includes_sdk_scripts(build: Build, directory: str) -> bool:
    """Whether it is the top of a CMake project, where a script that is not found is the SDK's."""
    commands = build.files.commands(join(directory, CMAKE_FILE))
    return directory == "." or any(command.name == "project" for command in commands)


def _listed_in_variable(script: Script, directory: str) -> list[Word | Opaque]:
    """The dependencies in `<operator>_depends`. The build passes over those that do not exist."""
    dependencies: list[Word | Opaque] = []
    variable = os.path.basename(directory) + DEPENDS_SUFFIX
    for name, values in script.assignments:
        if name == variable:
            dependencies += values
    return dependencies


def _unknown(values: Elements, what: str) -> list[Problem]:
    problems = []
    for value in values:
        if isinstance(value, Opaque):
            message = f"cannot tell {what}: {value.reason}; spell the list out with set()"
            problems.append(Problem(value.file, value.line, message))
    return problems
