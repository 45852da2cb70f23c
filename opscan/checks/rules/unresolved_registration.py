from collections.abc import Iterator

from opscan.checks.finding import ERROR, Finding, Rule
from opscan.checks.sources import Sources, statement_lines
from opscan.layout.directories import OperatorDir
from opscan.model import Repository

RULE = Rule(
    "unresolved-registration",
    ERROR,
    "opscan cannot tell which SoCs a definition registers.",
    why="""CI picks operators by their SoCs. Where a SoC is known only at run time, or the file is
    broken, every such choice may be wrong, and the other rules cannot see the whole operator.
    `--lenient` makes this a warning.""",
    example='this->AICore().AddConfig(std::getenv("SOC"));',
    remedy="""Name the SoC in the source, or give the answer in a comment on or above the call:
    `// opscan: socs=ascend950,dav_2201`. If a macro decides it, pass that with `-D`.""",
)

_LONGEST_SUBJECT = 120


def check(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    sources = Sources(repository.tree)
    for operator in repository.inventory.operators_in(directory):
        for problem in operator.problems:
            subject = _subject(sources.lines(problem.file), problem.line)
            yield RULE.at(problem.file, problem.line, problem.message, subject, operator.path)


def _subject(lines: list[str], line: int) -> str:
    """The statement without blanks. Baselines hold this text, so it must never change."""
    uncut = statement_lines(lines, line)
    code = "".join(content.partition("//")[0] for content in uncut).partition(";")[0]
    return "".join(code.split())[:_LONGEST_SUBJECT]
