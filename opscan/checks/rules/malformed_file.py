from collections.abc import Iterator

from opscan.checks.finding import ERROR, Finding, Rule
from opscan.checks.own_cmake import own_cmake
from opscan.checks.scope import Scope
from opscan.cmake import is_cmake_file
from opscan.definitions.kernel_configs import binary_configs
from opscan.facts import Problem
from opscan.layout.directories import OperatorDir
from opscan.model import Repository
from opscan.tree.roles import is_test_or_example

RULE = Rule(
    "malformed-file",
    ERROR,
    "A CMake file, a JSON config or a source that a pack needs cannot be read.",
    why="""The build stops at such a file or misreads it. The rules that need the file are skipped;
    the others run.""",
    example='{"op_type": "Abs", "op_list": [],}',
    remedy="Fix the syntax at the line given, and save the file as UTF-8.",
)


def check(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    for problem in own_cmake(repository, directory).written.errors:
        yield finding(problem, directory.path)
    for config in binary_configs(repository.layout, directory.path).values():
        if isinstance(config, Problem):
            yield finding(config, directory.path)


def check_shared(repository: Repository, scope: Scope) -> Iterator[Finding]:
    for entries in scope.kernel_options.values():
        if isinstance(entries, Problem):
            yield finding(entries)
    # No run of the rules enters tests and samples, so their CMake is read only if it is named.
    for file in filter(is_cmake_file, filter(scope.checks_file, scope.paths)):
        holder = repository.inventory.directory_of(file)
        if holder and is_test_or_example(file, holder.path):
            for problem in repository.builds.of(file).runs.faults_in(file):
                yield finding(problem, holder.path)


def finding(problem: Problem, operator: str | None = None) -> Finding:
    message = f"{problem.message}; fix it, as the rules that need this file cannot run"
    return RULE.at(problem.file, problem.line, message, "", operator)
