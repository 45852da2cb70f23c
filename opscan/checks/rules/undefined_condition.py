import re
from collections.abc import Iterator

from opscan import cmake
from opscan.checks.finding import WARNING, Finding, Rule
from opscan.checks.own_cmake import own_cmake
from opscan.facts import FileScan, Registration
from opscan.layout.directories import OperatorDir
from opscan.model import Repository
from opscan.tree.paths import join, parent

RULE = Rule(
    "undefined-condition",
    WARNING,
    "A registration needs a macro that no build file mentions.",
    why="""opscan counts a registration behind `#ifdef`, because the build may pass the macro in. If
    neither the operator's CMake nor a build file above it mentions the macro, no build makes that
    registration. It does not help that another operator defines the macro for itself.""",
    example="""#ifdef TARGET_CHIP  // no CMake file or script has TARGET_CHIP
this->AICore().AddConfig("ascend950");
#endif""",
    remedy="""Define the macro in the operator's CMake, or remove the condition. If the macro comes
    from outside the repository, list it under `defines` in `opscan.toml`.""",
)

_IDENTIFIER = re.compile(r"\b[A-Za-z_]\w*")
_NEEDS_NO_BUILD_FILE = re.compile(
    r"""
      defined | true | false
    | NDEBUG                                            # CMake defines it for a release
    | __(?:GNU[CG]|STDC|SIZEOF|BYTE_ORDER|ORDER|ARM|LP64|OPTIMIZE|clang|cpp|has)\w*
    | __(?:linux|unix|gnu_linux|x86_64|amd64|aarch64|arm|cplusplus)(?:__)?
    | _GNU_SOURCE | _GLIBCXX_\w+
    """,
    re.VERBOSE,
)
_BUILD_FILE_ENDINGS = (
    "CMakeLists.txt",
    "Presets.json",
    "Makefile",
    "setup.py",
    ".cmake",
    ".sh",
    ".mk",
)
_START_OF_COMPUTED_NAME = re.compile(r"-D(\w+)\$")  # as in -DCHIP_${NAME}


def check(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    build_text = None
    for operator in repository.inventory.operators_in(directory):
        macros = {
            macro for registration in operator.registrations for macro in _macros_in(registration)
        }
        if not macros:
            continue
        if build_text is None:
            build_text = _text_of_build_files(repository, directory)
        undefined = {macro for macro in macros if not _mentions(build_text, macro)}
        if not undefined:
            continue
        for scan in operator.scans:
            for registration in _lost_without(undefined, scan, repository):
                yield _finding(registration, undefined, operator.path)


def _finding(registration: Registration, undefined: set[str], operator: str) -> Finding:
    names = [macro for macro in _macros_in(registration) if macro in undefined]
    registered = registration.arch.upper() if registration.arch else registration.soc
    message = (
        f"this call registers {registered} only if {registration.condition}, "
        "but no build file of this operator "
        f"mentions {' or '.join(names)}, so it never runs; "
        "define the macro in CMake, or remove the condition"
    )
    return RULE.at(
        registration.file, registration.line, message, " ".join((registered, *names)), operator
    )


def _macros_in(registration: Registration) -> list[str]:
    words = _IDENTIFIER.findall(registration.condition or "")
    return [word for word in dict.fromkeys(words) if not _NEEDS_NO_BUILD_FILE.fullmatch(word)]


def _lost_without(
    undefined: set[str], scan: FileScan, repository: Repository
) -> Iterator[Registration]:
    """Scans the file again, because a call under `#ifndef` or `#else` needs no macro."""
    again = repository.scanner_on(repository.tree, undefined).scan(scan.file)
    if again.problems:
        return
    kept: set[Registration] = set()
    for definition in again.definitions:
        kept.update(map(_without_condition, definition.registrations))
    for definition in scan.definitions:
        for registration in definition.registrations:
            is_lost = _without_condition(registration) not in kept
            if is_lost and undefined.intersection(_macros_in(registration)):
                yield registration


def _without_condition(registration: Registration) -> Registration:
    return registration._replace(condition=None)


def _mentions(text: str, macro: str) -> bool:
    if re.search(rf"(?:-D|(?<!\w)){macro}\b", text):
        return True
    return any(macro.startswith(start) for start in _START_OF_COMPUTED_NAME.findall(text))


def _text_of_build_files(repository: Repository, directory: OperatorDir) -> str:
    texts = []
    for file in _build_files(repository, directory):
        text = repository.tree.text_or_empty(file)
        texts.append(cmake.without_comments(text) if cmake.is_cmake_file(file) else text)
    return "\n".join(texts)


def _build_files(repository: Repository, directory: OperatorDir) -> set[str]:
    """The operator's CMake with what it includes, and the build files of each directory above."""
    files = set(own_cmake(repository, directory).written.files)
    above = repository.layout.host_dir(directory.path)
    while True:
        names = repository.layout.entries(above)[1]
        files.update(join(above, name) for name in names if name.endswith(_BUILD_FILE_ENDINGS))
        build = repository.builds.of(above)
        files.update(build.files.cmake, build.files.scripts)
        if above == ".":
            return files
        above = parent(above)
