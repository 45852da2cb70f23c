import sys

import click

from opscan.affected.changes import read_changes
from opscan.cli.options import change_options, precise_option, switch_option, with_session
from opscan.cli.output import Exit, emit_lines, say, warn
from opscan.cli.session import Session
from opscan.matrix.comma_list import comma_list
from opscan.upstream.ci_commands import Plan, Planner
from opscan.upstream.names import select


@click.command("gen-ci-cmd")
@change_options
@click.option(
    "--exec", "execute", is_flag=True, help="Run the commands, and stop at the first that fails."
)
@switch_option("--experimental", "Take the operators of experimental/.")
@switch_option("--pkg", "Build a package, not the unit tests.")
@switch_option("--run_example", "Run each operator's example, not the unit tests.")
@click.option("--cann_3rd_lib_path", "third_party", metavar="DIR", help="Passed on to build.sh.")
@click.option(
    "--list_ops", is_flag=True, help="Print only the comma list of the changed operators."
)
@precise_option
@with_session
def command(
    session: Session,
    list_file: str | None,
    base: str | None,
    execute: bool,
    experimental: bool,
    pkg: bool,
    run_example: bool,
    third_party: str | None,
    list_ops: bool,
    precise: bool,
) -> Exit:
    """Print or run the build.sh commands for a change, as gen_ci_cmd.py does.

    \b
    Example:
      opscan gen-ci-cmd -f pr_filelist.txt --pkg=TRUE --exec
    """
    if list_file is None and base is None:
        raise click.UsageError("give the changed files with -f FILE, or --base REF to ask git")
    repository = session.repository
    selection = select(repository, read_changes(repository, list_file, base), precise)
    warn(selection.warnings)
    changed = selection.tree(experimental)
    if list_ops:
        emit_lines([comma_list(changed)] if changed else [])
        return session.conclude(selection.problems)
    planner = Planner(repository, changed, experimental, precise, third_party)
    if run_example:
        plan = planner.examples()
    elif pkg:
        plan = planner.package()
    else:
        plan = planner.unit_tests()
    emit_lines(plan.lines())
    for note in plan.notes:
        say(note)
    status = session.conclude_for(plan.consulted, more=selection.problems)
    if not execute:
        return status
    if status != Exit.DONE:
        say("opscan: no command was run")
        return status
    return _execute(plan, repository.root)


def _execute(plan: Plan, root: str) -> Exit:
    from opscan.upstream.running import run_build

    for build in plan.commands:
        emit_lines([plan.starting(build)])
        sys.stdout.flush()
        status = run_build(build, root)
        emit_lines([plan.ended(build, status)])
        if status:
            return Exit.NO
    return Exit.DONE
