"""`opscan matrix`."""

import os
from collections.abc import Sequence

import click

from opscan.cli.options import (
    change_options,
    experimental_option,
    kind_option,
    soc_option,
    with_session,
)
from opscan.cli.output import Exit, emit_lines, say, warn
from opscan.cli.session import Session
from opscan.definitions.emptiness import require_definitions, require_operators
from opscan.definitions.inventory import Census
from opscan.definitions.operator import Operator
from opscan.definitions.uncounted import misplaced_definitions
from opscan.errors import OpscanError
from opscan.facts import Problem
from opscan.lookup.soc_names import under_other_names
from opscan.matrix.assignment import Assignment
from opscan.matrix.jobs import Job, Matrix, plan_matrix
from opscan.matrix.timings import Timings, read_timings
from opscan.model import Repository
from opscan.report import plans as report
from opscan.tree.local import append_to

_MOST_TIMING_WARNINGS = 10


@click.command("matrix")
@soc_option(
    "A SoC to make jobs for; repeat it for more. Default: each that is registered.",
    "socs",
    multiple=True,
)
@click.option(
    "--shards",
    type=click.IntRange(min=1),
    default=1,
    metavar="N",
    help="At most N jobs a SoC. Default: 1.",
)
@change_options
@kind_option
@click.option(
    "--with-dependencies",
    is_flag=True,
    help="Add to each job the operators that its own need in order to compile.",
)
@click.option(
    "--timings",
    "timings_file",
    metavar="FILE",
    help="A build log, or CSV of op,seconds, to balance by.",
)
@click.option(
    "--github-output",
    is_flag=True,
    help="Also write the step's outputs `matrix` and `empty`, and a summary.",
)
@experimental_option
@with_session
def command(
    session: Session,
    socs: Sequence[str],
    shards: int,
    list_file: str | None,
    base: str | None,
    kinds: Sequence[str],
    with_dependencies: bool,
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
    asked = [repository.table.parse_soc(soc) for soc in socs]
    assignment = Assignment(repository, asked)
    problems: Sequence[Problem]
    if list_file is None and base is None:
        operators, problems = _assign_all(repository, assignment, experimental)
        if kinds and "kernel" not in kinds:
            say("note: with no change given, every operator has the kind kernel")
            assignment.work.clear()
    else:
        operators, problems = _assign_affected(
            repository, assignment, list_file, base, kinds, experimental
        )
    timings = None
    if timings_file is not None:
        timings = read_timings(timings_file, repository, experimental)

    matrix = plan_matrix(repository, assignment.work, shards, timings)
    if with_dependencies:
        from opscan.matrix.needs import with_needs

        jobs, unknown_needs = with_needs(repository, assignment.work, matrix.jobs)
        matrix = matrix._replace(jobs=jobs)
        problems = [*problems, *unknown_needs]
    emit_lines([report.matrix_as_json(matrix.jobs)])
    warn(repository.inventory.gaps.in_shared_code(experimental))
    warn(misplaced_definitions(repository.inventory, operators))
    _warn_of_socs(repository, operators, assignment, asked)
    _warn_of_costs(matrix, timings, timings_file)
    unread = repository.builds.unread(operator.directory for operator in operators)
    status = session.conclude_for(operators, more=[*problems, *assignment.problems, *unread])
    if github_output and status == Exit.DONE:
        _tell_workflow(matrix.jobs)
    return status


def _assign_all(repository: Repository, assignment: Assignment, experimental: bool) -> Census:
    require_operators(repository.inventory, experimental)
    census = repository.inventory.census(experimental)
    assignment.add_all(census.operators)
    if not assignment.work:
        require_definitions(repository.inventory, experimental)
    return census


def _assign_affected(
    repository: Repository,
    assignment: Assignment,
    list_file: str | None,
    base: str | None,
    kinds: Sequence[str],
    experimental: bool,
) -> tuple[list[Operator], Sequence[Problem]]:
    """The affected operators of one tree, and the problems that may hide others."""
    from opscan.affected.work import WorkKind
    from opscan.cli.impact import find_impact, note_other_tree

    impact = find_impact(repository, list_file, base)
    selected = impact.of_kinds([WorkKind[kind.upper()] for kind in kinds])
    note_other_tree(selected, experimental)
    repository.builds.expect(affected.operator.directory for affected in selected)
    operators = []
    for affected in selected:
        if affected.operator.is_experimental == experimental:
            sources = impact.own_sources(affected)
            assignment.add_affected(affected.operator, affected.socs, sources)
            operators.append(affected.operator)
    names = sorted(set(map(repository.name_of, operators)))
    explained = {repository.name_of(operator) for operator, _, _ in assignment.left_out}
    without_job = [name for name in names if not assignment.has_job(name) and name not in explained]
    if without_job:
        say(report.left_without_job(without_job, assignment.follows_lists))
    return operators, impact.problems


def _warn_of_socs(
    repository: Repository,
    operators: Sequence[Operator],
    assignment: Assignment,
    asked: Sequence[str],
) -> None:
    for soc in asked:
        warn(under_other_names(operators, [soc], repository.table))
    for note in report.left_out(assignment.left_out):
        say(note)
    for soc in assignment.socs_without_list:
        say(f"warning: {soc} gets no job, since it has no marked list and other SoCs have one")
    for soc in sorted(assignment.work):
        if soc not in repository.table:
            say(
                f"warning: {soc} has a job, but is not in the SoC table; "
                "`opscan check` finds what registers it"
            )


def _warn_of_costs(matrix: Matrix, timings: Timings | None, timings_file: str | None) -> None:
    warn(matrix.warnings)
    if timings is None:
        return
    warn(sorted(timings.warnings)[:_MOST_TIMING_WARNINGS])
    if (more := len(timings.warnings) - _MOST_TIMING_WARNINGS) > 0:
        say(f"warning: {timings_file} has {more} more such lines")
    for soc in matrix.untimed_socs:
        say(
            f"warning: {timings_file} has no figure for these operators on {soc}; "
            "counting kernel binaries instead"
        )


def _tell_workflow(jobs: Sequence[Job]) -> None:
    append_to(os.environ["GITHUB_OUTPUT"], report.matrix_as_outputs(jobs))
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        append_to(summary, report.matrix_as_markdown(jobs))
