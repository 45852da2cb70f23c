import json
from collections.abc import Iterator, Sequence

from opscan.checks.finding import ERROR, Finding, Rule
from opscan.checks.kernel_options import Owners, is_found_for, socs_covered
from opscan.repo.kernel_configs import KERNEL_OPTIONS, KernelOptions
from opscan.socs import SocTable

RULE = Rule(
    "conflicting-kernel-options",
    ERROR,
    "Two entries of `ascendc_config.json` disagree on `auto_sync` for one type and SoC.",
    why="""The build joins all entries that name the type and the SoC, and takes the last `auto_sync`. A kernel that
    was written for the other setting gets synchronisation that it does not expect, or loses some that it needs.""",
    example="""{"name": "Abs", "compute_units": ["ascend950"], "auto_sync": false},
{"name": "Abs", "compute_units": ["ascend950"], "auto_sync": true},""",
    remedy="Keep the SoC in one entry only.",
)


def check(entries: Sequence[KernelOptions], table: SocTable, owners: Owners) -> Iterator[Finding]:
    latest: dict[tuple[str, str], KernelOptions] = {}
    for entry in entries:
        overruled: dict[tuple[int, str, str], list[str]] = {}
        for soc in socs_covered(entry, table):
            if entry.auto_sync(soc) is None or not is_found_for(entry, soc):
                continue
            earlier = latest.get((entry.type, soc), entry)
            latest[entry.type, soc] = entry
            if (old := earlier.auto_sync(soc)) != (new := entry.auto_sync(soc)):
                overruled.setdefault((earlier.line, json.dumps(old), json.dumps(new)), []).append(soc)
        for (line, lost, kept), socs in overruled.items():
            message = (
                f"auto_sync of {entry.type} on {', '.join(socs)} is {kept} here and {lost} at line {line}, "
                "and the build takes the later one; keep each SoC in one entry"
            )
            operator = next((each.path for each in owners(entry.type)), None)
            yield RULE.at(KERNEL_OPTIONS, entry.line, message, " ".join((entry.type, *sorted(socs))), operator)
