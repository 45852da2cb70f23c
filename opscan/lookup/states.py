"""What an operator has on a SoC, in each of the meanings of "supports"."""

from collections.abc import Collection, Sequence
from enum import Enum
from typing import NamedTuple

from opscan.definitions.operator import Operator
from opscan.definitions.readme import ProductTable, read_product_table
from opscan.lookup.built import BuiltFacts
from opscan.lookup.marked_lists import MarkedLists
from opscan.lookup.roots import Asked, Root
from opscan.lookup.soc_names import registered_as


class State(Enum):
    BUILT = "built"  # registered, and the build compiles it
    REGISTERED = "registered"  # registered, and only a real configure tells whether it is built
    LEFT_OUT = "left-out"  # registered, but the build leaves it out
    DOCUMENTED = "documented"  # the README has √, but this repository has no kernel for the SoC
    UNDECIDED = "undecided"  # a problem hides whether it is registered
    NO = "no"


class Cell(NamedTuple):
    state: State
    reason: str = ""  # a clause that can follow "because"; empty for BUILT and for a plain NO
    file: str = ""  # from the operator's root
    line: int = 0


class Row(NamedTuple):
    root: Root
    operator: Operator
    cells: dict[str, Cell]  # A SoC that is missing has a plain NO.

    def on(self, soc: str) -> Cell:
        return self.cells.get(soc, Cell(State.NO))


class StateTable(NamedTuple):
    socs: list[str]
    rows: list[Row]  # root after root, also for operators that have no definition


def state_table(asked: Sequence[Asked], socs: Collection[str] = ()) -> StateTable:
    """With no SoCs, the table has all that any of the operators registers or documents."""
    readmes = {
        (root, operator.directory): read_product_table(root.repository.tree, operator.directory)
        for root, operators, *_ in asked
        for operator in operators
    }
    if not socs:
        socs = {soc for each in asked for operator in each.operators for soc in operator.socs}
        socs |= {soc for readme in readmes.values() for soc in readme.grants}
    rows = []
    for root, operators, by_name, _ in asked:
        repository = root.repository
        built = BuiltFacts(repository, MarkedLists(repository))
        if by_name:
            repository.builds.expect(operator.directory for operator in operators)
        for operator in repository.runner.track(operators, "Running the build"):
            readme = readmes[root, operator.directory]
            cells = {
                soc: _registered(built, operator, soc)
                if soc in operator.socs
                else _not_registered(root, operator, soc, readme)
                for soc in sorted(socs)
            }
            telling = {soc: cell for soc, cell in cells.items() if cell != Cell(State.NO)}
            rows.append(Row(root, operator, telling))
    return StateTable(sorted(socs), rows)


def _registered(built: BuiltFacts, operator: Operator, soc: str) -> Cell:
    verdict = built.unless_plainly_built(operator, soc)
    if verdict and verdict.value is False:
        return Cell(State.LEFT_OUT, verdict.reason, verdict.file, verdict.line)
    registrations = [each for each in operator.registrations if each.soc == soc]
    if registrations and all(each.condition for each in registrations):
        first = registrations[0]
        reason = f"it is registered only if {first.condition}"
        return Cell(State.REGISTERED, reason, first.file, first.line)
    if verdict and verdict.value is None:
        return Cell(State.REGISTERED, verdict.reason, verdict.file, verdict.line)
    return Cell(State.BUILT)


def _not_registered(root: Root, operator: Operator, soc: str, readme: ProductTable) -> Cell:
    for problem in operator.problems:
        return Cell(State.UNDECIDED, problem.message, problem.file, problem.line)
    if other := registered_as(operator, soc, root.repository.table):
        reason = f"it registers the chip as {other.soc}, which a build for {soc} does not take"
        return Cell(State.NO, reason, other.file, other.line)
    if soc in readme.grants:
        reason = "its README has √, but this repository registers no kernel for that chip"
        return Cell(State.DOCUMENTED, reason, readme.file, readme.grants[soc])
    return Cell(State.NO)
