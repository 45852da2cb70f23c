"""The lists of operators that a project keeps by hand, one for each SoC.

A comment `# opscan: builds=SOC` marks the statement below it,
in a file that `[ci] list-files` names.
"""

import os
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from opscan import cmake
from opscan.config import CONFIG_FILE
from opscan.definitions.operator import Operator
from opscan.facts import Problem
from opscan.lookup.names import lookup
from opscan.model import Repository
from opscan.socs import SocTable
from opscan.tree import Unreadable, patterns
from opscan.tree.paths import is_within

if TYPE_CHECKING:
    from opscan.builds.build import Build
    from opscan.builds.list_files import ListFile

_MARKER = re.compile(
    r"""
    opscan: \s* builds \s* = \s*
    (?P<socs> [\w-]+ (?: \s* [,;，] \s* [\w-]+ )* )
    \s* (?P<next_word> [\w-]* )         # a remark may follow
    """,
    re.VERBOSE,
)
_MARKER_LINE = re.compile(r"#[ \t]*opscan:[ \t]*builds[ \t]*=")
_EVERY_OPERATOR = "ALL"
_EXAMPLE = "`# opscan: builds=ascend950`"


class ListedName(NamedTuple):
    name: str
    file: str
    line: int


class MarkedList(NamedTuple):
    soc: str
    file: str
    line: int  # of the marker
    names: tuple[ListedName, ...]


