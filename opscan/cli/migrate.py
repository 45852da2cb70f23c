from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from opscan.cli.options import covers_both_trees, with_session
from opscan.cli.output import Exit, emit, on_terminal, say
from opscan.cli.session import Session

if TYPE_CHECKING:
    from opscan.migrate.outcome import Change, Options, Remark
    from opscan.repo import Repository


@click.command("migrate")
@click.option("--write", is_flag=True, help="Change the files, and print no diff.")
@click.option("--check", is_flag=True, help="Exit 1 if anything would change.")
@click.option("--widen", is_flag=True, help="Also move where the arch adds SoCs.")
@click.option("--arch", "archs", multiple=True, metavar="ARCH", help="Move only this arch; may be repeated.")
@click.option("--cmake-archs", is_flag=True, help="The build takes arch names as tiling keys, so move those too.")
@covers_both_trees
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path())
@with_session
def command(
    session: Session,
    write: bool,
    check: bool,
    widen: bool,
    archs: tuple[str, ...],
    cmake_archs: bool,
    paths: tuple[str, ...],
) -> Exit:
    """Rewrite AddConfig calls as AddConfigByArch.

    Prints a diff for the operators that the paths belong to, or for all of both trees. Without --widen, every
    operator keeps exactly its SoCs, their configs and their tiling.

    \b
    Examples:
      opscan migrate math/addr
      opscan migrate --widen --arch dav_3510 --write
    """
    from opscan.migrate.outcome import Options
    from opscan.migrate.plan import plan
    from opscan.migrate.selection import select
    from opscan.migrate.writing import write_changes
    from opscan.repo import understands_archs
    from opscan.report import migration as report

    if write and check:
        raise click.UsageError("give either --write or --check")
    repository = session.repository
    wanted = frozenset(repository.table.parse_arch(arch) for each in archs for arch in each.split(","))
    options = Options(widen, wanted, cmake_archs or understands_archs(repository.tree))
    changes = plan(repository, select(repository, paths), options)
    failures: list[Remark] = []
    if write:
        changes, failures = write_changes(repository, changes)
    else:
        diff = report.as_diff(each for change in changes for each in change.rewrites)
        emit(report.coloured(diff) if on_terminal() else diff)

    outcomes = [each for change in changes for each in change.outcomes]
    for line in report.account(outcomes):
        say(line)
    _warn_of_build(repository, changes, options)
    for file, line_number, message in failures:
        say(f"{file}:{line_number}: error: {message}")
    status = session.conclude(problem for each in outcomes for problem in each.problems)
    say(report.summary(outcomes, write))
    if failures:
        return Exit.BAD_INPUT
    return Exit.NO if check and any(each.rewrites for each in changes) else status


def _warn_of_build(repository: Repository, changes: Sequence[Change], options: Options) -> None:
    from opscan.migrate.advice import outdated_search
    from opscan.repo import ARCH_VARIABLES

    if not any(each.rewrites for each in changes):
        return
    if not options.cmake_knows_archs:
        advice = "If its build takes arch names in COMPUTE_UNIT, add --cmake-archs"
        say(f"note: CMake is left alone, as the tree has no {ARCH_VARIABLES}. {advice}.")
    if search := outdated_search(repository):
        say(f"{search.file}:{search.line}: warning: {search.message}")
