import click

from opscan.cli.options import experimental_option, rev_option, soc_option, with_session
from opscan.cli.output import Exit, emit_lines
from opscan.cli.session import Session


@click.command("supports")
@soc_option("A SoC, such as ascend950, 910b or Ascend910B1.")
@click.option("--arch", metavar="ARCH", help="Any SoC of an arch, such as dav_3510.")
@experimental_option
@click.argument("names", nargs=-1, metavar="[OP]...")
@rev_option
@with_session
def command(session: Session, soc: str | None, arch: str | None, experimental: bool, names: tuple[str, ...]) -> Exit:
    """Print the operators that support a SoC.

    Given operators, by name or path, prints those that support it, and exits 1 unless all do.

    \b
    Examples:
      opscan supports --soc ascend950
      opscan supports --soc 910b math/addr is_finite
    """
    if (soc is None) == (arch is None):
        raise click.UsageError("give either --soc or --arch")
    repository = session.repository
    table = repository.table
    wanted = {table.parse_soc(soc)} if soc is not None else set(table.socs_of(table.parse_arch(arch or "")))
    if not names:
        operators = repository.operators(experimental)
        emit_lines(sorted({each.name for each in operators if wanted & each.socs}))
        return session.conclude_for(operators)
    asked = {name: repository.find(name, experimental) for name in names}
    supporting = sorted(name for name, operators in asked.items() if any(wanted & each.socs for each in operators))
    emit_lines(supporting)
    status = Exit.DONE if len(supporting) == len(asked) else Exit.NO
    return session.conclude_for((each for operators in asked.values() for each in operators), status)
