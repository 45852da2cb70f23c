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
from opscan.facts import ListedName, Problem
from opscan.limits import LimitExceeded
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


class MarkedList(NamedTuple):
    soc: str
    file: str
    line: int  # of the marker
    names: tuple[ListedName, ...]
    is_complete: bool


class MarkedLists:
    """All marked lists of a repository. Without `[ci] list-files` nothing is read."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self.files: list[str] = []  # those that have a marker, or should have one
        self.lists: list[MarkedList] = []
        self.problems: list[Problem] = []  # why the lists may be incomplete
        self._doubted_files: set[str] = set()  # a whole list may be missing from these
        self._by_build: dict[Build, list[MarkedList]] = {}
        self._operators: dict[tuple[str, bool], list[Operator]] = {}
        for pattern in repository.config.ci.list_files:
            self._read_matching(pattern)

    @property
    def socs(self) -> list[str]:
        """The SoCs that have a list, even an empty one."""
        return sorted({marked.soc for marked in self.lists})

    def names_for(self, soc: str) -> list[ListedName]:
        """The names in all lists for a SoC."""
        names = (name for marked in self.lists if marked.soc == soc for name in marked.names)
        return list(dict.fromkeys(names))

    def operators_named(self, listed: ListedName) -> list[Operator]:
        """The operators that a name in a list stands for. The built-in tree goes first."""
        name = listed.name
        found = self._operators_in_tree(name, False) or self._operators_in_tree(name, True)
        return self._of_own_build(listed, found)

    def name_to_write(self, listed: ListedName) -> str | None:
        """The name that the build takes, if it is sure to pass over the one that is listed."""
        builds = self._repository.builds
        operators = self.operators_named(listed)
        names = set(map(self._repository.name_of, operators))
        if len(names) != 1 or listed.name in names or listed.name.upper() == _EVERY_OPERATOR:
            return None
        return names.pop() if builds.of(operators[0].directory).names.value else None

    def _of_own_build(self, listed: ListedName, operators: list[Operator]) -> list[Operator]:
        """Where several builds have an operator of one name, a list means that of its own."""
        directory = self._repository.builds.of(listed.file).directory
        return [found for found in operators if is_within(found.path, directory)] or operators

    def mentions_of(self, operator: Operator, soc: str) -> list[ListedName]:
        """Where the lists for a SoC name an operator. It does not look up the other names."""
        spellings = {operator.name, self._repository.name_of(operator), *operator.types}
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

    def of_build(self, operator: Operator) -> list[MarkedList]:
        """The lists that count for an operator's build."""
        if not self.lists:
            return []
        build = self._repository.builds.of(operator.directory)
        if build not in self._by_build:
            files = {file for file in self.files if self._is_for(file, build)}
            self._by_build[build] = [marked for marked in self.lists if marked.file in files]
        return self._by_build[build]

    def leaving_out(self, operator: Operator, soc: str) -> MarkedList | None:
        """The list that keeps an operator from being built for a SoC, if one is sure to.

        If the build has lists only for other SoCs, it is the first of those.
        """
        lists = self.of_build(operator)
        for_soc = [marked for marked in lists if marked.soc == soc]
        if not lists or not all(marked.is_complete for marked in for_soc):
            return None
        builds = self._repository.builds
        for file in self._doubted_files:
            if is_within(operator.directory, builds.of(file).directory):
                return None
        name = self._repository.name_of(operator)
        names = [listed for marked in for_soc for listed in marked.names]
        if any(listed.name == name for listed in names):
            return None
        for listed in names:
            meant = self._operators_in_tree(listed.name, operator.is_experimental)
            if name in map(self._repository.name_of, meant):
                return None
        return (for_soc or lists)[0]

    def _is_for(self, file: str, build: "Build") -> bool:
        """A script may also stand above the build that it starts, and name its operators."""
        builds = self._repository.builds
        home = builds.of(file)
        if home is build or not is_within(build.directory, home.directory):
            return home is build
        lists = [marked for marked in self.lists if marked.file == file]
        for listed in (name for marked in lists for name in marked.names):
            owners = {builds.of(found.directory) for found in self.operators_named(listed)}
            if build in owners and home not in owners:
                return True
        return False

    def unread_markers(self, builds: Iterable["Build"]) -> list[Problem]:
        """The first marker of each file of these builds that `list-files` does not name."""
        found = {}
        for build in builds:
            for file in {*build.files.cmake, *build.files.scripts}.difference(self.files):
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
            self._doubt(CONFIG_FILE, self._line_in_config(), message)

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
            text = self._repository.tree.text(file)
            self._take_lists(ListFile(file, text, self._repository.table))
        except (Unreadable, LimitExceeded) as error:
            self._doubt(file, 1, str(error))
        except cmake.CMakeSyntaxError as error:
            self._doubt(file, error.line, str(error))

    def _take_lists(self, source: "ListFile") -> None:
        if not source.markers:
            message = f"ci.list-files names this file, but no comment such as {_EXAMPLE} "
            self._doubt(source.file, 1, message + "marks a list in it")
        markers = []
        socs_by_line: dict[int, list[str]] = {}
        for line, comment in source.markers.items():
            socs = self._socs_of_marker(source.file, line, comment)
            statement = source.statement_below(line)
            if isinstance(statement, Problem):
                self._doubt(source.file, line, statement.message)
            else:
                markers += [(line, soc, statement) for soc in dict.fromkeys(socs)]
                socs_by_line.setdefault(statement.line, []).extend(socs)
        problems: dict[int, Problem] = {}  # one for each line is enough
        for line, soc, statement in markers:
            contents = dict.fromkeys(source.contents(statement, soc, socs_by_line))
            names = tuple(found for found in contents if isinstance(found, ListedName))
            self.lists.append(
                MarkedList(soc, source.file, line, names, len(names) == len(contents))
            )
            for found in contents:
                if isinstance(found, Problem):
                    problems.setdefault(found.line, found)
        self.problems += problems.values()

    def _socs_of_marker(self, file: str, line: int, comment: str) -> list[str]:
        from opscan.builds.list_files import socs_meant

        table = self._repository.table
        marker = _MARKER.search(comment)
        if marker is None:
            self._doubt(file, line, f"this marker names no SoC in the form {_EXAMPLE}")
            return []
        socs: list[str] = []
        for typed in re.findall(r"[\w-]+", marker["socs"]):
            meant = socs_meant(typed, table)
            socs += meant
            if not meant:
                self._doubt(file, line, _unknown_soc(typed, table))
        if not set(socs_meant(marker["next_word"], table)) <= set(socs):
            self._doubt(file, line, "put commas between the SoCs of this marker")
        return socs

    def _doubt(self, file: str, line: int, message: str) -> None:
        self.problems.append(Problem(file, line, message))
        self._doubted_files.add(file)


def _unknown_soc(typed: str, table: SocTable) -> str:
    message = f'this marker names "{typed}", which is not a known SoC'
    if suggestions := table.suggest(typed):
        return f"{message}; did you mean {' or '.join(suggestions)}?"
    return f"{message}; write one that `opscan socs` lists"
