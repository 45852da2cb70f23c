import json

import click

from opscan.cli.options import soc_option, with_session
from opscan.cli.output import Exit, emit, say
from opscan.cli.session import Session
from opscan.upstream.groups import group


@click.command("gen-ops-soc")
@soc_option("A SoC, such as ascend950.", required=True)
@click.option(
    "--groups", "count", type=int, required=True, metavar="N", help="How many lists to print."
)
@with_session
def command(session: Session, soc: str, count: int) -> Exit:
    """Print a SoC's built-in operators in N groups, as gen_ops_soc.py does.

    \b
    Example:
      opscan gen-ops-soc --soc ascend950 --groups 8
    """
    grouping = group(session.repository, soc, count)
    emit(json.dumps(grouping.groups) + "\n")
    for name in grouping.unknown_pins:
        say(f"opscan.toml: warning: ci.pinned-groups names {name}, which is no built-in operator")
    return session.conclude_for(grouping.consulted.operators, more=grouping.consulted.hidden)
