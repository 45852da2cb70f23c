import click

from opscan.cli.options import change_options, covers_both_trees, format_option, soc_option, with_session
from opscan.cli.output import Exit, emit, emit_lines, say, warn
from opscan.cli.session import Session
from opscan.planning.affected import find_affected
from opscan.planning.changes import read_changes
from opscan.report import plans as report


@click.command("affected")
@change_options
@soc_option("Only those that are affected on this SoC.")
@click.option("--why", is_flag=True, help="Add each operator's SoCs, and the way from each changed file to it.")
@format_option("text", "json")
@covers_both_trees
@with_session
def command(session: Session, list_file: str | None, base: str | None, soc: str | None, why: bool, form: str) -> Exit:
    """Print the operators that a change can break.

    Without -f, takes all that differs from the merge base with REF (default: master, else main), committed or not.

    \b
    Examples:
      opscan affected --base origin/master --why
      opscan affected -f pr_filelist.txt --soc ascend950
    """
    repository = session.repository
    wanted = None if soc is None else repository.table.parse_soc(soc)
    impact = find_affected(repository, read_changes(repository, list_file, base))
    shown = [each for each in impact.operators if wanted is None or wanted in each.socs]
    if form == "json":
        emit(report.affected_as_json(shown))
    elif why:
        emit_lines(report.affected_with_reasons(shown))
        for file in impact.without_effect:
            say(f"{file}: note: reaches no operator")
    else:
        emit_lines(dict.fromkeys(each.operator.path for each in shown))
    warn(impact.doubts)
    return session.conclude_for((each.operator for each in impact.operators), more=impact.problems)
