"""The calls in an operator's CMake files that steer the build of its kernels."""

from collections.abc import Collection

from opscan.builds.operator_cmake import run_operator_cmake
from opscan.checks.sources import Sources
from opscan.cmake import CMAKE_FILE, Invocation, Opaque, Script, Word
from opscan.layout.directories import KERNEL_DIR, OperatorDir
from opscan.model import Repository
from opscan.tree.paths import join


def cmake_files(repository: Repository, directory: OperatorDir) -> list[str]:
    """The CMakeLists.txt of an operator directory, of its host directory and of its kernels."""
    files = [*repository.layout.cmake_files_of(directory.path), _kernel_file(directory)]
    return [file for file in files if repository.tree.has_entry(file)]


def _kernel_file(directory: OperatorDir) -> str:
    return join(directory.path, f"{KERNEL_DIR}/{CMAKE_FILE}")


def calls_of(command: str, repository: Repository, directory: OperatorDir) -> list[Invocation]:
    files = cmake_files(repository, directory)
    sources = Sources(repository.tree)
    # Most operators make no such call, and their files need not run.
    texts = (sources.text(file).lower() for file in files)
    if not any(command in text or ".cmake" in text for text in texts):
        return []
    return run_own_files(repository, directory, {command}).invocations


def run_own_files(
    repository: Repository, directory: OperatorDir, wanted: Collection[str] = ()
) -> Script:
    script = run_operator_cmake(repository, repository.tree, directory.path, wanted)
    if repository.tree.has_entry(_kernel_file(directory)):
        script.run_file(_kernel_file(directory))
    return script


def words_after(keyword: str, call: Invocation, keywords: Collection[str]) -> list[Word]:
    """The words that may stand between a keyword and the next one, as far as they are known."""
    words = []
    is_after = False
    for argument in call.raw_arguments:
        candidates = _possible_words(argument)
        if isinstance(argument, Word) and argument.text in keywords:
            is_after = argument.text == keyword
        elif candidates is None or any(word.text in keywords for word in candidates):
            is_after = False  # another keyword may be hidden in it
        elif is_after:
            words += [word for word in candidates if word.text]
    return words


def _possible_words(argument: Word | Opaque) -> list[Word] | None:
    """The word itself, or those between which an if() chooses. None if it may be anything."""
    if isinstance(argument, Word):
        return [argument]
    if argument.choices is None or set(argument.choices) != set(argument.globs) - {""}:
        return None
    return [Word(text, argument.file, argument.line) for text in argument.choices]
