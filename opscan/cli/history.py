import click

from opscan.cli.options import experimental_option, format_option, soc_option, with_session
from opscan.cli.output import Exit, emit, say
from opscan.cli.session import Session
from opscan.lookup.history import Question, history
from opscan.lookup.releases import release_tags
from opscan.report import history as report
from opscan.socs import current_name, full_name
from opscan.tree.git import Git


@click.command("history")
@soc_option("Say yes or no for this SoC. Its old name counts too.")
@click.option(
    "--dtype",
    "dtypes",
    multiple=True,
    metavar="[NAME=]TYPE",
    help="It must also accept this type. If repeated, all must be in one combination.",
)
@format_option("text", "json")
@experimental_option
@click.argument("name", metavar="OP")
@click.argument("revs", nargs=-1, metavar="[REF]...")
@with_session
def command(
    session: Session,
    soc: str | None,
    dtypes: tuple[str, ...],
    form: str,
    experimental: bool,
    name: str,
    revs: tuple[str, ...],
) -> Exit:
    """Show since which release an operator supports a SoC.

    It answers for each git revision that you name. The default is every release tag, then HEAD.

    \b
    Examples:
      opscan history rms_norm
      opscan history glu v8.5.0 v9.0.0 --soc A2 --dtype bf16
    """
    repository = session.repository
    git = Git(repository.root, "read the history", "Run it in a clone, or name one with --root.")
    if soc is not None:
        is_old_name = current_name(full_name(soc)) != full_name(soc)
        soc = current_name(full_name(soc) if is_old_name else session.soc(soc))
    if not revs:
        revs = (*release_tags(git), "HEAD")
        if len(revs) == 1:
            say("note: this clone has no release tags; name revisions, or run: git fetch --tags")
    question = Question(name, soc, dtypes, experimental)
    revisions = history(repository, git, question, list(dict.fromkeys(revs)))
    emit(report.as_json(revisions) if form == "json" else report.as_text(revisions))
    return session.conclude(problem for revision in revisions for problem in revision.problems)
