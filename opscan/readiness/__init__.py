"""Whether a build is ready for AddConfigByArch.

| need        | module        | what goes wrong without it                          |
|-------------|---------------|-----------------------------------------------------|
| searches    | `searches`    | the operator silently drops out of the build and CI |
| link        | `link`        | op_build stops on an undefined symbol               |
| opbase      | `opbase`      | the definition does not compile                     |
| table       | `opbase`      | other SoCs are registered than the tree expects     |
| tiling-keys | `tiling_keys` | a key that names an arch matches nothing            |
"""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from opscan.builds.build import Build
from opscan.definitions.operator import Operator
from opscan.model import Repository
from opscan.readiness.link import check_link
from opscan.readiness.needs import NOT_READY, READY, UNKNOWN, Gap, Need
from opscan.readiness.opbase import Disagreement, Opbase
from opscan.readiness.searches import check_searches
from opscan.readiness.tiling_keys import check_tiling_keys, unread_keys

__all__ = ["NOT_READY", "READY", "UNKNOWN", "Disagreement", "Gap", "Need", "Readiness", "faults_of"]


class Readiness:
    """The readiness of one build. Nothing is read until it is asked for."""

    def __init__(self, repository: Repository, build: Build) -> None:
        self._repository = repository
        self._build = build

    @cached_property
    def needs(self) -> tuple[Need, ...]:
        """All five needs, in the order of the table above."""
        return (*self._needs_of_any_call, self.opbase.check_table(), check_tiling_keys(self._build))

    @cached_property
    def opbase(self) -> Opbase:
        return Opbase(self._repository, self._build)

    def lacking_for(self, archs: Collection[str]) -> list[Need]:
        """Return the needs that are not seen to be met, for a move of these archs."""
        needs = (
            *self._needs_of_any_call,
            self.opbase.check_table(archs),
            check_tiling_keys(self._build),
        )
        return [need for need in needs if need.state != READY]

    def faults(self, callers: Iterable[Operator]) -> list[Gap]:
        """Return what surely breaks or drops these operators, which call AddConfigByArch."""
        faults = [gap for need in self._needs_of_any_call for gap in need.certain_gaps]
        for operator in callers:
            faults += self._dropped_socs(operator)
            faults += unread_keys(self._repository, self._build, operator)
        return faults

    @cached_property
    def _needs_of_any_call(self) -> tuple[Need, ...]:
        searches = check_searches(self._repository, self._build)
        return searches, check_link(self._repository, self._build), self.opbase.check_header()

    def _dropped_socs(self, operator: Operator) -> Iterator[Gap]:
        """A table that disagrees is a fault only if it costs the operator a SoC."""
        by_name = {
            registration.soc for registration in operator.registrations if not registration.arch
        }
        archs = {registration.arch for registration in operator.registrations}
        for arch, disagreement in self.opbase.disagreements.items():
            if arch in archs and not by_name.issuperset(disagreement.dropped):
                yield disagreement.gap


def faults_of(repository: Repository, operators: Iterable[Operator]) -> list[Gap]:
    """The faults for those of the operators that call AddConfigByArch, in any builds."""
    by_build: dict[Build, list[Operator]] = {}
    for operator in operators:
        if not operator.calls_by_arch:
            continue
        by_build.setdefault(repository.builds.of(operator.directory), []).append(operator)
    faults = []
    for build, callers in by_build.items():
        faults += Readiness(repository, build).faults(callers)
    return list(dict.fromkeys(faults))  # One script may serve several builds.
