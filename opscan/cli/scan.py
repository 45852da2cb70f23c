import click

from opscan.cli.options import covers_both_trees, format_option, rev_option, with_session
from opscan.cli.output import Exit, emit
from opscan.cli.session import Session
from opscan.lookup.scanning import scan_paths
from opscan.report import scans as report


@click.command("scan")
@format_option("text", "json")
@covers_both_trees
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path())
@rev_option
@with_session
def command(session: Session, form: str, paths: tuple[str, ...]) -> Exit:
    """Show each registration, and where it is made.

    Takes any C++ files or directories. Without any, scans the operators of both trees.

    \b
    Example:
      opscan scan math/addr/op_host/addr_def.cpp
    """
    definitions, problems = scan_paths(session.repository, paths)
    emit(report.as_json(definitions, problems) if form == "json" else report.as_text(definitions))
    return session.conclude(problems)
