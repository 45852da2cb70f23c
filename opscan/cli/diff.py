import click

from opscan.cli.options import experimental_option, format_option, with_session
from opscan.cli.output import Exit, emit, on_terminal, say
from opscan.cli.session import Session
from opscan.compare.matching import compare
from opscan.compare.revisions import Range, open_revisions, types_named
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
    "--allow",
    "allowed",
    multiple=True,
    metavar="OP",
    help="Accept this operator's breaking changes.",
)
@format_option("text", "json", "markdown", "github")
@experimental_option
@click.argument("old", required=False)
@click.argument("new", required=False)
@with_session
def command(
    session: Session,
    base: str | None,
    check: bool,
    allowed: tuple[str, ...],
    form: str,
    experimental: bool,
    old: str | None,
    new: str | None,
) -> Exit:
    """Show what a change does to the SoCs and data types that operators support.

    Without OLD, the old side is the merge base with --base.
    Without NEW, the new side is the work tree.

    \b
    Examples:
      opscan diff --base origin/master --check
      opscan diff origin/9.0.0 origin/9.1.0 --format markdown
    """
    asked = Range.parse(old, new)
    session.rev = asked.new
    revisions = open_revisions(session.repository, asked, base)
    allowed_types, unknown_names = types_named(revisions, allowed, experimental)
    # A name stays in a workflow after its operator's removal is merged.
    # It allows nothing, so it is no error.
    for error in unknown_names:
        say(f"warning: --allow: {error}")
    changes, problems, notes = compare(revisions, experimental)
    report = formats.Report(
        revisions.old.label, revisions.new.label, changes, problems, allowed_types
    )
    if form == "json":
        emit(formats.as_json(report))
    elif form == "markdown":
        emit(formats.as_markdown(report))
    elif form == "github":
        emit(formats.as_annotations(report, prefix_from_top(session.repository.root)))
    else:
        emit(formats.as_text(report, in_colour=on_terminal()))
    for note in notes:
        say(f"note: {note}")
    say(f"opscan: {formats.summary(report)}")
    return session.conclude(problems, Exit.NO if check and report.fails_the_gate else Exit.DONE)
