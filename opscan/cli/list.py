import sys

import click

from opscan.cli.options import experimental_option, format_option, rev_option, with_session
from opscan.cli.output import Exit, emit, on_terminal
from opscan.cli.session import Session
from opscan.report import operators as report


@click.command("list")
@format_option("text", "json", "csv", "markdown")
@experimental_option
@rev_option
@with_session
def command(session: Session, form: str, experimental: bool) -> Exit:
    """Show each operator with its SoCs.

    \b
    Example:
      opscan list --format markdown > docs/support.md
    """
    census = session.census(experimental)
    operators = [operator for operator in census.operators if operator.scans or operator.socs]
    if form == "text" and on_terminal():
        from opscan.report.operators_terminal import show_operators

        show_operators(sys.stdout, operators, session.repository.table)
    else:
        emit(report.FORMATS[form](operators))
    return session.conclude_for(operators, more=census.hidden)
