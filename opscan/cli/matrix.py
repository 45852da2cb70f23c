import os
from collections.abc import Sequence

import click

from opscan.cli.options import change_options, experimental_option, soc_option, with_session
from opscan.cli.output import Exit, emit_lines, say, warn
from opscan.cli.session import Session
from opscan.errors import OpscanError
from opscan.facts import Problem
from opscan.planning.matrix import Job, plan_matrix
from opscan.planning.timings import read_timings
from opscan.report import plans as report
from opscan.tree.local import append_to


@click.command("matrix")
@soc_option("A SoC to make jobs for; repeat it for more. Default: each that is registered.", "socs", multiple=True)
@click.option("--shards", type=click.IntRange(min=1), default=1, metavar="N", help="At most N jobs a SoC. Default: 1.")
@change_options
@click.option("--timings", "timings_file", metavar="FILE", help="A build log, or CSV of op,seconds, to balance by.")
@click.option(
    "--github-output", is_flag=True, help="Also write the step's outputs `matrix` and `empty`, and a summary."
)
@experimental_option
@with_session
def command(
    session: Session,
    socs: Sequence[str],
    shards: int,
    list_file: str | None,
    base: str | None,
    timings_file: str | None,
    github_output: bool,
    experimental: bool,
) -> Exit:
    """Print a CI job matrix of balanced shards for each SoC.

    It covers all operators, or with -f or --base the affected ones.

    \b
    Example:
      opscan matrix --soc ascend950 --shards 8 --base origin/master
    """
    if github_output and not os.environ.get("GITHUB_OUTPUT"):
        raise OpscanError("--github-output needs GITHUB_OUTPUT, which a workflow sets")
    if list_file == timings_file == "-":
        raise OpscanError("only one of -f and --timings can read stdin")
    repository = session.repository
    socs = [repository.table.parse_soc(each) for each in socs]
    timings = None if timings_file is None else read_timings(timings_file, repository, experimental)
    problems: Sequence[Problem] = ()
    if list_file is None and base is None:
        covered = [(each, each.socs) for each in repository.operators(experimental)]
    else:
        from opscan.planning.affected import find_affected
        from opscan.planning.changes import read_changes

        impact = find_affected(repository, read_changes(repository, list_file, base))
        covered = [
            (each.operator, each.socs) for each in impact.operators if each.operator.is_experimental == experimental
        ]
        problems = impact.problems
        warn(impact.doubts)
    matrix = plan_matrix(repository, covered, socs, shards, timings)
    emit_lines([report.matrix_as_json(matrix.jobs)])
    warn([*matrix.ignored, *(timings.ignored[:10] if timings else ())])
    for soc in matrix.untimed_socs:
        say(f"warning: {timings_file} has no figure for these operators on {soc}; counting kernel binaries instead")
    for soc in sorted({each.soc for each in matrix.jobs if each.soc not in repository.table}):
        say(f"warning: {soc} is registered and so has a job, but is not in the SoC table; `opscan check` finds where")
    status = session.conclude_for((operator for operator, _ in covered), more=problems)
    if github_output and status == Exit.DONE:
        _tell_workflow(matrix.jobs)
    return status


def _tell_workflow(jobs: Sequence[Job]) -> None:
    texts = {"GITHUB_OUTPUT": report.matrix_as_outputs(jobs), "GITHUB_STEP_SUMMARY": report.matrix_as_markdown(jobs)}
    for variable, text in texts.items():
        if path := os.environ.get(variable):
            append_to(path, text)
