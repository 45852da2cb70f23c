from collections.abc import Iterator

from opscan.checks.finding import ERROR, Finding, Rule
from opscan.layout.directories import OperatorDir
from opscan.lookup.built import BuiltFacts
from opscan.model import Repository

RULE = Rule(
    "not-built",
    ERROR,
    "The build leaves an operator out for a SoC that it registers.",
    why="""No package has the operator for that SoC, and no build says so. It is an error if the
    build never enters the operator's directory. It is a warning if the build does not accept the
    SoC, compiles the kernel only for other SoCs, or misses the definition, as a wrong `OPTYPE`
    makes it do. What depends on an option, the environment or the SDK is not checked. Marked lists
    have `registered-but-not-listed`.""",
    example="math/abs/op_host/abs_def.cpp  # and math/abs/CMakeLists.txt was deleted",
    remedy="""Give the operator a `CMakeLists.txt` that the build adds, or add the SoC to the
    build's list. If the operator is not meant for that SoC, remove the registration.
    `opscan explain` shows what the build does with it.""",
)


def check(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    facts = BuiltFacts(repository, lists=None)
    for operator in repository.inventory.operators_in(directory):
        # unknown-soc reports a name that the table lacks.
        known = [each for each in operator.registrations if each.soc in repository.table]
        for soc, registration in {each.soc: each for each in known}.items():
            left_out = facts.left_out(operator, soc)
            if left_out is None:
                continue
            if left_out.is_never_entered:
                message = f"this operator is built for no SoC, as {left_out.reason}"
                yield RULE.at(registration.file, registration.line, message, "", operator.path)
                break
            message = (
                f"{soc} is registered, but is not built, as {left_out.reason} ({left_out.place})"
            )
            finding = RULE.at(registration.file, registration.line, message, soc, operator.path)
            yield finding.as_warning()
