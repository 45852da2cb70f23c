from collections.abc import Iterator, Sequence

from opscan.checks.finding import WARNING, Finding, Rule
from opscan.checks.kernel_options import Owners, is_found_for, socs_covered
from opscan.repo.kernel_configs import KERNEL_OPTIONS, KernelOptions
from opscan.socs import SocTable

RULE = Rule(
    "unreachable-kernel-options",
    WARNING,
    "An entry of `ascendc_config.json` covers a registered SoC only through its arch.",
    why="""The build finds an entry by searching its line for the SoC's name. It does not find one that names only the
    arch, and compiles the kernel without the entry's options.""",
    example='{"name": "Abs", "compute_units": ["dav_3510"], "auto_sync": false},',
    remedy="Add the SoC's name to `compute_units`.",
)


def check(entries: Sequence[KernelOptions], table: SocTable, owners: Owners) -> Iterator[Finding]:
    for entry in entries:
        for soc in socs_covered(entry, table):
            if not is_found_for(entry, soc) and (users := [each for each in owners(entry.type) if soc in each.socs]):
                message = (
                    f"this entry covers {soc} only through {table.arch_of(soc)}, but the build searches for the SoC's "
                    f'name, so {entry.type} loses these options there; add "{soc}" to compute_units'
                )
                yield RULE.at(KERNEL_OPTIONS, entry.line, message, f"{entry.type} {soc}", users[0].path)
