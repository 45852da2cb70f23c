from collections.abc import Iterator, Sequence

import click

from opscan.cli.options import (
    experimental_option,
    format_option,
    rev_option,
    soc_option,
    with_session,
)
from opscan.cli.output import Exit, emit, on_terminal, say, warn
from opscan.cli.session import Session
from opscan.definitions.operator import Operator
from opscan.definitions.signatures import signatures_on
from opscan.facts import Problem
from opscan.lookup.names import find_all
from opscan.report.signatures import Detail, Shown, as_json
from opscan.signature import Signature


@click.command("show")
@soc_option("Show only this SoC, such as ascend950, 910b or Ascend910B1.")
@format_option("text", "json", "markdown")
@click.option("--all-rows", is_flag=True, help="Give each combination a row, also in a long table.")
@click.option("--flags", is_flag=True, help="Also show each SoC's flags. JSON always has them.")
@experimental_option
@click.argument("names", nargs=-1, metavar="[OP]...")
@rev_option
@with_session
def command(
    session: Session,
    soc: str | None,
    form: str,
    all_rows: bool,
    flags: bool,
    experimental: bool,
    names: tuple[str, ...],
) -> Exit:
    """Show the types, formats and attributes that operators accept.

    Without operators, shows all of one tree.
    Exits 1 if a named operator has no definition, or does not
    register the SoC.

    \b
    Examples:
      opscan show rms_norm
      opscan show --soc 310p --format markdown norm/rms_norm
    """
    repository = session.repository
    if soc is not None:
        soc = session.soc(soc)
    problems: set[Problem] = set()
    if names:
        named = [
            operator
            for found in find_all(repository, names, experimental).values()
            for operator in found
        ]
        operators = list({(operator.path, operator.name): operator for operator in named}.values())
    else:
        operators, hidden = session.census(experimental, with_vendored=True)
        problems.update(hidden)

    shown = []
    status = Exit.DONE
    evaluated = signatures_on(repository.inventory, operators, soc)
    for operator, signatures in zip(operators, evaluated, strict=True):
        shown += [Shown(operator, definition) for definition in signatures.definitions]
        problems.update(signatures.problems)
        if names and not signatures.definitions:
            status = Exit.NO
            _say_why_not(operator, soc)
    if not names and not shown and soc is not None:
        say(f"no operator registers {soc}")

    for piece in _output(form, shown, sorted(problems), Detail(all_rows, flags)):
        emit(piece)
    if names:
        warn(_ignored_calls(shown))
    return session.conclude_for(operators, status, problems)


def _output(
    form: str, shown: Sequence[Shown], problems: Sequence[Problem], detail: Detail
) -> Iterator[str]:
    if form == "json":
        return as_json(shown, problems)
    if form == "markdown":
        from opscan.report.signature_markdown import as_markdown

        return as_markdown(shown, detail)
    from opscan.report.signature_text import as_coloured_text, as_text

    if on_terminal():
        return as_coloured_text(shown, detail)
    return as_text(shown, detail)


def _ignored_calls(shown: Sequence[Shown]) -> Iterator[Problem]:
    """They explain why a signature differs from what its source seems to say."""
    for _, definition in shown:
        for signature in definition.socs.values():
            if isinstance(signature, Signature):
                ignored = [fault for fault in signature.faults if fault.kind == "ignored"]
                yield from (Problem(*fault.place, fault.message) for fault in ignored)


def _say_why_not(operator: Operator, soc: str | None) -> None:
    if operator.problems:
        return
    if not operator.definitions:
        say(
            f"{operator.path} has no AI Core definition, "
            "so its source does not tell what it accepts"
        )
    else:
        registered = (
            ", ".join(sorted({registration.soc for registration in operator.registrations}))
            or "no SoC"
        )
        say(f"{operator.path} does not register {soc}; it registers {registered}")
