"""Whether a repository's builds compile an operator for a SoC, or leave it out."""

from opscan.builds.build import Build
from opscan.builds.built import Built, Verdicts, builds_around, likely_socs
from opscan.definitions.operator import Operator
from opscan.lookup.marked_lists import MarkedLists
from opscan.model import Repository


class BuiltFacts:
    def __init__(self, repository: Repository, lists: MarkedLists | None) -> None:
        """With no `lists`, marked lists leave nothing out."""
        self._repository = repository
        self._lists = lists

    def left_out(self, operator: Operator, soc: str) -> Built | None:
        """Why the operator is surely not built for a SoC. It is quick for most operators."""
        if not self._repository.builds.of(operator.directory).runs.has_top:
            return self.by_lists(operator, soc)
        built = self.unless_plainly_built(operator, soc)
        return built if built and built.value is False else None

    def unless_plainly_built(self, operator: Operator, soc: str) -> Built | None:
        """Like `of`, but None for a yes that needs no run of the operator's macros."""
        if refusal := self.by_lists(operator, soc):
            return refusal
        build = self._repository.builds.of(operator.directory)
        if build.runs.has_top and self._verdicts(build, operator).at_a_glance(soc):
            return None
        return self.of(operator, soc)

    def of(self, operator: Operator, soc: str) -> Built:
        """An operator of an inner build may also be compiled by a build around it."""
        if refusal := self.by_lists(operator, soc):
            return refusal
        answers = []
        for build in builds_around(self._repository.builds, operator.directory):
            others = [*sorted(operator.socs), *likely_socs(build)]
            answer = self._verdicts(build, operator).judge(
                soc, others, is_claimed=soc in operator.socs
            )
            if answer.value or (answer.value is False and not answer.is_never_entered):
                return answer
            answers.append(answer)
        return next((answer for answer in answers if answer.value is None), answers[0])

    def by_lists(self, operator: Operator, soc: str) -> Built | None:
        """Why the build's list of SoCs or a marked list leaves it out."""
        accepted = self._repository.builds.of(operator.directory).socs
        if accepted.value is not None and soc not in accepted.value:
            reason = f"the build is only for {', '.join(sorted(accepted.value))}"
            return Built(False, reason, accepted.file, accepted.line)
        if self._lists and (marked := self._lists.leaving_out(operator, soc)):
            reason = f"the marked list for {soc} does not name it"
            if marked.soc != soc:
                reason = f"other SoCs have a marked list, and {soc} has none"
            return Built(False, reason, marked.file, marked.line)
        return None

    def _verdicts(self, build: Build, operator: Operator) -> Verdicts:
        definitions = [scan.file for scan in operator.scans]
        return Verdicts(build, self._repository.layout, operator.directory, definitions)
