"""The calls in an operator's CMake files that steer the build of its kernels."""

from collections.abc import Collection

from opscan.checks.sources import Sources
from opscan.cmake import CMAKE_FILE, Invocation, Script, Word
from opscan.repo import KERNEL_DIR, OperatorDir, Repository
from opscan.tree.paths import join


def cmake_files(repository: Repository, directory: OperatorDir) -> list[str]:
    """The CMakeLists.txt of an operator directory, of its host directory and of its kernels."""
    files = [*repository.cmake_files_of(directory.path), join(directory.path, f"{KERNEL_DIR}/{CMAKE_FILE}")]
    return [file for file in files if repository.tree.has_entry(file)]


def calls_of(command: str, repository: Repository, directory: OperatorDir) -> list[Invocation]:
    files = cmake_files(repository, directory)
    sources = Sources(repository.tree)
    # Most operators make no such call, and their files need not run.
    if not any(word in sources.text(file).lower() for file in files for word in (command, ".cmake")):
        return []
    script = Script(repository.tree, frozenset({command}))
    for file in files:
        script.run_file(file)
    return script.invocations


def words_after(keyword: str, call: Invocation, keywords: Collection[str]) -> list[Word]:
    """The known words between a keyword and the next one. What is computed may hold a keyword, so it ends them."""
    words = []
    is_after = False
    for argument in call.arguments:
        if not isinstance(argument, Word):
            is_after = False
        elif argument.text in keywords:
            is_after = argument.text == keyword
        elif is_after and argument.text:
            words.append(argument)
    return words
