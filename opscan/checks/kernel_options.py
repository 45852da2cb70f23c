"""What the rules on ascendc_config.json share."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from opscan.repo.kernel_configs import KernelOptions
from opscan.socs import SocTable, is_arch_name


class Owner(NamedTuple):
    """An operator that defines a type."""

    path: str
    type: str
    socs: frozenset[str]


Owners = Callable[[str], Sequence[Owner]]  # by type, the built-in tree first; may have to scan the whole tree


def socs_covered(entry: KernelOptions, table: SocTable) -> list[str]:
    groups = (table.socs_of(each.lower()) if is_arch_name(each) else (each,) for each in entry.compute_units)
    return list(dict.fromkeys(soc for group in groups for soc in group))


def is_found_for(entry: KernelOptions, soc: str) -> bool:
    """Whether the build's search for the SoC's name, as a word, finds the entry."""
    return soc in entry.compute_units or soc in re.findall(r"\w+", entry.text)
