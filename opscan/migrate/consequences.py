"""Checks which SoCs opbase would register after a move, and what tiling they would get."""

from opscan.checks.rules.no_tiling_source import lacks_tiling
from opscan.definitions.operator import Operator
from opscan.editing.edits import Unsafe
from opscan.layout.directories import OperatorDir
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


def check_sibling_tiling(repository: Repository, directory: OperatorDir, move: Move) -> None:
    """Raise Unsafe if a gained SoC would get no tiling, because its sibling has none."""
    sibling = move.socs[0]
    if move.gains and lacks_tiling(repository, directory, sibling):
        message = (
            f"{', '.join(move.gains)} would get no tiling: {sibling} has none itself; "
            "see `opscan rules no-tiling-source`"
        )
        raise Unsafe(move.file, move.line, message)
