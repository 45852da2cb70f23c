import sys
from collections.abc import Sequence

import click

from opscan.checks import baseline
from opscan.checks.baseline import Baseline
from opscan.checks.finding import ERROR, Finding
from opscan.checks.rules import unresolved_registration
from opscan.checks.run import Inheritance, Run
from opscan.checks.scope import Scope
from opscan.checks.selection import Selection
from opscan.cli.hooks import HookCommand
from opscan.cli.options import covers_both_trees, format_option, rev_option, with_session
from opscan.cli.output import Exit, emit, on_terminal, say
from opscan.cli.session import Session
from opscan.definitions.emptiness import require_definitions, require_operators
from opscan.errors import OpscanError
from opscan.lookup.given_paths import path_in_root
from opscan.model import Repository, open_tree
from opscan.report import findings as report
from opscan.report.plain import counted


def _rule_names(_: click.Context, __: click.Parameter, values: Sequence[str]) -> list[str]:
    return [name.strip() for value in values for name in value.split(",")]


@click.command("check", cls=HookCommand)
@format_option(*report.FORMATS)
@click.option(
    "--select",
    multiple=True,
    metavar="RULE,...",
    callback=_rule_names,
    help="Apply only these rules.",
)
@click.option(
    "--ignore",
    multiple=True,
    metavar="RULE,...",
    callback=_rule_names,
    help="Leave out these rules.",
)
@click.option(
    "--pack",
    "packs",
    multiple=True,
    metavar="NAME|FILE",
    help="Also apply a rule pack, such as hccl or ge.",
)
@click.option(
    "--baseline", "baseline_file", metavar="FILE", help="Accept the findings that this file lists."
)
@click.option(
    "--write-baseline",
    "target",
    metavar="FILE",
    help="Accept today's findings, and list them in this file.",
)
@click.option(
    "--base", metavar="REF", help="Report only the findings that are new since HEAD left REF."
)
@click.option(
    "--against",
    multiple=True,
    metavar="DIR",
    help="Find the types that this repository defines too.",
)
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
    base: str | None,
    against: tuple[str, ...],
    strict: bool,
    paths: tuple[str, ...],
) -> Exit:
    """Find mistakes that the build passes over in silence.

    Checks the operators that the paths belong to, or all of both trees.
    `opscan rules` explains the rules.

    \b
    Examples:
      opscan check math/addr
      opscan check --base origin/master --format github
    """
    if target == "":
        raise OpscanError("--write-baseline is empty; name the file to write")
    if base is not None and target:
        raise click.UsageError(
            "--write-baseline accepts every finding, so it cannot be combined with --base"
        )
    repository = session.repository
    config = repository.config.check
    selection = Selection(repository.tree, config, packs, select, ignore, has_against=bool(against))
    accepted = baseline.load(repository.tree, config.baseline, baseline_file, target)
    run = Run(repository, selection, _scope(repository, selection, paths, against))
    if run.scope.is_whole and not selection.has_packs and not run.all_findings(accepted):
        require_definitions(repository.inventory)  # "no findings" would be a claim about nothing
    if target:
        accepted = baseline.write(repository.tree, target, run.renewed(accepted))
        say(f"opscan: wrote {counted(len(accepted.entries), 'finding')} to {target}")
    inherited = None if base is None else _inherited(session, run, accepted, base)
    outcome = run.outcome(accepted, inherited)
    if session.lenient:
        outcome = outcome._replace(findings=list(map(_lenient, outcome.findings)))
    findings = outcome.findings

    if form == "text" and findings and on_terminal():
        from opscan.report.findings_terminal import show_findings

        show_findings(sys.stdout, findings, repository.tree)
    else:
        emit(report.formatted(form, findings, selection.active, repository.root))
    say(report.summary(outcome, run.extent))
    status = session.conclude(outcome.problems)
    if any(finding.severity == ERROR or strict or config.strict for finding in findings):
        return Exit.NO
    return status


def _scope(
    repository: Repository, selection: Selection, typed_paths: Sequence[str], against: Sequence[str]
) -> Scope:
    paths = {path_in_root(repository, typed) for typed in typed_paths} or {"."}
    if "." in paths and not selection.has_packs:
        require_operators(repository.inventory)
    others = {
        other.root: other for other in (_other_repository(repository, typed) for typed in against)
    }
    return Scope(repository, paths, list(others.values()))


def _other_repository(repository: Repository, typed: str) -> Repository:
    if not typed:
        raise OpscanError("--against is empty; name the directory of another repository")
    try:
        other = Repository(open_tree(typed), runner=repository.runner)
        if other.root == repository.root:
            raise OpscanError("this is the repository that is being checked")
        require_definitions(other.inventory, experimental=False)
    except OpscanError as error:
        raise OpscanError(f"--against {typed}: {error}") from None
    return other


def _inherited(session: Session, run: Run, accepted: Baseline, base: str) -> Inheritance:
    from opscan.checks.inherited import changes_since, inherited_findings

    changes = changes_since(base, session.repository.root, session.rev)
    try:
        inherited = inherited_findings(run, accepted, changes)
    except OpscanError as error:
        # The change may be the one that adds the root, or that fixes opscan.toml.
        say(f"warning: every finding counts as new, as the merge base cannot be checked: {error}")
        return Inheritance()
    for finding in accepted.unused_by(inherited.old).subtract_from(inherited.uncovered):
        say(
            f"{finding.file}:{finding.line}: warning: {finding.message} [{finding.rule}]; "
            "it does not count as new, as a fault that this change repairs may have hidden it"
        )
    return inherited


def _lenient(finding: Finding) -> Finding:
    if finding.rule == unresolved_registration.RULE.name:
        return finding.as_warning()
    return finding
