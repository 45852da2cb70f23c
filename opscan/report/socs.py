"""The output of `opscan socs`."""

from collections.abc import Iterable

from opscan.report import plain
from opscan.socs import SocTable

HEADER = ("SoC", "arch", "from")


def by_arch(socs: Iterable[str], table: SocTable) -> list[str]:
    """Those of one arch together, and those without one last."""
    return sorted(socs, key=lambda soc: (not table.arch_of(soc), table.arch_of(soc) or "", soc))


def rows(table: SocTable) -> list[tuple[str, str, str]]:
    return [
        (soc, table.arch_of(soc) or "-", table.origin_of(soc)) for soc in by_arch(table.socs, table)
    ]


def as_json(table: SocTable) -> str:
    socs = by_arch(table.socs, table)
    return plain.as_json(
        socs=[
            {"soc": soc, "arch": table.arch_of(soc), "source": table.origin_of(soc)} for soc in socs
        ]
    )
