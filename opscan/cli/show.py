from collections.abc import Iterator, Sequence

import click

from opscan.cli.options import (
    experimental_option,
    format_option,
    rev_option,
    soc_option,
    with_session_of_roots,
)
from opscan.cli.output import Exit, emit, on_terminal, say, warn
from opscan.cli.session import Session
from opscan.definitions.operator import Operator
from opscan.definitions.signatures import signatures_on
from opscan.facts import Problem
from opscan.lookup.reasons import why_expected
from opscan.lookup.roots import Root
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
@with_session_of_roots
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
      opscan show aclnnMatmul
      opscan show --soc 310p --format markdown norm/rms_norm
    """
    if soc is not None:
        soc = session.soc(soc)
    asked = session.ask(names, experimental, with_vendored=True)
    problems = {problem for each in asked for problem in each.problems}
    shown = []
    unanswered = {name for each in asked for name in each.by_name}
    for root, operators, by_name, _ in asked:
        evaluated = signatures_on(root.repository.inventory, operators, soc)
        for operator, signatures in zip(operators, evaluated, strict=True):
            shown += [Shown(root, operator, definition) for definition in signatures.definitions]
            problems.update(root.located(signatures.problems))
            if signatures.definitions:
                unanswered -= {name for name, found in by_name.items() if operator in found}
            elif names and not operator.problems:
                say(root.said(_why_not_shown(root, operator, soc)))
    if not names and not shown and soc is not None:
        say(f"no operator registers {soc}")

    for piece in _output(form, shown, sorted(problems), Detail(all_rows, flags)):
        emit(piece)
    if names:
        warn(_ignored_calls(shown))
    return session.conclude_asked(asked, Exit.NO if unanswered else Exit.DONE, problems)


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
    for root, _, definition in shown:
        for signature in definition.socs.values():
            if isinstance(signature, Signature):
                ignored = [fault for fault in signature.faults if fault.kind == "ignored"]
                yield from root.located(Problem(*fault.place, fault.message) for fault in ignored)


def _why_not_shown(root: Root, operator: Operator, soc: str | None) -> str:
    if soc and operator.definitions:
        registered = ", ".join(sorted({each.soc for each in operator.registrations})) or "no SoC"
        reason = f"does not register {soc}; it registers {registered}"
    else:
        reason = "has no AI Core definition, so its source does not say what it accepts"
    more = (
        why_expected(root.repository, operator, [soc]) if soc and soc not in operator.socs else None
    )
    return f"{operator.path} {reason}" + (f". {more}" if more else "")
