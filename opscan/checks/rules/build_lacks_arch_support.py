from collections.abc import Iterator

from opscan.checks.finding import ERROR, Finding, Rule
from opscan.checks.scope import Scope
from opscan.definitions.operator import Operator
from opscan.model import Repository
from opscan.tree.paths import is_within, join

RULE = Rule(
    "build-lacks-arch-support",
    ERROR,
    "A definition calls `AddConfigByArch`, and its build is not ready for that.",
    why="""A build that searches the source for `AddConfig` skips such an operator without a
    message. One that does not link opbase into its library of definitions stops on an undefined
    symbol. The rule reports only what opscan has seen to be lacking; `opscan info` also shows what
    it cannot tell.""",
    example="""// check_op_supported in cmake/ searches this file for AddConfig("ascend950".
ArchConfigHelper::AddConfigByArch(this->AICore(), DAV_3510);""",
    remedy="Change the build file as the finding says, or register the SoCs by name.",
)


def check(repository: Repository, scope: Scope) -> Iterator[Finding]:
    findings = _findings(repository, scope.operators)
    if not scope.is_whole and any(_may_be_part_of_build(repository, path) for path in scope.paths):
        everywhere = _findings(
            repository, repository.inventory.operators_of(repository.layout.walk())
        )
        findings += [finding for finding in everywhere if scope.checks_file(finding.file)]
    yield from findings


def _findings(repository: Repository, operators: list[Operator]) -> list[Finding]:
    if not any(operator.calls_by_arch for operator in operators):
        return []
    from opscan.readiness import faults_of

    findings = []
    for gap in faults_of(repository, operators):
        holder = repository.inventory.directory_of(gap.file)
        operator = holder.path if holder and holder.path != "." else None
        findings.append(RULE.at(gap.file, gap.line, gap.text, gap.subject, operator))
    return findings


def _may_be_part_of_build(repository: Repository, path: str) -> bool:
    """The scripts that search definitions are not all among the build's own files."""
    build = repository.builds.of(path)
    return build.has_file(path) or is_within(path, join(build.directory, "scripts"))
