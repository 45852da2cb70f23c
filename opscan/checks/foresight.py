"""What the rules know about an operator that is about to gain a SoC."""

from opscan.facts import Problem
from opscan.repo import OperatorDir, Repository
from opscan.repo.readme import read_product_table
from opscan.repo.tiling import Tiling


class Foresight:
    def __init__(self, repository: Repository, directory: OperatorDir) -> None:
        self._repository = repository
        self._nested = [operator for operator in repository.operators_in(directory) if not operator.is_flat]

    def missing_tiling(self, soc: str) -> Problem | None:
        for operator in self._nested:
            if lack := Tiling(self._repository, operator).missing().get(soc):
                return lack._replace(message=f"{soc} has none itself; see `opscan rules no-tiling-source`")
        return None

    def denial(self, soc: str) -> Problem | None:
        for operator in self._nested:
            table = read_product_table(self._repository.tree, operator.directory)
            if soc in table.denials:
                return Problem(table.file, table.denials[soc], f"this row denies {soc}; mark it √")
            return table.problem
        return None
