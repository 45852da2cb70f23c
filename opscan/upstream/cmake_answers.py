"""Every answer that Opscan.cmake can be asked for, as a CMake script that sets global properties."""

from opscan.config import CONFIG_FILE
from opscan.facts import FileScan, Problem
from opscan.repo.operator import DEFINITION_SUFFIX, file_stem
from opscan.repo.repository import Repository
from opscan.repo.soc_table import ARCH_VARIABLES
from opscan.upstream import definition_files

_Answers = dict[str, list[FileScan]]  # by question: a name, `/`, and its operator's absolute path or `anywhere`


def answers_script(repository: Repository, extension_dir: str | None, built_in_only: bool, lenient: bool) -> str:
    answers = _of_extensions(repository, extension_dir) if extension_dir else _of_definitions(repository, built_in_only)
    known = set(repository.table.socs)
    lines = [_set("socs", ";".join(repository.table.socs))]
    read = {each for each in (CONFIG_FILE, ARCH_VARIABLES) if repository.tree.exists(each)}
    for question, scans in answers.items():
        problems, warnings = definition_files.problems_in(scans), definition_files.unknown_archs_in(scans)
        # Opscan.cmake's quick look-up sees only `socs`, so an answer with a message is held until that is shown.
        socs_kind = "held" if problems or warnings else "socs"
        texts = {
            # CMake takes an empty property for none.
            socs_kind: ";".join(sorted(definition_files.socs_of(scans) & known)) or ";",
            "problems": "" if lenient else _as_message(problems),
            "warnings": _as_message(problems + warnings if lenient else warnings),
        }
        lines += [_set(f"{kind}/{question}", text) for kind, text in texts.items() if text]
        read.update(file for scan in scans for file in (scan.file, *scan.headers))
    # In a CMake list, a lone bracket joins all that follows it.
    inputs = sorted(read, key=lambda path: (path.count("[") != path.count("]"), path))
    listed = _escaped(";".join(f"{repository.root}/{each}".replace(";", "\\;") for each in inputs))
    return "\n".join([*lines, f'set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "{listed}")\n'])


def _of_definitions(repository: Repository, built_in_only: bool) -> _Answers:
    answers: _Answers = {}
    for operator in repository.operators_of(repository.layout.walk(experimental=False if built_in_only else None)):
        directory = repository.tree.resolve(operator.directory) if repository.layout.links else operator.directory
        place = repository.tree.absolute(directory)
        for name in {file_stem(each.file) for each in operator.scans if each.file.endswith(DEFINITION_SUFFIX)}:
            answers.setdefault(f"{name}/{place}", []).extend(definition_files.in_model([operator], name))
    return answers


def _of_extensions(repository: Repository, directory: str) -> _Answers:
    answers: _Answers = {}
    for file in repository.layout.files(directory):
        if names := definition_files.extended_names(file):
            scans = definition_files.scan_extension(repository, file)
            for name in names:
                answers.setdefault(f"{name}/anywhere", []).extend(scans)
    return answers


def _as_message(problems: list[Problem]) -> str:
    return "\n".join(f" {each}" for each in problems)


def _set(key: str, text: str) -> str:
    return f'set_property(GLOBAL PROPERTY "${{_opscan_scan}}-{_escaped(key)}" "{_escaped(text)}")'


def _escaped(text: str) -> str:
    """For a quoted argument."""
    return text.replace("\\", "\\\\").replace('"', '\\"').replace("$", "\\$")
