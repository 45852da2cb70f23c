import click

from opscan.cli.options import (
    experimental_option,
    format_option,
    rev_option,
    soc_option,
    with_session,
)
from opscan.cli.output import Exit, emit, say
from opscan.cli.session import Session
from opscan.definitions.emptiness import require_operators
from opscan.facts import Problem
from opscan.lookup.explaining import explain
from opscan.lookup.names import find_all
from opscan.report import explanations as report


@click.command("explain")
@soc_option("Only this SoC, whether or not it is registered. Default: each of the operator's.")
@format_option("text", "json")
@experimental_option
@click.argument("names", nargs=-1, metavar="[OP]...")
@rev_option
@with_session
def command(
    session: Session, soc: str | None, form: str, experimental: bool, names: tuple[str, ...]
) -> Exit:
    """Show what the build does with an operator on each SoC.

    Each line is one thing that the SoC needs, with its file and line. A `!` marks what is missing.

    \b
    Example:
      opscan explain --soc ascend950 math/abs
    """
    repository = session.repository
    hidden: list[Problem] = []
    if names:
        found = find_all(repository, names, experimental).values()
        operators = list(dict.fromkeys(operator for each in found for operator in each))
    else:
        require_operators(repository.inventory, experimental)
        operators, hidden = repository.inventory.census(experimental)
    explanations = explain(repository, operators, session.soc(soc) if soc else None)
    if not soc:
        # An operator with no SoC of its own is built with whichever SoC is asked for.
        default = repository.table.parse_soc(repository.config.ci.default_soc)
        without_socs = [operator for operator in operators if not operator.socs]
        explanations += explain(repository, without_socs, default)
        explanations.sort(key=lambda explanation: explanation.operator.path)
    problems = sorted({*hidden, *(problem for each in explanations for problem in each.problems)})
    emit(report.as_json(explanations, problems) if form == "json" else report.as_text(explanations))
    if not explanations:
        say("note: this tree has no operators")
    return session.conclude_for(operators, more=problems)
