import click

from opscan.cli.options import module_ext_option, with_session
from opscan.cli.output import Exit, emit_lines, say, warn
from opscan.cli.session import Session
from opscan.upstream import definition_files


@click.command("check-op-supported")
@module_ext_option()
@click.argument("name", metavar="OP_NAME")
@click.argument("directory", metavar="OP_DIR", type=click.Path())
@click.argument("soc", metavar="SOC")
@with_session
def command(session: Session, module_ext: str | None, name: str, directory: str, soc: str) -> Exit:
    """Print TRUE or FALSE, as CMake's check_op_supported does.

    The answer is for OP_NAME_def.cpp anywhere below OP_DIR. Both answers exit 0.

    \b
    Example:
      opscan check-op-supported addr math/addr ascend950
    """
    repository = session.repository
    soc = repository.table.parse_soc(soc)
    searched = session.directory(module_ext) if module_ext else repository.layout.locate(directory)
    if searched is None:
        say(f"warning: {directory} does not exist")
    scans = definition_files.scans_for(repository, name, searched, bool(module_ext)) if searched else []
    emit_lines(["TRUE" if soc in definition_files.socs_of(scans) else "FALSE"])
    warn(definition_files.unknown_archs_in(scans))
    return session.conclude(definition_files.problems_in(scans))
