from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import click

from opscan.cli.options import experimental_option, with_session
from opscan.cli.output import Exit, emit, say
from opscan.cli.session import Session
from opscan.errors import OpscanError
from opscan.facts import Problem

if TYPE_CHECKING:
    from opscan.builds.build import Build
    from opscan.definitions.operator import Operator
    from opscan.editing.edits import Remark
    from opscan.model import Repository


@click.command("port")
@click.option("--soc", "typed_soc", required=True, metavar="NEW", help="The SoC to add.")
@click.option("--like", required=True, metavar="OLD", help="The SoC that serves as its model.")
@click.option("--write", is_flag=True, help="Change the files, and print no diff.")
@experimental_option
@click.argument("names", nargs=-1, metavar="[OP]...")
@with_session
def command(
    session: Session,
    typed_soc: str,
    like: str,
    write: bool,
    experimental: bool,
    names: tuple[str, ...],
) -> Exit:
    """Add a SoC to operators, based on a SoC that they have.

    Prints a diff with what each operator lacks: the registration, the tiling key, the kernel
    source, the compile options, the binary config and the README's row.
    A directory means all operators below it that have OLD.
    With no operator, it lists the places in the build that name OLD and not NEW.

    \b
    Examples:
      opscan port --soc ascend350 --like ascend950
      opscan port --soc ascend350 --like ascend950 math/abs --write
    """
    from opscan.cli.delivery import delivery
    from opscan.port.plan import plan
    from opscan.report import ports as report

    repository = session.repository
    soc, model = repository.table.parse_soc(typed_soc), session.soc(like)
    if soc == model:
        raise OpscanError(f"--soc and --like both name {soc}")
    if not names:
        if write:
            raise click.UsageError("--write needs operators; give . for all of them")
        return _list_places(session, soc, model)

    with delivery(repository, write) as deliver:
        operators, hidden = _select(repository, names, model, experimental)
        builds = dict.fromkeys(repository.builds.of(each.directory) for each in operators)
        advice = f"`opscan port --soc {soc} --like {model}` shows where to add it"
        _say_first(repository, builds, soc, model, advice)
        outcomes = plan(repository, operators, soc, model)
        failures = deliver([outcome.rewrites for outcome in outcomes])
    for position, reason in failures.items():
        outcomes[position] = outcomes[position].given_up(reason)
    for line in report.account(outcomes):
        say(line)
    is_complete = not any(outcome.refusal for outcome in outcomes)
    status = session.conclude_for(operators, Exit.DONE if is_complete else Exit.NO, hidden)
    say(report.summary(outcomes, write))
    return Exit.BAD_INPUT if failures else status


def _select(
    repository: Repository, names: Sequence[str], model: str, experimental: bool
) -> tuple[list[Operator], list[Problem]]:
    """Return the operators, and the places below the named directories that may hide more."""
    from opscan.layout.directories import is_experimental
    from opscan.lookup.names import find, split_names

    inventory = repository.inventory
    operators: list[Operator] = []
    hidden = []
    for name in split_names(repository, names):
        path = repository.layout.locate(name) if name else None
        below = []
        if path is not None and repository.tree.is_directory(path):
            below = inventory.operators_of(inventory.directories_under(path))
        if path is None or len(below) < 2:
            operators += below or find(repository, name, experimental)
            continue
        with_model = [
            operator
            for operator in below
            if operator.is_experimental == (experimental or is_experimental(path))
            if model in operator.socs or operator.problems
        ]
        if not with_model:
            raise OpscanError(f"no operator in {name} has {model}")
        operators += with_model
        hidden += inventory.gaps.below(path)
    return list(dict.fromkeys(operators)), hidden


def _say_first(
    repository: Repository, builds: Iterable[Build], soc: str, model: str, advice: str
) -> None:
    from opscan.builds.soc_lists import list_without

    for build in builds:
        if place := list_without(build.socs, build.runs, soc, model):
            say(f"{place[0]}:{place[1]}: warning: the build does not list {soc}; {advice}")
    archs = [repository.table.arch_of(each) for each in (soc, model)]
    if archs[0] != archs[1] or None in archs:
        new, old = (arch or "an unknown arch" for arch in archs)
        say(
            f"warning: {soc} ({new}) and {model} ({old}) are not of one arch, "
            "so each kernel and its tiling need real work"
        )


def _list_places(session: Session, soc: str, model: str) -> Exit:
    from opscan.definitions.emptiness import require_operators
    from opscan.port import mentions
    from opscan.report.plain import counted, printable

    repository = session.repository
    require_operators(repository.inventory)
    directories = repository.inventory.directories()
    builds = dict.fromkeys(repository.builds.of(directory.path) for directory in directories)
    _say_first(repository, builds, soc, model, "add it here first")
    places: set[Remark] = set()
    in_code: set[Remark] = set()
    for build in builds:
        places.update(mentions.in_build(repository, build, soc, model))
        in_code.update(mentions.in_shared_code(repository, build, soc, model))
    emit("".join(printable(f"{file}:{line}: {text}") + "\n" for file, line, text in sorted(places)))
    for file, line, _ in sorted(in_code):
        say(f"{file}:{line}: note: this shared code names {model} and not {soc}")
    files = counted(len({place.file for place in places}), "file")
    say(f"{counted(len(places), 'place')} in {files} with {model} and no {soc}")
    return session.conclude(problem for build in builds for problem in build.files.problems)
