import click

from opscan.cli.options import experimental_option, rev_option, soc_option, with_session
from opscan.cli.output import Exit, emit_lines
from opscan.cli.session import Session


@click.command("tiling")
@soc_option("A SoC, such as ascend950.", required=True)
@experimental_option
@click.argument("name", metavar="OP")
@rev_option
@with_session
def command(session: Session, soc: str, experimental: bool, name: str) -> Exit:
    """Print the tiling directories that an operator's CMake pairs with a SoC.

    It does so whether or not the SoC is registered, or the directory exists.

    \b
    Example:
      opscan tiling --soc ascend950 math/addr
    """
    repository = session.repository
    soc = repository.table.parse_soc(soc)
    builds = [repository.build(each.directory) for each in repository.find(name, experimental)]
    emit_lines(sorted({each for build in builds for each in build.tiling_dirs(soc, repository.table)}))
    return session.conclude(problem for build in builds for problem in build.tiling_problems)
