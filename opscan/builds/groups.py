"""Groups: directories that hold several operators, and that the build takes under one name."""

import os
import re

from opscan.builds.conventions import NAMES_VARIABLE
from opscan.builds.files import BuildFiles, Fact
from opscan.cmake import CMAKE_FILE, Command
from opscan.layout.directories import EXPERIMENTAL, Layout
from opscan.tree.paths import join, parent


class Groups:
    """Finds the groups of one build."""

    def __init__(self, files: BuildFiles, layout: Layout) -> None:
        self._files = files
        self._layout = layout
        self._filters: dict[str, int | None] = {}

    def holding(self, directory: str) -> Fact[str] | None:
        """The directory of the outermost group above an operator directory."""
        for candidate in self._above(directory):
            category = parent(candidate)
            if line := self._filter_in(category):
                return Fact(candidate, join(category, CMAKE_FILE), line)
            if self._looks_like_group(candidate, directory):
                return Fact(candidate)
        return None

    def _above(self, directory: str) -> list[str]:
        """The directories between the top of the build and an operator, the outermost first."""
        above = []
        while directory not in (self._files.directory, "."):
            directory = parent(directory)
            if (
                directory not in (self._files.directory, ".")
                and os.path.basename(directory) != EXPERIMENTAL
            ):
                above.append(directory)
        return above[::-1]

    def _filter_in(self, category: str) -> int | None:
        """The line where a category compares its children with the names of --ops=."""
        if category not in self._filters:
            file = join(category, CMAKE_FILE)
            self._filters[category] = None
            if NAMES_VARIABLE in self._files.text(file):
                self._filters[category] = _line_of_filter(self._files.commands(file))
        return self._filters[category]

    def _looks_like_group(self, candidate: str, directory: str) -> bool:
        """Whether a directory stands among operators, and all of its own are named after it."""
        prefix = os.path.basename(candidate) + "_"
        category = parent(candidate)
        if category == self._files.directory or not os.path.basename(directory).startswith(prefix):
            return False
        members = [child for child in self._children(candidate) if self._layout.parts_of(child)]
        if not all(os.path.basename(member).startswith(prefix) for member in members):
            return False
        neighbours = [child for child in self._children(category) if child != candidate]
        operators = [neighbour for neighbour in neighbours if self._layout.parts_of(neighbour)]
        return len(operators) * 2 > len(neighbours)

    def _children(self, directory: str) -> list[str]:
        paths = [join(directory, name) for name in self._layout.entries(directory)[0]]
        return [path for path in paths if not self._layout.is_skipped(path)]


def _line_of_filter(commands: list[Command]) -> int | None:
    """Looks for a loop variable that is found among the names, and added as a subdirectory."""
    loop_variables: set[str] = set()
    compared: dict[str, int] = {}
    for command in commands:
        words = _words(command)
        if command.name == "foreach" and command.arguments:
            loop_variables.add(command.arguments[0].text)
            compared.pop(command.arguments[0].text, None)
        elif command.name in ("if", "elseif", "list") and NAMES_VARIABLE in words:
            compared |= dict.fromkeys(words & loop_variables, command.line)
        elif command.name == "add_subdirectory" and (added := words & compared.keys()):
            return compared[min(added)]
    return None


def _words(command: Command) -> set[str]:
    return {word for argument in command.arguments for word in re.findall(r"\w+", argument.text)}
