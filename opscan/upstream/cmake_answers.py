"""Every answer that Opscan.cmake can be asked for, as a CMake script that sets global properties."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from opscan.config import CONFIG_FILE
from opscan.facts import FileScan, Problem
from opscan.repo.operator import DEFINITION_SUFFIX, file_stem
from opscan.repo.repository import Repository
from opscan.repo.soc_table import ARCH_VARIABLES
from opscan.upstream import definition_files


class _Answer(NamedTuple):
    questions: list[str]  # each a name, `/`, and the absolute path that it may be asked about
    scans: list[FileScan]


def answers_script(repository: Repository, extension_dir: str | None, lenient: bool) -> str:
    answers = _of_extensions(repository, extension_dir) if extension_dir else _of_definitions(repository)
    known = set(repository.table.socs)
    lines = [_set("socs", ";".join(repository.table.socs))]
    read = {each for each in (CONFIG_FILE, ARCH_VARIABLES) if os.path.exists(repository.absolute(each))}
    for questions, scans in answers:
        problems, warnings = definition_files.problems_in(scans), definition_files.unknown_archs_in(scans)
        texts = {
            # CMake takes an empty property for none.
            "socs": ";".join(sorted(definition_files.socs_of(scans) & known)) or ";",
            "problems": "" if lenient else _as_message(problems),
            "warnings": _as_message(problems + warnings if lenient else warnings),
        }
        lines += [_set(f"{kind}/{each}", text) for kind, text in texts.items() if text for each in questions]
        read.update(file for scan in scans for file in (scan.file, *scan.headers))
    # In a CMake list, a lone bracket joins all that follows it.
    inputs = sorted(read, key=lambda path: (path.count("[") != path.count("]"), path))
    listed = _escaped(";".join(f"{repository.root}/{each}".replace(";", "\\;") for each in inputs))
    return "\n".join([*lines, f'set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "{listed}")\n'])


def _of_definitions(repository: Repository) -> Iterator[_Answer]:
    directories = repository.layout.walk()
    repository.operators_of(directories)
    has_links = bool(repository.layout.links)
    for directory in directories:
        operators = repository.operators_in(directory)
        files = {scan.file for each in operators for scan in each.scans if scan.file.endswith(DEFINITION_SUFFIX)}
        for name in sorted(set(map(file_stem, files))):
            named = sorted(each for each in files if each.endswith(f"/{name}{DEFINITION_SUFFIX}"))
            places = (f"{repository.root}/{each}".removesuffix("/.") for each in (directory.path, *named))
            questions = [f"{name}/{os.path.realpath(each) if has_links else each}" for each in places]
            yield _Answer(questions, definition_files.in_model(operators, name))


def _of_extensions(repository: Repository, directory: str) -> list[_Answer]:
    by_question: dict[str, list[FileScan]] = {}
    for file in repository.layout.files(directory):
        if names := definition_files.extended_names(file):
            scans = definition_files.scan_extension(repository, file)
            for name in names:
                by_question.setdefault(f"{name}/", []).extend(scans)
    return [_Answer([question], scans) for question, scans in by_question.items()]


def _as_message(problems: list[Problem]) -> str:
    return "\n".join(f" {each}" for each in problems)


def _set(key: str, text: str) -> str:
    return f'set_property(GLOBAL PROPERTY "${{_opscan_scan}}-{_escaped(key)}" "{_escaped(text)}")'


def _escaped(text: str) -> str:
    """For a quoted argument."""
    return text.replace("\\", "\\\\").replace('"', '\\"').replace("$", "\\$")
