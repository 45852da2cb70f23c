"""`opscan affected`."""

from collections.abc import Sequence

import click

from opscan.affected.work import WorkKind
from opscan.cli.impact import find_impact, note_other_tree
from opscan.cli.options import (
    change_options,
    format_option,
    kind_option,
    rev_option,
    soc_option,
    switch_option,
    with_session,
)
from opscan.cli.output import Exit, emit, emit_lines
from opscan.cli.session import Session
from opscan.matrix.comma_list import comma_list
from opscan.report import plans as report


@click.command("affected")
@change_options
@soc_option("Only those that are affected on this SoC.")
@kind_option
@click.option(
    "--why",
    is_flag=True,
    help="Add each operator's SoCs and kind, and the way from each changed file to it.",
)
@click.option(
    "--names", is_flag=True, help="Print one line of the names that the build takes, of one tree."
)
@click.option("--separator", metavar="TEXT", help="The text between the names. Default: a comma.")
@switch_option("--experimental", "With --names: take experimental/, not the built-in tree.")
@click.option(
    "--with-dependencies",
    is_flag=True,
    help="Add the operators that these need in order to compile.",
)
@format_option("text", "json")
@rev_option
@with_session
def command(
    session: Session,
    list_file: str | None,
    base: str | None,
    soc: str | None,
    kinds: Sequence[str],
    why: bool,
    names: bool,
    separator: str | None,
    experimental: bool,
    with_dependencies: bool,
    form: str,
) -> Exit:
    """Print the operators that a change can break.

    Without -f, the change is all that differs from the merge base with REF (default: master,
    else main), committed or not. With both, the list gives the paths and REF their old content.
    With --rev, the change ends at that revision.

    \b
    Examples:
      opscan affected --base origin/master --why
      opscan affected -f pr_filelist.txt --soc ascend950 --kind kernel
      opscan affected --base HEAD~2 --rev HEAD~1
      opscan affected -f pr_filelist.txt --names --separator ';'
    """
    _check_usage(names, separator, why or form == "json")
    repository = session.repository
    wanted = None if soc is None else repository.table.parse_soc(soc)
    impact = find_impact(repository, list_file, base, names_all_files=why, rev=session.rev)
    selected = impact.of_kinds([WorkKind[kind.upper()] for kind in kinds])
    # An operator that tells no SoCs may be built for any.
    shown = [found for found in selected if not (wanted and found.socs) or wanted in found.socs]
    if names:
        note_other_tree(shown, experimental)
        shown = [found for found in shown if found.operator.is_experimental == experimental]
    if with_dependencies:
        shown = impact.with_dependencies(shown)

    if names:
        build_names = {repository.name_of(found.operator) for found in shown}
        if with_dependencies:
            build_names.update(impact.category_modules(shown))
        if build_names:
            emit_lines([comma_list(sorted(build_names), separator or ",")])
    elif form == "json":
        emit(report.affected_as_json(shown, impact))
    elif why:
        emit_lines(report.affected_with_reasons(shown, impact))
    else:
        emit_lines(dict.fromkeys(found.operator.path for found in shown))
    return session.conclude_for(
        (found.operator for found in impact.operators), more=impact.problems
    )


def _check_usage(names: bool, separator: str | None, gives_reasons: bool) -> None:
    if names and gives_reasons:
        raise click.UsageError(
            "--names prints one line, so it cannot go with --why or --format json"
        )
    if separator is not None and not names:
        raise click.UsageError("--separator goes with --names")
    if separator is not None and not (separator and separator.isprintable()):
        raise click.UsageError("--separator takes printable text, such as ';' or ' '")
