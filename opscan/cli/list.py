import sys
from collections.abc import Sequence

import click

from opscan.cli.options import (
    experimental_option,
    format_option,
    rev_option,
    soc_option,
    with_session_of_roots,
)
from opscan.cli.output import Exit, emit, on_terminal, warn
from opscan.cli.session import Session
from opscan.lookup.roots import Asked
from opscan.report import operators as report


@click.command("list")
@soc_option("Only this SoC, and the operators that have it. May be repeated.", "socs", True)
@format_option("text", "json", "csv", "markdown", "html")
@experimental_option
@click.argument("names", nargs=-1, metavar="[OP]...")
@rev_option
@with_session_of_roots
def command(
    session: Session, socs: tuple[str, ...], form: str, experimental: bool, names: tuple[str, ...]
) -> Exit:
    """Show each operator with its SoCs.

    The table on a terminal and in Markdown also marks what the build leaves out,
    and what only the README promises. So does the page that `html` gives,
    which also has a search and each operator's data types.

    \b
    Examples:
      opscan list --soc A2 --soc A3 abs aclnnAdd
      opscan list --format markdown > docs/support.md
      opscan list --root ops-math --root ops-nn --format html > support.html
    """
    chosen = frozenset(map(session.soc, socs))
    asked = session.ask(names, experimental)
    if form == "html":
        _emit_page(session, asked, chosen, bool(names))
    elif form == "markdown" or (form == "text" and on_terminal()):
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


def _emit_page(
    session: Session, asked: Sequence[Asked], socs: frozenset[str], are_named: bool
) -> None:
    from opscan.lookup.catalogue import describe
    from opscan.lookup.states import state_table
    from opscan.report.page import as_html
    from opscan.report.page.data import page_data
    from opscan.report.states import worth_showing

    # A search for an operator that has no SoC should find it, and show that.
    table = worth_showing(state_table(asked, socs), are_named or not socs, bool(socs))
    operators = describe(table.rows)
    emit(as_html(page_data(asked, operators, table.socs, session.rev)))
    warn(problem for each in operators for problem in each.row.root.located(each.problems))
