"""Decides on which SoCs each operator gets a job."""

from collections.abc import Iterable, Sequence

from opscan.builds.built import Built
from opscan.definitions.operator import Operator
from opscan.lookup.built import BuiltFacts
from opscan.lookup.marked_lists import MarkedLists
from opscan.model import Repository


class Assignment:
    """Collects the work for each SoC, under the names that the build takes."""

    def __init__(self, repository: Repository, asked: Sequence[str]) -> None:
        """With no SoC asked for, every SoC that has work gets jobs."""
        self._repository = repository
        self._asked = frozenset(asked)
        self._lists = MarkedLists(repository)
        self._built = BuiltFacts(repository, self._lists)
        self.problems = self._lists.problems
        self.work: dict[str, dict[str, list[Operator]]] = {}
        self.left_out: list[tuple[Operator, str, Built]] = []

    @property
    def follows_lists(self) -> bool:
        return bool(self._lists.lists)

    @property
    def socs_without_list(self) -> list[str]:
        """The SoCs that were asked for and can get no job, since only others have a marked list."""
        if not self.follows_lists:
            return []
        return sorted(self._asked.difference(self._lists.socs, self.work))

    def add_all(self, operators: Iterable[Operator]) -> None:
        """An operator with no SoCs of its own gets a job only from a marked list."""
        for operator in operators:
            self._add(operator, operator.socs or self._socs_of_undefined(operator, ()))

    def add_affected(
        self, operator: Operator, socs: frozenset[str], sources: Sequence[str]
    ) -> None:
        """An operator with no SoCs of its own is still built, so a change to it needs a job.

        Each of the `sources` gets a job on a SoC that compiles it, if there is one.
        """
        fallback = self._asked or [
            self._repository.table.parse_soc(self._repository.config.ci.default_soc)
        ]
        self._add(operator, socs or self._socs_of_undefined(operator, fallback))
        build = self._repository.builds.of(operator.directory)
        if not sources or not build.runs.has_top:
            return
        name = self._repository.name_of(operator)
        with_job = [soc for soc in sorted(self.work) if operator in self.work[soc].get(name, ())]
        others = sorted(self._asked or build.socs.value or self._repository.table.socs)
        missing = set(sources)
        for soc in dict.fromkeys([*with_job, *sorted(operator.socs), *others]):
            if not missing:
                break
            compiled = build.runs.quickly(operator.directory, soc).sources
            found = missing.intersection(source.path for source in compiled)
            # A registered SoC that has no job here has another kind of work, or is left out.
            if found and soc not in with_job and soc not in operator.socs:
                self._add(operator, [soc])
            missing -= found

    def has_job(self, name: str) -> bool:
        return any(name in names for names in self.work.values())

    def _socs_of_undefined(self, operator: Operator, fallback: Iterable[str]) -> Iterable[str]:
        # The shared code of a group is built wherever the group's operators are.
        if group := self._repository.builds.group_of(operator.directory):
            members = self._repository.inventory.operators_of(
                self._repository.inventory.directories_under(group)
            )
            if socs := {soc for member in members for soc in member.socs}:
                return socs
        return {marked.soc for marked in self._lists.of_build(operator)} or fallback

    def _add(self, operator: Operator, socs: Iterable[str]) -> None:
        name = self._repository.name_of(operator)
        for soc in socs:
            if self._asked and soc not in self._asked:
                continue
            if verdict := self._built.left_out(operator, soc):
                if soc in operator.socs:
                    self.left_out.append((operator, soc, verdict))
                continue
            self.work.setdefault(soc, {}).setdefault(name, []).append(operator)
