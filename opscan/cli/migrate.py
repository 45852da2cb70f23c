from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from opscan.cli.hooks import HookCommand
from opscan.cli.options import covers_both_trees, with_session
from opscan.cli.output import Exit, say
from opscan.cli.session import Session

if TYPE_CHECKING:
    from opscan.migrate.outcome import Change
    from opscan.migrate.plan import Migration


@click.command("migrate", cls=HookCommand)
@click.option("--write", is_flag=True, help="Change the files, and print no diff.")
@click.option("--check", is_flag=True, help="Exit 1 if anything would change.")
@click.option("--widen", is_flag=True, help="Also move where the arch adds SoCs.")
@click.option(
    "--arch",
    "archs",
    multiple=True,
    metavar="ARCH",
    help="Move only this arch; may be repeated.",
)
@click.option(
    "--cmake-archs",
    is_flag=True,
    help="The build takes arch names as tiling keys, so move those too.",
)
@covers_both_trees
@click.argument("paths", nargs=-1, metavar="[PATH|OP]...", type=click.Path())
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

    Prints a diff for the operators that are named or that the paths belong to,
    or for all of both trees.
    Without --widen, every operator keeps exactly its SoCs, their configs and their tiling.

    \b
    Examples:
      opscan migrate math/addr
      opscan migrate --widen --arch dav_3510 --write
    """
    from opscan.builds.soc_table import understands_archs
    from opscan.cli.delivery import delivery
    from opscan.migrate.outcome import Options
    from opscan.migrate.plan import Migration
    from opscan.migrate.selection import remove_leftovers, select
    from opscan.report import migration as report

    if write and check:
        raise click.UsageError("give either --write or --check")
    repository = session.repository
    wanted = frozenset(
        repository.table.parse_arch(arch) for listed in archs for arch in listed.split(",")
    )
    migration = Migration(
        repository,
        Options(widen, wanted, cmake_archs or understands_archs(repository.tree)),
    )

    with delivery(repository, write) as deliver:
        selection, hidden = select(repository, paths)
        if write:
            remove_leftovers(repository, selection)
        changes = migration.plan(selection)
        failures = deliver([change.rewrites for change in changes])
    for position, reason in failures.items():
        changes[position] = changes[position].given_up(reason)

    _say_what_builds_lack(migration, changes)
    outcomes = [outcome for change in changes for outcome in change.outcomes]
    for line in report.account(outcomes):
        say(line)
    problems = [problem for outcome in outcomes for problem in outcome.problems]
    status = session.conclude([*hidden, *problems])
    say(report.summary(outcomes, write))
    if failures:
        return Exit.BAD_INPUT
    if check and any(change.rewrites for change in changes):
        return Exit.NO
    return status


def _say_what_builds_lack(migration: Migration, changes: Sequence[Change]) -> None:
    from opscan.builds.soc_table import arch_variables_file
    from opscan.readiness.tiling_keys import may_take_archs
    from opscan.report import migration as report

    lacks = migration.lacks(changes)
    for build, needs in lacks.items():
        for line in report.lacks(build.directory, needs):
            say(line)
    with_keys = (build for build in lacks if build.tiling.value == "keys")
    if not migration.options.cmake_knows_archs and any(map(may_take_archs, with_keys)):
        table_file = arch_variables_file(migration.repository.tree)
        say(
            f"note: the tiling keys keep SoC names, as the tree has no {table_file}. "
            "If its build takes arch names as keys, add --cmake-archs.",
        )
