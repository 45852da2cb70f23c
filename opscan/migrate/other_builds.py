"""Checks a merge against the builds that -D, -U and the defaults of macros left out.

Those choose the calls to look at. The edited file is still compiled by every build.
"""

from collections import Counter
from collections.abc import Sequence

from opscan.definitions.operator import Operator
from opscan.editing.edits import Unsafe
from opscan.facts import Registration
from opscan.migrate.outcome import Merge


def check_other_builds(merge: Merge, scanned: Operator, operators: Sequence[Operator]) -> None:
    """Raise Unsafe if any build could get another config for a SoC.

    `scanned` is the merge's operator as -D and -U show it. `operators` are those of its directory,
    with every condition left open.
    """
    move = merge.move
    already_judged = {
        registration._replace(condition=None) for registration in scanned.registrations
    }
    merged = []
    for registration in _registrations(merge, operators):
        if merge.replaces(registration):
            merged.append(registration)
        elif registration._replace(condition=None) not in already_judged and _may_interfere(
            registration,
            merge,
        ):
            when = f"if {registration.condition}" if registration.condition else "with other macros"
            message = f"another build registers {registration.soc} here too, {when}"
            raise Unsafe(registration.file, registration.line, message)

    runs = Counter((registration.soc, registration.line) for registration in merged)
    conditions = {registration.condition for registration in merged}
    if runs != Counter((site.soc, site.line) for site in merge.sites) or len(conditions) > 1:
        raise Unsafe(move.file, move.line, "another build runs only some of these calls")


def _registrations(merge: Merge, operators: Sequence[Operator]) -> list[Registration]:
    registrations: list[Registration] = []
    for operator in operators:
        # A file that is too broken to show its type may add to this definition too.
        is_other = operator.types and merge.type not in operator.types
        if is_other and all(scan.file != merge.move.file for scan in operator.scans):
            continue
        for problem in operator.problems:
            message = f"the SoCs of other builds are not known: {problem.message}"
            raise Unsafe(problem.file, problem.line, message)
        for definition in operator.definitions:
            if definition.type == merge.type:
                registrations += definition.registrations
            elif any(map(merge.replaces, definition.registrations)):
                message = f"in another build, the same line registers for {definition.type} too"
                raise Unsafe(merge.move.file, merge.move.line, message)
    return registrations


def _may_interfere(registration: Registration, merge: Merge) -> bool:
    """A call that surely runs before or after all merged ones keeps its effect.

    That does not hold if SoCs are gained.
    """
    if registration.soc not in merge.move.socs + merge.move.gains:
        return False
    if merge.move.gains or registration.via or registration.file != merge.move.file:
        return True
    return merge.sites[0].line <= registration.line <= merge.sites[-1].line
