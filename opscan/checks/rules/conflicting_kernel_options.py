import json
from collections.abc import Iterator
from typing import NamedTuple

from opscan.checks.finding import ERROR, Finding, Rule
from opscan.checks.kernel_options import is_found_for, operators_using, readable_files, socs_covered
from opscan.checks.scope import Scope
from opscan.definitions.kernel_configs import KernelOptions
from opscan.model import Repository

RULE = Rule(
    "conflicting-kernel-options",
    ERROR,
    "Two entries of `ascendc_config.json` disagree on `auto_sync` for one type and SoC.",
    why="""The build joins all entries that name the type and the SoC, and takes the last
    `auto_sync`. A kernel that was written for the other setting gets synchronisation that it does
    not expect, or loses some that it needs.""",
    example="""{"name": "Abs", "compute_units": ["ascend950"], "auto_sync": false},
{"name": "Abs", "compute_units": ["ascend950"], "auto_sync": true},""",
    remedy="Keep the SoC in one entry only.",
)


class _Conflict(NamedTuple):
    earlier_line: int
    lost: str  # the two settings, as JSON
    kept: str


def check(repository: Repository, scope: Scope) -> Iterator[Finding]:
    for file, entries in readable_files(scope):
        for entry, conflict, socs in _conflicts(entries, file, repository):
            message = (
                f"auto_sync of {entry.type} on {', '.join(socs)} "
                f"is {conflict.kept} here and {conflict.lost} "
                f"at line {conflict.earlier_line}, "
                "and the build takes the later one; keep each SoC in one entry"
            )
            subject = " ".join((entry.type, *sorted(socs)))
            users = operators_using(entry, file, scope)
            yield RULE.at(file, entry.line, message, subject, users[0].path if users else None)


def _conflicts(
    entries: list[KernelOptions], file: str, repository: Repository
) -> Iterator[tuple[KernelOptions, _Conflict, list[str]]]:
    """Each entry that overrules an earlier one, with the SoCs for which it does."""
    latest: dict[tuple[str, str], KernelOptions] = {}  # by type and SoC
    for entry in entries:
        conflicts: dict[_Conflict, list[str]] = {}
        for soc in socs_covered(entry, repository.table):
            setting = entry.auto_sync(soc)
            if setting is None or not is_found_for(entry, soc, file, repository):
                continue
            earlier = latest.get((entry.type, soc), entry)
            latest[entry.type, soc] = entry
            if earlier.auto_sync(soc) != setting:
                conflict = _Conflict(
                    earlier.line, json.dumps(earlier.auto_sync(soc)), json.dumps(setting)
                )
                conflicts.setdefault(conflict, []).append(soc)
        for conflict, socs in conflicts.items():
            yield entry, conflict, socs
