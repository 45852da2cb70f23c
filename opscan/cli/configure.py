"""Answers Opscan.cmake, which runs `opscan cmake --answers` once in each configure."""

from collections.abc import Sequence
from contextlib import closing

from opscan.cli.output import Exit, emit, warn
from opscan.cli.session import Session

_COMMAND = ("cmake", "--answers")
_BUILT_IN_ONLY = "--built-in-only"
_LAST_OPTIONS = ("--root=", "--build=", "--module-ext=")


def answer_usual_call(arguments: Sequence[str]) -> Exit | None:
    """Answers the call that Opscan.cmake makes without OPSCAN_ARGUMENTS. None for any other.

    Loading click would take a fifth of such a configure.
    """
    first = tuple(arguments[: -len(_LAST_OPTIONS)])
    last = arguments[-len(_LAST_OPTIONS) :]
    if first not in (_COMMAND, (*_COMMAND, _BUILT_IN_ONLY)):
        return None
    if not all(map(str.startswith, last, _LAST_OPTIONS)):
        return None
    root, build, module_ext = map(str.removeprefix, last, _LAST_OPTIONS)
    with closing(Session([root] if root else [])) as session:
        return answer(session, build, module_ext, _BUILT_IN_ONLY in first)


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
