import click

from opscan.cli.options import covers_both_trees, format_option, rev_option, with_session
from opscan.cli.output import Exit, emit, on_terminal
from opscan.cli.session import Session
from opscan.errors import OpscanError
from opscan.report.wrapping import terminal_width


@click.command("info")
@format_option("text", "json")
@click.option(
    "--readiness", is_flag=True, help="Show each thing that the build needs for AddConfigByArch."
)
@covers_both_trees
@rev_option
@with_session
def command(session: Session, form: str, readiness: bool) -> Exit:
    """Show what opscan has understood of the repository.

    Each fact comes with the file that it was read from. Run this first in a new repository,
    and paste it into a bug report.

    \b
    Example:
      opscan info --format json
    """
    from opscan.report import info as report
    from opscan.report.overview import overview_of

    overview = overview_of(session.repository)
    if form == "json":
        emit(report.as_json(overview))
    else:
        width = terminal_width() if on_terminal() else report.PIPED_WIDTH
        emit(report.as_text(overview, width, readiness))
    if not overview.operators:
        raise OpscanError(overview.emptiness)
    in_builds = [problem for summary in overview.builds for problem in summary.build.files.problems]
    return session.conclude([*overview.hidden, *in_builds])
