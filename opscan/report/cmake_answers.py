"""Every answer for Opscan.cmake, as a CMake script that sets global properties."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from opscan.config import CONFIG_FILE
from opscan.facts import Problem
from opscan.layout.directories import directory_name
from opscan.model import Repository
from opscan.report.plain import printable
from opscan.socs import BUILT_IN
from opscan.upstream.support import Answers, Support

# A question is a name, a `/`, and the absolute path of the operator's directory or this word.
_ANY_DIRECTORY = "anywhere"


def definitions_script(repository: Repository, answers: Answers, lenient: bool) -> str:
    by_question = {
        f"{name}/{_real_path(repository, directory)}": answer
        for (name, directory), answer in answers.by_place.items()
    }
    # The module cannot find these by a search for their files, so it must know to ask.
    notes = [_set(f"has-no-file/{name}", "TRUE") for name in sorted(answers.names_without_file)]
    layout = repository.layout
    for directory in answers.directories:
        for host in layout.host_dirs(directory) or [layout.host_dir(directory)]:
            notes.append(f'_opscan_watch_host("{_escaped(_real_path(repository, host))}")')
    notes.append(_configure_depends(repository.root, _may_come_to_define(repository, answers)))
    return _script(repository, by_question, notes, lenient)


def extensions_script(repository: Repository, by_name: Mapping[str, Support], lenient: bool) -> str:
    by_question = {f"{name}/{_ANY_DIRECTORY}": answer for name, answer in by_name.items()}
    return _script(repository, by_question, [_set("is-from-extensions", "TRUE")], lenient)


def _may_come_to_define(repository: Repository, answers: Answers) -> Iterator[str]:
    """The host sources of the operators that have no definition. An edit may give them one."""
    for directory in set(answers.directories).difference(place for _, place in answers.by_place):
        for host in repository.layout.host_dirs(directory):
            yield from repository.inventory.sources_read(host, directory_name(directory))


def _real_path(repository: Repository, directory: str) -> str:
    if repository.layout.links:
        directory = repository.tree.resolve(directory)
    return repository.tree.absolute(directory)


def _script(
    repository: Repository, answers: Mapping[str, Support], notes: Sequence[str], lenient: bool
) -> str:
    known = frozenset(repository.table.socs)
    lines = [_set("socs", ";".join(repository.table.socs)), *notes]
    tables = {repository.table.origin_of(soc) for soc in known} - {BUILT_IN}
    inputs = set(filter(repository.tree.exists, {CONFIG_FILE, *tables}))
    for question, answer in answers.items():
        lines += _properties(question, answer, known, lenient)
        for scan in answer.scans:
            inputs.update((scan.file, *scan.headers))
    lines.append(_configure_depends(repository.root, inputs))
    return "\n".join(lines) + "\n"


def _properties(
    question: str, answer: Support, known: frozenset[str], lenient: bool
) -> Iterator[str]:
    socs = ";".join(sorted(answer.socs & known)) or ";"  # CMake takes an empty property for none
    problems = answer.problems
    warnings = answer.unknown_archs
    if not problems and not warnings:
        yield _set(f"socs/{question}", socs)
        return
    # The module's quick look-up sees only `socs`,
    # so this answer is held back until its message is shown.
    yield _set(f"held/{question}", socs)
    if problems and not lenient:
        yield _set(f"problems/{question}", _as_message(problems))
    else:
        yield _set(f"warnings/{question}", _as_message([*problems, *warnings]))


def _configure_depends(root: str, files: Iterable[str]) -> str:
    # In a CMake list a lone bracket joins all that follows it, so such paths go last.
    ordered = sorted(files, key=lambda path: (path.count("[") != path.count("]"), path))
    listed = ";".join([f"{root}/{file}".replace(";", "\\;") for file in ordered])
    return f'set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "{_escaped(listed)}")'


def _as_message(problems: Iterable[Problem]) -> str:
    return "\n".join(" " + printable(str(problem)) for problem in problems)


def _set(key: str, text: str) -> str:
    return f'set_property(GLOBAL PROPERTY "${{_opscan_scan}}-{_escaped(key)}" "{_escaped(text)}")'


def _escaped(text: str) -> str:
    """For a quoted argument."""
    return text.replace("\\", "\\\\").replace('"', '\\"').replace("$", "\\$")
