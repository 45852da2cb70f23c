from collections.abc import Collection, Sequence

import click

from opscan.cli.options import experimental_option, rev_option, soc_option, with_session
from opscan.cli.output import Exit, emit_lines, say, warn
from opscan.cli.session import Session
from opscan.definitions.operator import Operator
from opscan.facts import Problem
from opscan.lookup.names import find_all
from opscan.lookup.reasons import why_not
from opscan.lookup.soc_names import under_other_names
from opscan.model import Repository


@click.command("supports")
@soc_option("A SoC, such as ascend950, 910b or Ascend910B1.")
@click.option("--arch", metavar="ARCH", help="Any SoC of an arch, such as dav_3510.")
@click.option(
    "--dtype",
    "dtypes",
    multiple=True,
    metavar="[NAME=]TYPE",
    help="Only operators that accept this type, in any input or output or in the named one. "
    "If repeated, all must hold in one combination.",
)
@click.option(
    "--built",
    "only_built",
    is_flag=True,
    help="Only operators that the build does not leave out for the SoC.",
)
@experimental_option
@click.argument("names", nargs=-1, metavar="[OP]...")
@rev_option
@with_session
def command(
    session: Session,
    soc: str | None,
    arch: str | None,
    dtypes: tuple[str, ...],
    only_built: bool,
    experimental: bool,
    names: tuple[str, ...],
) -> Exit:
    """Print the operators that support a SoC.

    Given operators, by name, path or type, prints those that support it, and exits 1 unless all do.

    \b
    Examples:
      opscan supports --soc ascend950
      opscan supports --soc 910b math/addr is_finite
      opscan supports --soc 310p --dtype x=bf16 RmsNorm
    """
    if (soc is None) == (arch is None):
        raise click.UsageError("give either --soc or --arch")
    repository = session.repository
    table = repository.table
    socs = {session.soc(soc or "")} if arch is None else set(table.socs_of(table.parse_arch(arch)))
    asked = find_all(repository, names, experimental)
    problems: list[Problem] = []
    if names:
        operators = [operator for found in asked.values() for operator in found]
    else:
        operators, problems = session.census(experimental)

    supporting = [operator for operator in operators if socs & operator.socs]
    refusals: list[tuple[Operator, str]] = []
    if dtypes:
        from opscan.lookup.dtype_filter import filter_by_dtypes

        supporting, refusals, undecided = filter_by_dtypes(repository, supporting, socs, dtypes)
        problems += undecided
    if names or only_built:
        left_out = _left_out(repository, supporting, socs)
        if only_built:
            supporting = [operator for operator in supporting if operator not in left_out]
        for operator, reason in left_out.items() if names else ():
            say(f"{operator.name} {reason}")
    if not names:
        emit_lines(sorted({operator.name for operator in supporting}))
        warn(under_other_names(operators, socs, table))
        return session.conclude_for(operators, more=problems)

    refused = [
        name
        for name, found in asked.items()
        if not any(operator in supporting for operator in found)
    ]
    emit_lines(sorted(asked.keys() - refused))
    for name in refused:
        _say_why_not(repository, asked[name], socs, refusals)
    return session.conclude_for(operators, Exit.NO if refused else Exit.DONE, problems)


def _left_out(
    repository: Repository, operators: Sequence[Operator], socs: Collection[str]
) -> dict[Operator, str]:
    """Those that are built for none of the SoCs, each with the end of a sentence that says why."""
    from opscan.lookup.built import BuiltFacts
    from opscan.lookup.marked_lists import MarkedLists

    repository.builds.expect(operator.directory for operator in operators)
    facts = BuiltFacts(repository, MarkedLists(repository))
    reasons = {}
    for operator in operators:
        verdicts = {
            soc: facts.left_out(operator, soc) for soc in sorted(operator.socs.intersection(socs))
        }
        if all(verdicts.values()):
            reasons[operator] = "; ".join(
                f"is left out for {soc}, as {built.reason} ({built.place})"
                for soc, built in verdicts.items()
                if built
            )
    return reasons


def _say_why_not(
    repository: Repository,
    operators: Sequence[Operator],
    socs: Collection[str],
    refusals: Sequence[tuple[Operator, str]],
) -> None:
    for operator in operators:
        if operator.socs.isdisjoint(socs):
            say(why_not(repository, operator, socs))
    for operator, reason in refusals:
        if operator in operators:
            say(f"{operator.name} {reason}")
