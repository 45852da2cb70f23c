import click

from opscan.cli.options import (
    experimental_option,
    format_option,
    rev_option,
    soc_option,
    with_session_of_roots,
)
from opscan.cli.output import Exit, emit, say
from opscan.cli.session import Session
from opscan.lookup.explaining import Explanation, explain
from opscan.lookup.roots import Asked
from opscan.report import explanations as report


@click.command("explain")
@soc_option("Only this SoC, whether or not it is registered. Default: each of the operator's.")
@format_option("text", "json")
@experimental_option
@click.argument("names", nargs=-1, metavar="[OP]...")
@rev_option
@with_session_of_roots
def command(
    session: Session, soc: str | None, form: str, experimental: bool, names: tuple[str, ...]
) -> Exit:
    """Show what the build does with an operator on each SoC.

    Each line is one thing that the SoC needs, with its file and line. A `!` marks what is missing.

    \b
    Example:
      opscan explain --soc ascend950 math/abs
    """
    asked = session.ask(names, experimental, needs_definitions=False)
    soc = session.soc(soc) if soc else None
    explained = [(of.root, each) for of in asked for each in _explanations(of, soc)]
    problems = {problem for root, each in explained for problem in root.located(each.problems)}
    problems.update(problem for of in asked for problem in of.problems)
    emit(
        report.as_json(explained, sorted(problems)) if form == "json" else report.as_text(explained)
    )
    if not explained:
        say("note: this tree has no operators")
    return session.conclude_asked(asked, more=problems)


def _explanations(asked: Asked, soc: str | None) -> list[Explanation]:
    repository = asked.root.repository
    explanations = explain(repository, asked.operators, soc)
    if not soc:
        # An operator with no SoC of its own is built with whichever SoC is asked for.
        default = repository.table.parse_soc(repository.config.ci.default_soc)
        without_socs = [operator for operator in asked.operators if not operator.socs]
        explanations += explain(repository, without_socs, default)
        explanations.sort(key=lambda explanation: explanation.operator.path)
    return explanations
