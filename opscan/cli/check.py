import sys
from collections.abc import Sequence

import click

from opscan.checks import baseline
from opscan.checks.finding import ERROR, WARNING
from opscan.checks.rules import unresolved_registration
from opscan.checks.run import Run
from opscan.checks.selection import Selection
from opscan.cli.options import covers_both_trees, format_option, rev_option, with_session
from opscan.cli.output import Exit, emit, on_terminal, say
from opscan.cli.session import Session
from opscan.report import findings as report
from opscan.report.plain import counted


def _rule_names(_: click.Context, __: click.Parameter, values: Sequence[str]) -> list[str]:
    return [name.strip() for value in values for name in value.split(",")]


@click.command("check")
@format_option(*report.FORMATS)
@click.option("--select", multiple=True, metavar="RULE,...", callback=_rule_names, help="Apply only these rules.")
@click.option("--ignore", multiple=True, metavar="RULE,...", callback=_rule_names, help="Leave out these rules.")
@click.option("--pack", "packs", multiple=True, metavar="NAME|FILE", help="Also apply a rule pack, such as hccl or ge.")
@click.option("--baseline", "accepted", metavar="FILE", help="Accept the findings that this file lists.")
@click.option("--write-baseline", "target", metavar="FILE", help="Accept today's findings, and list them in this file.")
@click.option("--strict", is_flag=True, help="Exit 1 for warnings too.")
@covers_both_trees
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(readable=False))
@rev_option
@with_session
def command(
    session: Session,
    form: str,
    select: list[str],
    ignore: list[str],
    packs: tuple[str, ...],
    accepted: str | None,
    target: str | None,
    strict: bool,
    paths: tuple[str, ...],
) -> Exit:
    """Find SoC mistakes that the build passes over in silence.

    Checks the operators that the paths belong to, or all of both trees. `opscan rules` explains the rules.

    \b
    Example:
      opscan check math/addr
    """
    repository = session.repository
    config = repository.config
    selection = Selection(repository.tree, config.check, packs, select, ignore)
    holder = None if accepted else repository.tree
    accepted = accepted or (config.check.baseline and repository.tree.absolute(config.check.baseline))
    entries = baseline.old_entries(accepted, target, holder)
    run = Run(repository, selection, paths)
    if target:
        written = run.new_baseline(entries)
        baseline.write(target, written)
        say(f"opscan: wrote {counted(len(written), 'finding')} to {target}")
        entries = [(each, 1) for each in written]
    findings, hidden = run.findings(entries, target or accepted)
    if session.lenient:
        lenient = unresolved_registration.RULE.name
        findings = [each._replace(severity=WARNING) if each.rule == lenient else each for each in findings]

    if form == "text" and findings and on_terminal():
        from opscan.report.findings_terminal import show_findings

        show_findings(sys.stdout, findings, repository.tree)
    else:
        emit(report.FORMATS[form](findings, selection.active))
    say(report.summary(findings, hidden, run.extent))
    fails = any(each.severity == ERROR or strict or config.check.strict for each in findings)
    status = session.conclude(run.problems(entries))
    return Exit.NO if fails else status
