import click

from opscan.affected.changes import read_changes
from opscan.cli.options import (
    change_options,
    format_option,
    precise_option,
    soc_option,
    with_session,
)
from opscan.cli.output import Exit, emit, emit_lines, warn
from opscan.cli.session import Session
from opscan.matrix.comma_list import comma_list
from opscan.report import stages as report
from opscan.upstream.names import default_soc, select
from opscan.upstream.stages import STAGES, Stages, recent_changes


@click.command("local-check")
@soc_option("The SoC at hand. Default: ascend910b, or ci.default-soc.")
@change_options
@click.option("--stage", type=click.Choice(STAGES), help="Print only this stage's comma list.")
@click.option(
    "--files", is_flag=True, help="With --stage a900-upper: print its operators' changed files."
)
@precise_option
@format_option("text", "json")
@with_session
def command(
    session: Session,
    soc: str | None,
    list_file: str | None,
    base: str | None,
    stage: str | None,
    files: bool,
    precise: bool,
    form: str,
) -> Exit:
    """Show which operators each stage of local_check.sh runs.

    Without -f, takes the commits since the base, the last commit, and staged and unstaged edits.

    \b
    Examples:
      opscan local-check --soc ascend950
      opscan local-check --stage ut-standard -f pr_filelist.txt
    """
    if files and stage != "a900-upper":
        raise click.UsageError("--files goes with --stage a900-upper")
    repository = session.repository
    target = default_soc(repository) if soc is None else repository.table.parse_soc(soc)
    if list_file is None:
        changes = recent_changes(repository, base, precise)
    else:
        changes = read_changes(repository, list_file, base)
    selection = select(repository, changes, precise)
    warn(selection.warnings)
    planner = Stages(repository, selection, target, precise)
    stages = [planner.stage(name) for name in STAGES if stage in (None, name)]
    if form == "json":
        emit(report.as_json(stages, target))
    elif stage is None:
        emit_lines(report.as_lines(stages, target))
    elif files:
        emit_lines(stages[0].files)
    elif stages[0].socs:
        emit_lines([comma_list(stages[0].socs)])
    consulted = [operator for planned in stages for operator in planned.consulted]
    return session.conclude_for(consulted, more=selection.problems)
