from itertools import chain

import click

from opscan.builds.tiling_sources import read_tiling
from opscan.cli.options import experimental_option, rev_option, soc_option, with_session
from opscan.cli.output import Exit, emit_lines, warn
from opscan.cli.session import Session
from opscan.facts import Problem
from opscan.lookup.names import find_all
from opscan.model import Repository


@click.command("tiling")
@soc_option("A SoC, such as ascend950.", required=True)
@experimental_option
@click.argument("name", metavar="OP")
@rev_option
@with_session
def command(session: Session, soc: str, experimental: bool, name: str) -> Exit:
    """Print the tiling directories that the build picks for an operator and a SoC.

    It does so whether or not the SoC is registered, or the directory exists.

    \b
    Example:
      opscan tiling --soc ascend950 math/addr
    """
    repository = session.repository
    soc = repository.table.parse_soc(soc)
    directories: set[str] = set()
    problems: list[Problem] = []
    named = find_all(repository, [name], experimental)
    for operator in chain.from_iterable(named.values()):
        build = repository.builds.of(operator.directory)
        tiling = build.tiling_of(operator.directory, soc, is_exact=True)
        directories.update(
            tiling.directories or _of_unused_file(repository, operator.directory, soc)
        )
        problems += tiling.problems
    emit_lines(sorted(directories))
    return session.conclude(problems)


def _of_unused_file(repository: Repository, directory: str, soc: str) -> list[str]:
    """Some builds enter the host directory, and pass over the operator's own CMakeLists.txt."""
    build = repository.builds.of(directory)
    file = repository.layout.cmake_files_of(directory)[0]
    if build.overrides.tiling in ("table", "none") or not repository.tree.is_file(file):
        return []
    if file in build.runs.exactly(directory, soc).own.files:
        return []
    picked = read_tiling(repository.layout, directory, build.runs.alone(directory, soc)).directories
    if picked:
        message = f"the build never runs this file, so it compiles nothing from {', '.join(picked)}"
        warn([Problem(file, 1, message)])
    return picked
