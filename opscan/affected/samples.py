"""Picks a few operators whose jobs compile a file that no operator uses."""

from functools import cached_property

from opscan.builds.build import Build
from opscan.definitions.operator import Operator
from opscan.layout.directories import is_experimental
from opscan.lookup.built import BuiltFacts
from opscan.lookup.marked_lists import MarkedLists
from opscan.model import Repository
from opscan.tree.paths import is_within, parent
from opscan.tree.roles import shared_directory


class Samples:
    def __init__(self, repository: Repository, lists: MarkedLists) -> None:
        self._repository = repository
        self._built = BuiltFacts(repository, lists)
        self._picked: dict[tuple[Build, str, bool], list[Operator]] = {}

    def named_in(self, file: str) -> list[Operator]:
        """The operators that the file's directories are named after."""
        named = [found for name in file.split("/")[:-1] for found in self._by_name.get(name, ())]
        return [found for found in named if found.is_experimental == is_experimental(file)]

    def for_file(self, build: Build, file: str) -> list[Operator]:
        """Those of `named_in`, or else one for each SoC."""
        if named := self.named_in(file):
            return named
        key = (build, parent(shared_directory(file) or "."), is_experimental(file))
        if key not in self._picked:
            self._picked[key] = self._one_for_each_soc(*key)
        return self._picked[key]

    def _one_for_each_soc(self, build: Build, near: str, experimental: bool) -> list[Operator]:
        repository = self._repository
        operators = repository.inventory.operators_of(repository.builds.directories_of(build))
        operators = [found for found in operators if found.is_experimental == experimental]
        operators = [found for found in operators if is_within(found.path, near)] or operators
        operators.sort(key=lambda found: (bool(found.problems), -len(found.socs), found.path))
        picked = []
        covered: set[str] = set()
        for operator in operators:
            missing = sorted(operator.socs - covered)
            if socs := {soc for soc in missing if not self._built.left_out(operator, soc)}:
                picked.append(operator)
                covered |= socs
        return picked or operators[:1]

    @cached_property
    def _by_name(self) -> dict[str, list[Operator]]:
        by_name: dict[str, list[Operator]] = {}
        for operator in self._repository.inventory.operators():
            by_name.setdefault(operator.name, []).append(operator)
        return by_name
