"""What the rules know about an operator that is about to gain a SoC."""

from opscan.checks.inspection import Inspection
from opscan.checks.rules import no_tiling_source, readme_denies_support
from opscan.facts import Problem
from opscan.repo.layout import OperatorDir
from opscan.repo.repository import Repository


class Foresight:
    def __init__(self, repository: Repository, directory: OperatorDir) -> None:
        self._unit = Inspection(repository, directory)

    def missing_tiling(self, soc: str) -> Problem | None:
        """Of a SoC that is registered now, whose tiling the gained one would share."""
        for each in no_tiling_source.check(self._unit):
            if each.subject == soc:
                return Problem(each.file, each.line, f"{soc} has none itself; see `opscan rules {each.rule}`")
        return None

    def denial(self, soc: str) -> Problem | None:
        """The README's row that denies the SoC, or why there is no telling."""
        if not self._unit.nested:
            return None
        if line := readme_denies_support.denials(self._unit).get(soc):
            return Problem(self._unit.readme, line, f"this row denies {soc}; mark it √")
        return readme_denies_support.why_unreadable(self._unit)
