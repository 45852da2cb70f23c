import sys
from collections.abc import Callable, Sequence
from typing import NamedTuple

import click

from opscan.checks import baseline
from opscan.checks.baseline import Baseline
from opscan.checks.finding import ERROR, Finding
from opscan.checks.rules import unresolved_registration
from opscan.checks.run import Inheritance, Outcome, Run
from opscan.checks.scope import Scope
from opscan.checks.selection import Selection
from opscan.checks.touched import touched_paths
from opscan.cli.hooks import HookCommand, deleted_files
from opscan.cli.options import covers_both_trees, format_option, rev_option, with_session
from opscan.cli.output import Exit, emit, on_terminal, say
from opscan.cli.session import Session
from opscan.definitions.emptiness import require_definitions, require_operators
from opscan.errors import OpscanError
from opscan.lookup.given_paths import path_in_root
from opscan.model import Repository, open_tree
from opscan.report import findings as report
from opscan.report.plain import counted


class _Checked(NamedTuple):
    run: Run
    outcome: Outcome
    has_failed: bool = False  # whether a fix could not be written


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
@click.option(
    "--deleted",
    is_flag=True,
    help="Also check what the staged deletions touch. With no PATH, check only that.",
)
@click.option("--strict", is_flag=True, help="Exit 1 for warnings too.")
@click.option("--fix", is_flag=True, help="Fix what only needs a fact from the definition.")
@click.option(
    "--unsafe-fixes",
    is_flag=True,
    help="With --fix or --diff, also apply the fixes that need a review.",
)
@click.option("--diff", is_flag=True, help="Print the fixes as a diff, and write nothing.")
@click.option("--statistics", is_flag=True, help="Count the findings by rule.")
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
    deleted: bool,
    strict: bool,
    fix: bool,
    unsafe_fixes: bool,
    diff: bool,
    statistics: bool,
    paths: tuple[str, ...],
) -> Exit:
    """Find mistakes that the build does not report.

    Checks the operators that the paths belong to, or all of both trees.
    `opscan rules` explains the rules.

    \b
    Examples:
      opscan check math/addr
      opscan check --statistics
      opscan check --fix
      opscan check --base origin/master --format github
    """
    if target == "":
        raise OpscanError("--write-baseline is empty; name the file to write")
    if base is not None and target:
        raise click.UsageError(
            "--write-baseline accepts every finding, so it cannot be combined with --base"
        )
    if diff and (target or statistics or form != "text"):
        raise click.UsageError(
            "--diff prints only a diff, "
            "so it cannot be combined with --format, --statistics or --write-baseline"
        )
    if fix and not diff and session.rev is not None:
        raise click.UsageError("--fix cannot write to a revision; use --diff, or leave out --rev")
    if statistics and form not in report.STATISTICS:
        raise click.UsageError("--statistics takes --format text or --format json")
    repository = session.repository
    config = repository.config.check
    selection = Selection(repository.tree, config, packs, select, ignore, has_against=bool(against))
    accepted = baseline.load(repository.tree, config.baseline, baseline_file, target)

    # A fix may rename a file that was given, so the paths are looked up only once.
    given = {path_in_root(repository, typed) for typed in paths}

    def check(repository: Repository) -> _Checked:
        run = Run(repository, selection, _scope(repository, selection, given, deleted, against))
        if run.scope.is_whole and not selection.has_packs and not run.all_findings(accepted):
            require_definitions(repository.inventory)  # "no findings" would claim too much
        inherited = None if base is None else _inherited(session, run, accepted, base)
        return _Checked(run, run.outcome(accepted, inherited))

    if fix or diff:
        run, outcome, has_failed = _fixed(repository, check, unsafe_fixes, is_writing=not diff)
    else:
        run, outcome, has_failed = check(repository)
    if target:
        written = baseline.write(repository.tree, target, run.renewed(accepted))
        say(f"opscan: wrote {counted(len(written.entries), 'finding')} to {target}")
        outcome = run.outcome(written)
    if session.lenient:
        outcome = outcome._replace(findings=list(map(_lenient, outcome.findings)))
    findings = outcome.findings

    if statistics:
        emit(report.STATISTICS[form](findings))
    elif not diff:
        _show(run, findings, form)
    say(report.summary(outcome, run.extent))
    if not diff and (offer := report.offer_of_fixes(findings)):
        say(offer)
    status = session.conclude(outcome.problems)
    if has_failed:
        return Exit.BAD_INPUT
    if any(finding.severity == ERROR or strict or config.strict for finding in findings):
        return Exit.NO
    return status


def _fixed(
    repository: Repository,
    check: Callable[[Repository], _Checked],
    takes_unsafe: bool,
    is_writing: bool,
) -> _Checked:
    """Write the fixes or print them. The result is about the files as they then are."""
    from opscan.checks.fixing import plan_fixes
    from opscan.cli.delivery import delivery

    with delivery(repository, is_writing) as deliver:
        run, outcome, _ = check(repository)
        plan = plan_fixes(repository, run.selection, outcome.findings, takes_unsafe)
        failures = deliver([change.rewrites for change in plan.changes])
    done = [change for at, change in enumerate(plan.changes) if at not in failures]
    for file, line, reason in plan.refused.values():
        say(f"{file}:{line}: note: not fixed, as {reason}")
    fixed = counted(sum(len(change.fixed) for change in done), "finding")
    files = counted(sum(each.new is not None for one in done for each in one.rewrites), "file")
    say(f"opscan: {'fixed' if is_writing else 'would fix'} {fixed} in {files}")
    if is_writing and done:
        run, outcome, _ = check(repository.on(open_tree(repository.root)))
    left = [each._replace(fix=None) if each in plan.refused else each for each in outcome.findings]
    return _Checked(run, outcome._replace(findings=left), bool(failures))


def _show(run: Run, findings: Sequence[Finding], form: str) -> None:
    if form == "text" and findings and on_terminal():
        from opscan.report.findings_terminal import show_findings

        show_findings(sys.stdout, findings, run.repository.tree)
    else:
        emit(report.formatted(form, findings, run.selection.active, run.repository.root))


def _scope(
    repository: Repository,
    selection: Selection,
    paths: set[str],
    with_deleted: bool,
    against: Sequence[str],
) -> Scope:
    if not paths and not with_deleted:
        paths = {"."}
    if "." in paths and not selection.has_packs:
        require_operators(repository.inventory)
    others = {
        other.root: other for other in (_other_repository(repository, typed) for typed in against)
    }
    deleted = deleted_files(repository.root) if with_deleted else []
    paths = touched_paths(repository, paths, deleted)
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