class MarkedLists:
    """All marked lists of a repository. Without `[ci] list-files` nothing is read."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self.files: list[str] = []  # those that have a marker, or should have one
        self.lists: list[MarkedList] = []
        self.problems: list[Problem] = []  # why the lists may be incomplete
        self._operators: dict[tuple[str, bool], list[Operator]] = {}
        for pattern in repository.config.ci.list_files:
            self._read_matching(pattern)

    @property
    def socs(self) -> list[str]:
        """The SoCs that have a list, even an empty one."""
        return sorted({marked.soc for marked in self.lists})

    def names_for(self, soc: str) -> list[ListedName]:
        """The names in all lists for a SoC."""
        return [name for marked in self.lists if marked.soc == soc for name in marked.names]

    def operators_for(self, soc: str, experimental: bool = False) -> list[Operator]:
        """The operators of one tree that the lists for a SoC name, each once."""
        found = {}
        for listed in self.names_for(soc):
            in_tree = self._operators_in_tree(listed.name, experimental)
            for operator in self._of_own_build(listed, in_tree):
                found[operator.path, operator.name] = operator
        return list(found.values())

    def operators_named(self, listed: ListedName) -> list[Operator]:
        """The operators that a name in a list stands for. The built-in tree goes first."""
        name = listed.name
        found = self._operators_in_tree(name, False) or self._operators_in_tree(name, True)
        return self._of_own_build(listed, found)

    def name_to_write(self, listed: ListedName) -> str | None:
        """The name that the build takes, if it is sure to pass over the one that is listed."""
        builds = self._repository.builds
        operators = self.operators_named(listed)
        names = set(map(builds.name_of, operators))
        if len(names) != 1 or listed.name in names or listed.name.upper() == _EVERY_OPERATOR:
            return None
        return names.pop() if builds.of(operators[0].directory).names.value else None

    def _of_own_build(self, listed: ListedName, operators: list[Operator]) -> list[Operator]:
        """Where several builds have an operator of one name, a list means that of its own."""
        directory = self._repository.builds.of(listed.file).directory
        return [found for found in operators if is_within(found.path, directory)] or operators

    def mentions_of(self, operator: Operator, soc: str) -> list[ListedName]:
        """Where the lists for a SoC name an operator. It does not look up the other names."""
        spellings = {operator.name, self._repository.builds.name_of(operator), *operator.types}
        mentions = []
        for listed in self.names_for(soc):
            may_mean_it = (
                listed.name in spellings
                or "/" in listed.name
                or listed.name.upper() == _EVERY_OPERATOR
            )
            if may_mean_it and operator in self.operators_named(listed):
                mentions.append(listed)
        return mentions

    def leaves_out(self, operator: Operator, soc: str) -> bool:
        """Whether the operator's build has lists, and none of them has it built for the SoC."""
        builds = self._repository.builds
        has_lists = any(
            is_within(operator.path, builds.of(marked.file).directory) for marked in self.lists
        )
        return has_lists and not operator.is_experimental and not self.mentions_of(operator, soc)

    def unread_markers(self, builds: Iterable["Build"]) -> list[Problem]:
        """The first marker of each file of these builds that `list-files` does not name."""
        found = {}
        for build in builds:
            for file in {*build.cmake_files, *build.scripts}.difference(self.files):
                text = build.files.text(file)
                if marker := _MARKER_LINE.search(text):
                    message = (
                        "this marker has no effect; "
                        f'add "{file}" to list-files under [ci] in {CONFIG_FILE}'
                    )
                    found[file] = Problem(file, text.count("\n", 0, marker.start()) + 1, message)
        return sorted(found.values())

    def _operators_in_tree(self, name: str, experimental: bool) -> list[Operator]:
        if (name, experimental) not in self._operators:
            found = lookup(self._repository, name, experimental)
            if not found and name.upper() == _EVERY_OPERATOR:
                found = self._repository.inventory.operators(experimental)
            in_tree = [operator for operator in found if operator.is_experimental == experimental]
            self._operators[name, experimental] = in_tree
        return self._operators[name, experimental]

    def _read_matching(self, pattern: str) -> None:
        tree = self._repository.tree
        if tree.is_file(pattern):
            self._read(pattern)
            return
        fixed_start = re.split(r"[*?\[]", pattern)[0]
        top = pattern if tree.is_directory(pattern) else os.path.dirname(fixed_start) or "."
        matching = [
            file for file in self._repository.layout.files(top) if patterns.matches(file, [pattern])
        ]
        marked = [file for file in matching if self._may_have_marker(file)]
        for file in marked:
            self._read(file)
        if not marked:
            lack = f"no file with a marker such as {_EXAMPLE}" if matching else "no file"
            message = f"ci.list-files has {pattern!r}, which matches {lack}"
            self.problems.append(Problem(CONFIG_FILE, self._line_in_config(), message))

    def _may_have_marker(self, file: str) -> bool:
        """A pattern may also match documents that show a marker, and files that are not text."""
        from opscan.builds.list_files import may_have_marker

        if patterns.matches(file, self._repository.config.ci.documentation):
            return False
        try:
            return may_have_marker(self._repository.tree.read(file))
        except Unreadable:
            return False

    def _line_in_config(self) -> int:
        before, _, _ = self._repository.tree.text(CONFIG_FILE).partition("list-files")
        return before.count("\n") + 1

    def _read(self, file: str) -> None:
        from opscan.builds.list_files import ListFile  # most repositories have no lists

        if file in self.files:
            return
        self.files.append(file)
        try:
            source = ListFile(file, self._repository.tree.text(file))
        except Unreadable as error:
            self.problems.append(Problem(file, 1, str(error)))
            return
        except cmake.CMakeSyntaxError as error:
            self.problems.append(Problem(file, error.line, str(error)))
            return
        if not source.markers:
            message = (
                "ci.list-files names this file, "
                f"but no comment such as {_EXAMPLE} marks a list in it"
            )
            self.problems.append(Problem(file, 1, message))
        for line, comment in source.markers.items():
            self._take_marker(source, line, comment)

    def _take_marker(self, source: "ListFile", line: int, comment: str) -> None:
        marker = _MARKER.search(comment)
        if marker is None:
            self.problems.append(
                Problem(source.file, line, f"this marker names no SoC in the form {_EXAMPLE}")
            )
            return
        socs: list[str] = []
        for typed in re.findall(r"[\w-]+", marker["socs"]):
            meant = _socs_meant(typed, self._repository.table)
            socs += meant
            if not meant:
                self.problems.append(
                    Problem(source.file, line, _unknown_soc(typed, self._repository.table))
                )
        if not set(_socs_meant(marker["next_word"], self._repository.table)) <= set(socs):
            self.problems.append(
                Problem(source.file, line, "put commas between the SoCs of this marker")
            )
        words, problems = source.list_below(line)
        names = tuple(ListedName(word.text, source.file, word.line) for word in words)
        self.problems += [problem for problem in problems if problem not in self.problems]
        self.lists += [MarkedList(soc, source.file, line, names) for soc in dict.fromkeys(socs)]


def _socs_meant(typed: str, table: SocTable) -> tuple[str, ...]:
    if soc := table.find_soc(typed):
        return (soc,)
    return table.socs_of(typed.lower())


def _unknown_soc(typed: str, table: SocTable) -> str:
    message = f'this marker names "{typed}", which is not a known SoC'
    if suggestions := table.suggest(typed):
        return f"{message}; did you mean {' or '.join(suggestions)}?"
    return f"{message}; write one that `opscan socs` lists"
