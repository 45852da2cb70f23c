import sys
from collections.abc import Sequence

import click

from opscan.checks import baseline
from opscan.checks.finding import ERROR, Finding
from opscan.checks.rules import unresolved_registration
from opscan.checks.run import Run
from opscan.checks.scope import Scope
from opscan.checks.selection import Selection
from opscan.cli.options import covers_both_trees, format_option, rev_option, with_session
from opscan.cli.output import Exit, emit, on_terminal, say
from opscan.cli.session import Session
from opscan.repo import Repository
from opscan.repo.given_paths import path_in_root
from opscan.report import findings as report
from opscan.report.plain import counted


def _rule_names(_: click.Context, __: click.Parameter, values: Sequence[str]) -> list[str]:
    return [name.strip() for value in values for name in value.split(",")]


@click.command("check")
@format_option(*report.FORMATS)
@click.option("--select", multiple=True, metavar="RULE,...", callback=_rule_names, help="Apply only these rules.")
@click.option("--ignore", multiple=True, metavar="RULE,...", callback=_rule_names, help="Leave out these rules.")
@click.option("--pack", "packs", multiple=True, metavar="NAME|FILE", help="Also apply a rule pack, such as hccl or ge.")
@click.option("--baseline", "baseline_file", metavar="FILE", help="Accept the findings that this file lists.")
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
    baseline_file: str | None,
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
    config = repository.config.check
    selection = Selection(repository.tree, config, packs, select, ignore)
    accepted = baseline.load(repository.tree, config.baseline, baseline_file, target)
    run = Run(repository, selection, _scope(repository, selection, paths))
    if target:
        accepted = baseline.write(repository.tree, target, run.renewed(accepted))
        say(f"opscan: wrote {counted(len(accepted.entries), 'finding')} to {target}")
    outcome = run.outcome(accepted)
    findings = outcome.findings
    if session.lenient:
        findings = list(map(_lenient, findings))

    if form == "text" and findings and on_terminal():
        from opscan.report.findings_terminal import show_findings

        show_findings(sys.stdout, findings, repository.tree)
    else:
        emit(report.FORMATS[form](findings, selection.active))
    say(report.summary(findings, outcome.in_baseline, run.extent))
    status = session.conclude(outcome.problems)
    if any(finding.severity == ERROR or strict or config.strict for finding in findings):
        return Exit.NO
    return status


def _scope(repository: Repository, selection: Selection, typed_paths: Sequence[str]) -> Scope:
    paths = {path_in_root(repository, typed) for typed in typed_paths} or {"."}
    if "." in paths and not selection.has_packs:
        repository.directories()  # an error if there are none
    return Scope(repository, paths)


def _lenient(finding: Finding) -> Finding:
    if finding.rule == unresolved_registration.RULE.name:
        return finding.as_warning()
    return finding
