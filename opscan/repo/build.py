"""What an operator's CMakeLists.txt tells the build: tiling directories and dependencies."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from opscan.cmake.script import CMAKE_FILE as CMAKE_FILE
from opscan.cmake.script import Invocation, Script
from opscan.cmake.values import Elements, Opaque, Word, words_in
from opscan.facts import Problem
from opscan.repo.layout import HOST_DIR
from opscan.socs import SocTable
from opscan.tree import Tree
from opscan.tree.paths import join

BY_ARCH, BY_SOC, TILING_DIR, DEPENDENCIES = "NPU_ARCH", "COMPUTE_UNIT", "TILING_DIR", "DEPENDENCIES"

_MODULE_COMMANDS = frozenset({"add_all_modules_sources", "add_modules_sources"})
_WANTED = _MODULE_COMMANDS | {"target_sources", "add_dependent_ops"}
_LIST_KEYWORDS = frozenset({"OPTYPE", "ACLNNTYPE", "DIR", BY_ARCH, BY_SOC, TILING_DIR, DEPENDENCIES})
_DEPENDS_SUFFIX = "_depends"  # ops-transformer and its offspring declare with set(<op>_depends ...)
_SINGLE_KEYWORDS = frozenset({"DISABLE_IN_OPP", "HOSTCPU"})
_ANY_KEYWORD = ""
_HIDDEN_CALL = "this include() was not found, and may be what adds the operator's sources; give its path from here"


class ModuleCall(NamedTuple):
    """One call of add_modules_sources or add_all_modules_sources whose keys and directories are known."""

    file: str
    line: int
    keyword: Word | None  # the NPU_ARCH or COMPUTE_UNIT that the keys follow
    keys: tuple[Word, ...]
    directories: tuple[Word, ...]

    @property
    def is_paired(self) -> bool:
        return len(self.keys) == len(self.directories)

    def mismatch(self) -> Problem:
        keyword = self.keyword.text if self.keyword else BY_SOC
        counts = f"{keyword} has {len(self.keys)} and {TILING_DIR} has {len(self.directories)} entries"
        return Problem(
            self.file, self.line, f"{counts}, so CMake stops with a fatal error; give each key one directory"
        )

    def directories_for(self, soc: str, table: SocTable) -> list[str]:
        """An entry for the SoC's arch hides one for its own name."""
        keys = [each.text for each in self.keys]
        wanted = arch if (arch := table.arch_of(soc)) in keys else soc
        return [each.text for key, each in zip(keys, self.directories, strict=False) if key == wanted]


class Build(NamedTuple):
    calls: tuple[ModuleCall, ...]
    dependencies: tuple[str, ...]  # names of operators, or paths of directories
    by_hand: tuple[Invocation, ...]  # the calls of target_sources
    errors: tuple[Problem, ...]  # files that cannot be read at all
    unknown_tiling: tuple[Problem, ...]
    unknown_dependencies: tuple[Problem, ...]

    @property
    def tiling_problems(self) -> tuple[Problem, ...]:
        return (*self.errors, *self.unknown_tiling, *(each.mismatch() for each in self.calls if not each.is_paired))

    def depends_on(self, directory: str) -> bool:
        return any(dependency_means(each, directory) for each in self.dependencies)

    def tiling_dirs(self, soc: str, table: SocTable) -> list[str]:
        return sorted({each for call in self.calls if call.is_paired for each in call.directories_for(soc, table)})


def dependency_means(dependency: str, directory: str) -> bool:
    """A dependency is a name, or a path to a directory or one above it. ops-nn writes that `matmul.common`."""
    path = dependency.replace(".", "/").strip("/")
    return dependency == os.path.basename(directory) or ("/" in path and f"/{path}/" in f"/{directory}/")


def cmake_files(directory: str) -> tuple[str, str]:
    """The two files that may add an operator's sources: its own, and that of its op_host/."""
    return join(directory, CMAKE_FILE), join(directory, f"{HOST_DIR}/{CMAKE_FILE}")


