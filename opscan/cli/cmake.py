import os

import click

from opscan.cli.options import with_session
from opscan.cli.output import Exit, emit, emit_lines, warn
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
    emit(_answers(session, build, module_ext, built_in_only))
    return session.conclude(())


def _answers(session: Session, build: str, module_ext: str | None, built_in_only: bool) -> str:
    from opscan.report import cmake_answers
    from opscan.upstream import support

    repository = session.repository
    if module_ext:
        extensions = support.meaning_of_extensions(
            repository, repository.layout.locate(build) or "."
        )
        if extensions.replace_answer:
            by_name = support.in_extensions(repository, session.directory(module_ext))
            warn(extensions.warnings)
            return cmake_answers.extensions_script(repository, by_name, session.lenient)
    answers = support.in_every_operator(repository, built_in_only)
    return cmake_answers.definitions_script(repository, answers, session.lenient)
