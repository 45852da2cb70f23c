import os

import click

from opscan.cli import configure
from opscan.cli.options import with_session
from opscan.cli.output import Exit, emit_lines
from opscan.cli.session import Session
from opscan.tree.local import PACKAGE_DIR


@click.command("cmake")
@click.option("--module-path", is_flag=True, help="Print the directory of Opscan.cmake.")
@click.option(
    "--answers", is_flag=True, hidden=True, help="Print the script that Opscan.cmake loads."
)
@click.option(
    "--built-in-only", is_flag=True, hidden=True, help="Leave experimental/ out of the answers."
)
@click.option("--build", default=".", hidden=True, help="The directory that is being configured.")
@click.option("--module-ext", hidden=True, help="The build's MODULE_EXT.")
@with_session
def command(
    session: Session,
    module_path: bool,
    answers: bool,
    built_in_only: bool,
    build: str,
    module_ext: str | None,
) -> Exit:
    """Locate the CMake module that provides check_op_supported.

    \b
    Example:
      cmake -B build -DCMAKE_MODULE_PATH="$(opscan cmake --module-path)"
    """
    if module_path and answers:
        raise click.UsageError("--module-path cannot go with --answers")
    if not module_path and not answers:
        raise click.UsageError("give --module-path")
    if module_path:
        emit_lines([os.path.join(PACKAGE_DIR, "upstream", "cmake")])
        return Exit.DONE
    return configure.answer(session, build, module_ext, built_in_only)
