import sys

import click

from opscan.cli.options import format_option, rev_option, with_session
from opscan.cli.output import Exit, emit, on_terminal
from opscan.cli.session import Session
from opscan.report import plain
from opscan.report import socs as report


@click.command("socs")
@format_option("text", "json")
@rev_option
@with_session
def command(session: Session, form: str) -> Exit:
    """Show the SoC table that is used, and where it came from.

    \b
    Example:
      opscan socs --format json
    """
    table = session.repository.table
    if form == "json":
        emit(report.as_json(table))
    elif on_terminal():
        from opscan.report.terminal import show_table

        show_table(sys.stdout, report.HEADER, report.rows(table))
    else:
        emit(plain.as_columns(report.rows(table)))
    return Exit.DONE
