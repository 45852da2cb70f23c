import sys

import click

from opscan.checks.selection import Selection
from opscan.cli.options import with_session
from opscan.cli.output import Exit, emit, on_terminal
from opscan.cli.session import Session
from opscan.report import plain
from opscan.report import rules as report


@click.command("rules")
@click.option(
    "--pack", "packs", multiple=True, metavar="NAME|FILE", help="Also know the rules of this pack."
)
@click.argument("names", nargs=-1, metavar="[NAME]...")
@with_session
def command(session: Session, packs: tuple[str, ...], names: tuple[str, ...]) -> Exit:
    """List the rules of `opscan check`, or explain some.

    \b
    Example:
      opscan rules no-tiling-source
    """
    selection = Selection(session.repository.tree, session.repository.config.check, packs)
    if names:
        emit("\n".join(map(report.explanation, selection.explain(names))))
        return Exit.DONE
    rows = report.rows(selection.known.values())
    if on_terminal():
        from opscan.report.terminal import show_table

        show_table(sys.stdout, report.HEADER, rows)
    else:
        emit(plain.as_columns(rows))
    return Exit.DONE
