import sys

import click

from opscan.cli.options import (
    experimental_option,
    format_option,
    rev_option,
    soc_option,
    with_session_of_roots,
)
from opscan.cli.output import Exit, emit, on_terminal
from opscan.cli.session import Session
from opscan.report import operators as report


@click.command("list")
@soc_option("Only this SoC, and the operators that have it. May be repeated.", "socs", True)
@format_option("text", "json", "csv", "markdown")
@experimental_option
@click.argument("names", nargs=-1, metavar="[OP]...")
@rev_option
@with_session_of_roots
def command(
    session: Session, socs: tuple[str, ...], form: str, experimental: bool, names: tuple[str, ...]
) -> Exit:
    """Show each operator with its SoCs.

    The table on a terminal and in Markdown also marks what the build leaves out,
    and what only the README promises.

    \b
    Examples:
      opscan list --soc A2 --soc A3 abs aclnnAdd
      opscan list --format markdown > docs/support.md
    """
    chosen = frozenset(map(session.soc, socs))
    asked = session.ask(names, experimental)
    if form == "markdown" or (form == "text" and on_terminal()):
        from opscan.lookup.states import state_table
        from opscan.report import states

        table = states.worth_showing(state_table(asked, chosen), bool(names), bool(chosen))
        if form == "markdown":
            emit(states.as_markdown(table))
        else:
            from opscan.report.operators_terminal import show_operators

            show_operators(sys.stdout, table, session.repository.table)
    else:
        emit(report.FORMATS[form](asked, chosen))
    return session.conclude_asked(asked)
