"""Groups: directories that hold several operators, and that the build takes under one name."""

import os
from collections.abc import Iterator

from opscan.builds.conventions import NAMES_VARIABLE
from opscan.builds.files import BuildFiles, Fact
from opscan.builds.reading import Reading
from opscan.builds.runs import Runs
from opscan.builds.single_file import read_alone
from opscan.cmake import CMAKE_FILE
from opscan.layout.directories import way_to
from opscan.tree.paths import is_within, join, parent
from opscan.tree.roles import EXPERIMENTAL


class Groups:
    """Finds the groups of one build."""

    def __init__(self, files: BuildFiles, runs: Runs) -> None:
        self._files = files
        self._runs = runs
        self._by_category: dict[str, dict[str | None, Fact[str]]] = {}

    def holding(self, directory: str) -> Fact[str] | None:
        """The directory of the outermost group above an operator directory."""
        for above in way_to(parent(directory)):
            if is_within(self._files.directory, above) or os.path.basename(above) == EXPERIMENTAL:
                continue
            category = parent(above)
            if category not in self._by_category:
                self._by_category[category] = {each.value: each for each in self._in(category)}
            if group := self._by_category[category].get(above):
                return group
        return None

    def _in(self, category: str) -> Iterator[Fact[str]]:
        file = join(category, CMAKE_FILE)
        if NAMES_VARIABLE not in self._files.text(file):
            return iter(())
        reading = read_alone(self._files.tree, self._files.directory, file)
        # Its list of children may come from a directory above.
        adds_unknown = any(call.inputs for call in reading.calls("add_subdirectory"))
        if adds_unknown and category != self._files.directory:
            reading = self._runs.above(join(category, CMAKE_FILE))[-1]
        return _filtered_children(reading, category)


def _filtered_children(reading: Reading, category: str) -> Iterator[Fact[str]]:
    """The children that a loop looks for among the names of --ops=, and then adds."""
    added = [path.pattern for path in reading.paths if path.command == "add_subdirectory"]
    for call in reading.calls("compare"):
        if NAMES_VARIABLE not in call.inputs or not call.arguments:
            continue
        name = call.arguments[0].text
        child = join(category, name)
        if name not in call.written and any(is_within(file, child) for file in added):
            yield Fact(child, call.file, call.line)
