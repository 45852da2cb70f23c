import sys

import click

from opscan.cli.session import Exit, Session, emit, format_option, on_terminal, with_session
from opscan.report import plain
from opscan.report import socs as report


@click.command("socs")
@format_option("text", "json")
@with_session
def command(session: Session, form: str) -> Exit:
    """Show the SoC table in force, and where it came from.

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
