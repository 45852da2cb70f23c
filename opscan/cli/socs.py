import sys

import click

from opscan.cli.session import Exit, Session, emit, format_option, on_terminal, with_session
from opscan.report import plain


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
    socs = sorted(table.socs, key=lambda soc: (table.arch_of(soc) or "~", soc))
    rows = [(soc, table.arch_of(soc) or "-", table.origin_of(soc)) for soc in socs]
    if form == "json":
        emit(
            plain.as_json(
                socs=[{"soc": soc, "arch": table.arch_of(soc), "source": table.origin_of(soc)} for soc in socs]
            )
        )
    elif on_terminal():
        from opscan.report.terminal import show_table

        show_table(sys.stdout, ("SoC", "arch", "from"), rows)
    else:
        emit(plain.as_columns(rows))
    return Exit.DONE
