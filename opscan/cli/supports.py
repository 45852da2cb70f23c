import click

from opscan.cli.options import (
    experimental_option,
    format_option,
    rev_option,
    soc_option,
    with_session_of_roots,
)
from opscan.cli.output import Exit
from opscan.cli.session import Session
from opscan.cli.supporting import answer


@click.command("supports")
@soc_option("A SoC, such as ascend950, 910b or Ascend910B1.")
@click.option("--arch", metavar="ARCH", help="Any SoC of an arch, such as dav_3510.")
@click.option(
    "--dtype",
    "dtypes",
    multiple=True,
    metavar="[NAME=]TYPE",
    help="Only operators that accept this type, in any input or output or in the named one. "
    "If repeated, all must be in one combination.",
)
@click.option(
    "--built",
    "only_built",
    is_flag=True,
    help="Only operators that the build does not leave out for the SoC.",
)
@format_option("text", "json")
@experimental_option
@click.argument("names", nargs=-1, metavar="[OP]...")
@rev_option
@with_session_of_roots
def command(
    session: Session,
    soc: str | None,
    arch: str | None,
    dtypes: tuple[str, ...],
    only_built: bool,
    form: str,
    experimental: bool,
    names: tuple[str, ...],
) -> Exit:
    """Print the operators that support a SoC.

    Name operators by name, path, type or aclnn function to ask only about those.
    It then exits 1 unless all support the SoC, and says why.

    \b
    Examples:
      opscan supports --soc ascend950
      opscan supports --soc 910b math/addr is_finite
      opscan supports --soc 310p --dtype x=bf16 RmsNorm
      opscan supports --soc A2 --root ops-math --root ops-nn aclnnMatmul
    """
    if (soc is None) == (arch is None):
        raise click.UsageError("give either --soc or --arch")
    socs = {session.soc(soc or "")} if arch is None else session.socs_of_arch(arch)
    return answer(
        session,
        socs,
        names,
        dtypes=dtypes,
        only_built=only_built,
        experimental=experimental,
        form=form,
    )
