import click

from opscan.cli.options import (
    experimental_option,
    format_option,
    rev_option,
    soc_option,
    with_session_of_roots,
)
from opscan.cli.output import Exit, emit, say, warn
from opscan.cli.session import Session
from opscan.lookup.soc_names import under_other_names
from opscan.lookup.supporting import answers
from opscan.report import answers as report
from opscan.report.plain import as_columns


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
    asked = session.ask(names, experimental)
    found, undecided = answers(asked, socs, dtypes, only_built)
    supported = report.supported_names(asked, found)
    if form == "json":
        problems = [*undecided, *(problem for each in asked for problem in each.problems)]
        emit(report.as_json(socs, asked, found, problems))
    else:
        emit(as_columns(supported))
    for answer in found:
        if answer.reason:
            say(answer.root.said(answer.reason))
    for root, operators, *_ in () if names else asked:
        warn(root.located(under_other_names(operators, socs, root.repository.table)))
    refused = {name for each in asked for name in each.by_name} - {row[0] for row in supported}
    return session.conclude_asked(asked, Exit.NO if refused else Exit.DONE, undecided)
