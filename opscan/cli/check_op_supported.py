import click

from opscan.cli.options import with_session
from opscan.cli.output import Exit, emit_lines, say, warn
from opscan.cli.session import Session
from opscan.upstream import support


@click.command("check-op-supported")
@click.option(
    "--module-ext",
    metavar="DIR",
    help=(
        "The build's MODULE_EXT. "
        "Where that replaces the answer, it comes from the OP_NAME_*_def.cpp files there."
    ),
)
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
    found = _support(session, name, directory, module_ext)
    emit_lines(["TRUE" if soc in found.socs else "FALSE"])
    warn(found.unknown_archs)
    return session.conclude(found.problems)


def _support(
    session: Session, name: str, directory: str, module_ext: str | None
) -> support.Support:
    repository = session.repository
    located = repository.layout.locate_to_read(directory)
    if module_ext:
        extensions = support.meaning_of_extensions(repository, located or ".")
        if extensions.replace_answer:
            by_name = support.in_extensions(repository, session.directory(module_ext), only=name)
            warn(extensions.warnings)
            return by_name.get(name, support.Support())
    if located is None:
        say(f"warning: {directory} does not exist")
        return support.Support()
    return support.in_directory(repository, name, located)
