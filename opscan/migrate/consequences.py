"""Checks which SoCs opbase would register after a move, and what tiling they would get."""

from itertools import product

from opscan.builds.tiling import Tiling
from opscan.definitions.operator import Operator
from opscan.editing.edits import Remark, Unsafe
from opscan.migrate.outcome import Move
from opscan.model import Repository
from opscan.readiness import Readiness
from opscan.socs import SocTable


def check_opbase_table(
    readiness: Readiness,
    operator: Operator,
    move: Move,
    table: SocTable,
) -> None:
    """Raise Unsafe if opbase and the tree disagree on the arch, and that changes the operator."""
    disagreement = readiness.opbase.disagreements.get(move.arch)
    if disagreement is None:
        return
    lost = [soc for soc in disagreement.dropped if soc in move.socs]
    overwritten = [
        soc for soc in disagreement.added if soc in operator.socs and soc not in move.socs
    ]
    unplanned = [
        soc for soc in disagreement.added if soc not in move.socs + move.gains and soc in table
    ]
    if lost:
        effect = f"would not register {lost[0]}"
    elif overwritten:
        effect = f"would also register {overwritten[0]}, which has its own config"
    elif unplanned:
        effect = f"would also register {unplanned[0]}"
    else:
        return
    gap = disagreement.gap
    raise Unsafe(gap.file, gap.line, f"opbase {effect}: {gap.text}")


def check_sibling_tiling(repository: Repository, operator: Operator, move: Move) -> None:
    """Raise Unsafe if a gained SoC would lack tiling for a reason that no edit of keys removes."""
    if not move.gains:
        return
    tiling = Tiling(repository, operator)
    gains = ", ".join(move.gains)
    sibling = move.socs[0]
    if lack := tiling.missing().get(sibling):
        message = (
            f"{gains} would get no tiling: {sibling} has none itself; "
            "see `opscan rules no-tiling-source`"
        )
        raise Unsafe(lack.file, lack.line, message)
    if difference := _difference_in_table(repository, operator, tiling, move):
        raise Unsafe(*difference.as_reason_for(f"{gains} would not get its tiling"))


def _difference_in_table(
    repository: Repository,
    operator: Operator,
    tiling: Tiling,
    move: Move,
) -> Remark | None:
    """Some builds pick the directories of every operator from one table."""
    table = repository.builds.of(operator.directory).tiling_table
    if table is None:
        return None
    for problem in tiling.problems:
        return Remark(*problem)
    own_directories = set()
    for file in repository.layout.files(operator.host_dir):
        own_directories.update(file.removeprefix(operator.host_dir).split("/")[:-1])
    for gained, sibling in product(move.gains, move.socs):
        differing = set(tiling.directories(gained)) ^ set(tiling.directories(sibling))
        if used := sorted(differing & own_directories):
            return Remark(
                table.file,
                table.line,
                f"the build picks {used[0]} for only one of {sibling} and {gained}",
            )
    return None
