"""Answers Opscan.cmake, which runs `opscan cmake --answers` once in each configure."""

from opscan.cli.output import Exit, emit, warn
from opscan.cli.session import Session


def answer(session: Session, build: str, module_ext: str | None, built_in_only: bool) -> Exit:
    from opscan.report import cmake_answers
    from opscan.upstream import support

    repository = session.repository
    if module_ext:
        directory = repository.layout.locate(build) or "."
        extensions = support.meaning_of_extensions(repository, directory)
        if extensions.replace_answer:
            by_name = support.in_extensions(repository, session.directory(module_ext))
            warn(extensions.warnings)
            emit(cmake_answers.extensions_script(repository, by_name, session.lenient))
            return session.conclude(repository.layout.unlisted(session.directory(module_ext)))
    answers = support.in_every_operator(repository, built_in_only)
    emit(cmake_answers.definitions_script(repository, answers, session.lenient))
    return session.conclude(repository.layout.survey(False if built_in_only else None).unlisted)
