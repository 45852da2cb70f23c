from collections.abc import Iterator

from opscan.checks.finding import WARNING, Finding, Rule
from opscan.checks.kernel_options import is_found_for, operators_using, readable_files, socs_covered
from opscan.checks.scope import Scope
from opscan.model import Repository

RULE = Rule(
    "unreachable-kernel-options",
    WARNING,
    "An entry of `ascendc_config.json` covers a registered SoC only through its arch.",
    why="""The build finds an entry by searching its line for the SoC's name. It does not find one
    that names only the arch, and compiles the kernel without the entry's options. The rule does not
    apply if a script below `scripts/` searches that file for the arch too.""",
    example='{"name": "Abs", "compute_units": ["dav_3510"], "auto_sync": false},',
    remedy="Add the SoC's name to `compute_units`.",
)


def check(repository: Repository, scope: Scope) -> Iterator[Finding]:
    table = repository.table
    for file, entries in readable_files(scope):
        for entry in entries:
            for soc in socs_covered(entry, table):
                if is_found_for(entry, soc, file, repository):
                    continue
                users = [
                    operator
                    for operator in operators_using(entry, file, scope)
                    if soc in operator.socs
                ]
                if users:
                    message = (
                        f"this entry covers {soc} only through {table.arch_of(soc)}, "
                        "but the build searches for the "
                        f"SoC's name, so {entry.type} loses these options there; "
                        f'add "{soc}" to compute_units'
                    )
                    yield RULE.at(file, entry.line, message, f"{entry.type} {soc}", users[0].path)
