"""Every answer that Opscan.cmake can be asked for, as a CMake script that sets global properties."""

import os

from opscan.config import CONFIG_FILE
from opscan.facts import FileScan
from opscan.repo.operator import DEFINITION_SUFFIX, file_stem
from opscan.repo.repository import Repository
from opscan.repo.soc_table import ARCH_VARIABLES
from opscan.upstream import definition_files


def answers_script(repository: Repository, extension_dir: str | None, lenient: bool) -> str:
    by_question = _of_extensions(repository, extension_dir) if extension_dir else _of_definitions(repository)
    lines = [_set("socs", ";".join(repository.table.socs))]
    for question, scans in by_question.items():
        socs = sorted(soc for soc in definition_files.socs_of(scans) if soc in repository.table)
        lines.append(_set(f"socs/{question}", ";".join(socs) or ";"))  # CMake takes an empty property for none
        problems, warnings = definition_files.problems_in(scans), definition_files.unknown_archs_in(scans)
        by_kind = {"warnings": problems + warnings} if lenient else {"problems": problems, "warnings": warnings}
        for kind, found in by_kind.items():
            lines += [_set(f"{kind}/{question}", "\n".join(f" {each}" for each in found))] if found else []
    read = {file for scans in by_question.values() for scan in scans for file in (scan.file, *scan.headers)}
    existing = filter(os.path.exists, map(repository.absolute, read | {CONFIG_FILE, ARCH_VARIABLES}))
    # In a CMake list, a lone bracket joins all that follows it.
    inputs = sorted(existing, key=lambda path: (path.count("[") != path.count("]"), path))
    listed = _escaped(";".join(each.replace(";", "\\;") for each in inputs))
    return "\n".join([*lines, f'set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "{listed}")\n'])


def _of_definitions(repository: Repository) -> dict[str, list[FileScan]]:
    by_question: dict[str, list[FileScan]] = {}
    operators = repository.operators_of(repository.layout.walk())
    resolve = os.path.realpath if repository.layout.links else os.path.normpath
    for operator in operators:
        for name in {file_stem(each.file) for each in operator.scans if each.file.endswith(DEFINITION_SUFFIX)}:
            scans = definition_files.in_model([operator], name)
            files = [each.file for each in scans if os.path.basename(each.file) == name + DEFINITION_SUFFIX]
            for place in (operator.directory, *files):
                by_question.setdefault(f"{name}/{resolve(f'{repository.root}/{place}')}", []).extend(scans)
    return by_question


def _of_extensions(repository: Repository, directory: str) -> dict[str, list[FileScan]]:
    by_question: dict[str, list[FileScan]] = {}
    for file in repository.layout.files(directory):
        if names := definition_files.extended_names(file):
            scans = definition_files.scan_extension(repository, file)
            for name in names:
                by_question.setdefault(f"{name}/", []).extend(scans)
    return by_question


def _set(key: str, text: str) -> str:
    return f'set_property(GLOBAL PROPERTY "${{_opscan_scan}}-{_escaped(key)}" "{_escaped(text)}")'


def _escaped(text: str) -> str:
    """For a quoted argument."""
    return text.replace("\\", "\\\\").replace('"', '\\"').replace("$", "\\$")
