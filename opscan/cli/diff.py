import click

from opscan.cli.options import format_option, with_session
from opscan.cli.output import Exit, emit, on_terminal, say
from opscan.cli.session import Session
from opscan.compare.allowing import TRAILER, allowances
from opscan.compare.matching import compare
from opscan.compare.revisions import WORK_TREE, Range, errors_in, open_revisions
from opscan.report import changes as formats
from opscan.tree.local import prefix_from_top


@click.command("diff")
@click.option(
    "--base",
    metavar="REF",
    help="Compare with the commit where HEAD left REF. Default: master, else main.",
)
@click.option("--check", is_flag=True, help="Exit 1 if a change is breaking.")
@click.option(
    "--released",
    metavar="REF",
    help="A change is breaking only if REF had what it takes away.",
)
@click.option(
    "--allow",
    "allowed",
    multiple=True,
    metavar="OP|PATH",
    help="Accept the breaking changes of this operator, or of all in this directory.",
)
@click.option(
    "--allow-from-commits",
    is_flag=True,
    help=f"Take a trailer `{TRAILER}: OP` in a compared commit as --allow.",
)
@format_option("text", "json", "markdown", "github")
@click.option("--flags", is_flag=True, help="List changes of flags in Markdown too.")
@click.option("--experimental", is_flag=True, help="Compare only experimental/, not both trees.")
@click.argument("old", required=False)
@click.argument("new", required=False)
@with_session
def command(
    session: Session,
    base: str | None,
    check: bool,
    released: str | None,
    allowed: tuple[str, ...],
    allow_from_commits: bool,
    form: str,
    flags: bool,
    experimental: bool,
    old: str | None,
    new: str | None,
) -> Exit:
    """Show what a change does to the SoCs and data types that operators support.

    Without OLD, the old side is the merge base with --base.
    Without NEW, the new side is the work tree.

    \b
    Examples:
      opscan diff --base origin/master --check --released v9.1.0
      opscan diff origin/9.0.0 origin/9.1.0 --format markdown
    """
    asked = Range.parse(old, new)
    session.rev = asked.new
    with errors_in(asked.new or WORK_TREE):
        repository = session.repository
    revisions = open_revisions(repository, asked, base)
    comparison = compare(revisions, experimental, released)
    accepted, warnings = allowances(revisions, allowed, allow_from_commits)
    for warning in warnings:
        say(f"warning: {warning}")
    report = formats.Report(revisions, comparison, accepted)
    if form == "json":
        emit(formats.as_json(report))
    elif form == "markdown":
        emit(formats.as_markdown(report, with_flags=flags))
    elif form == "github":
        emit(formats.as_annotations(report, prefix_from_top(repository.root)))
    else:
        emit(formats.as_text(report, in_colour=on_terminal()))
    for note in report.notes:
        say(f"note: {note}")
    say(f"opscan: {formats.summary(report)}")
    status = Exit.NO if check and report.fails_the_gate else Exit.DONE
    return session.conclude(comparison.problems, status)
