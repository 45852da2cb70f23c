import os

import click

from opscan.cli.options import module_ext_option, with_session
from opscan.cli.output import Exit, emit, emit_lines
from opscan.cli.session import Session
from opscan.tree.local import PACKAGE_DIR


@click.command("cmake")
@click.option("--module-path", is_flag=True, help="Print the directory of Opscan.cmake.")
@click.option("--answers", is_flag=True, hidden=True, help="Print the script that Opscan.cmake loads.")
@click.option("--built-in-only", is_flag=True, hidden=True, help="Leave experimental/ out of the answers.")
@module_ext_option(hidden=True)
@with_session
def command(session: Session, module_path: bool, answers: bool, built_in_only: bool, module_ext: str | None) -> Exit:
    """Locate the CMake module that provides check_op_supported.

    \b
    Example:
      cmake -B build -DCMAKE_MODULE_PATH="$(opscan cmake --module-path)"
    """
    if module_path == answers:
        raise click.UsageError("give --module-path")
    if module_path:
        emit_lines([os.path.join(PACKAGE_DIR, "upstream", "cmake")])
        return Exit.DONE
    from opscan.upstream.cmake_answers import answers_script

    extension_dir = session.directory(module_ext) if module_ext else None
    emit(answers_script(session.repository, extension_dir, built_in_only, session.lenient))
    return session.conclude(())