def _run(tree: Tree, directory: str) -> tuple[Script, list[Invocation]]:
    """The script after both files, and the calls that add sources: those of the first file that makes any."""
    script = Script(tree, _WANTED)
    invocations: list[Invocation] = []
    for file in cmake_files(directory):
        if tree.has_entry(file):
            script.run_file(file)
            script.variables = script.inherited.get(HOST_DIR, script.inherited.get(None, script.variables))
        invocations = invocations or [each for each in script.invocations if each.name in _MODULE_COMMANDS]
    return script, invocations


def read_build(tree: Tree, directory: str) -> Build:
    """Reads the operator's CMake files."""
    script, invocations = _run(tree, directory)
    calls = []
    # A project's root includes the SDK's scripts, which are not in the tree.
    unread = () if invocations or directory == "." else script.unread_files
    hidden = [Problem(each.file, each.line, _HIDDEN_CALL) for each in unread]
    hidden += [Problem(each.file, each.line, f"{each.reason}; write the command out") for each in script.unfollowed]
    unknown_tiling = list(hidden)
    dependencies = [each for call in script.invocations if call.name == "add_dependent_ops" for each in call.arguments]
    declared = os.path.basename(directory) + _DEPENDS_SUFFIX
    dependencies += [each for name, values in script.assignments if name == declared for each in values]
    for invocation in invocations:
        keywords, lists = _by_keyword(invocation.arguments)
        keyword = BY_ARCH if lists.get(BY_ARCH) else BY_SOC
        keys, directories = lists.get(keyword, []), lists.get(TILING_DIR, [])
        dependencies += [*lists.get(DEPENDENCIES, []), *lists.get(_ANY_KEYWORD, [])]
        unknown = [
            *_unknown(keys, keyword),
            *_unknown(directories, TILING_DIR),
            *_unknown(lists.get(_ANY_KEYWORD, []), "the arguments"),
        ]
        unknown_tiling += unknown
        if not unknown:
            calls.append(
                ModuleCall(
                    invocation.file, invocation.line, keywords.get(keyword), words_in(keys), words_in(directories)
                )
            )
    return Build(
        tuple(calls),
        tuple(dict.fromkeys(each.text for each in words_in(dependencies))),
        tuple(each for each in script.invocations if each.name == "target_sources"),
        tuple(script.errors),
        tuple(unknown_tiling),
        (*hidden, *_unknown(dependencies, DEPENDENCIES)),
    )


def _by_keyword(arguments: Iterable[Word | Opaque]) -> tuple[dict[str, Word], dict[str, list[Word | Opaque]]]:
    """As cmake_parse_arguments does. Under _ANY_KEYWORD are the computed arguments that may hold keywords."""
    keywords: dict[str, Word] = {}
    lists: dict[str, list[Word | Opaque]] = {}
    current = None
    for each in arguments:
        if isinstance(each, Word) and each.text in _LIST_KEYWORDS | _SINGLE_KEYWORDS:
            keywords[current := each.text] = each
        elif isinstance(each, Opaque) and (current is None or _LIST_KEYWORDS.intersection(each.hints)):
            lists.setdefault(_ANY_KEYWORD, []).append(each)
        elif isinstance(each, Word) and each.text == "HOSTNAME" and current is None:
            current = each.text
        elif current and (isinstance(each, Opaque) or each.text):  # the call drops empty elements
            lists.setdefault(current, []).append(each)
            current = None if current in _SINGLE_KEYWORDS else current
    return keywords, lists


def _unknown(values: Elements, what: str) -> list[Problem]:
    opaque = (each for each in values if isinstance(each, Opaque))
    return [
        Problem(each.file, each.line, f"cannot tell {what}: {each.reason}; spell the list out with set()")
        for each in opaque
    ]
