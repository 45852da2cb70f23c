"""The groups of operators that gen_ops_soc.py hands to CI."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from opscan.config import CONFIG_FILE, PinnedGroups
from opscan.definitions.emptiness import require_definitions
from opscan.definitions.inventory import Census
from opscan.definitions.operator import Operator
from opscan.errors import OpscanError
from opscan.model import Repository
from opscan.upstream import support

MOST_GROUPS = 10_000
# With ci.pinned-groups-on-top, pinned groups come on top of a number up to this, as in ops-nn.
_MOST_GROUPS_WITH_PINNED_ON_TOP = 8


class Grouping(NamedTuple):
    groups: list[list[str]]
    consulted: Census
    unknown_pins: Sequence[str]


def group(repository: Repository, typed_soc: str, count: int) -> Grouping:
    if not 1 <= count <= MOST_GROUPS:
        raise OpscanError(
            f"the number of groups must be between 1 and {MOST_GROUPS:,}, not {count}"
        )
    soc = repository.table.parse_soc(typed_soc)
    require_definitions(repository.inventory, experimental=False)
    census = repository.inventory.census(experimental=False)
    named = [
        pair for operator in census.operators for pair in _names_and_socs(repository, operator)
    ]
    unpinned = {name for name, socs in named if soc in socs}

    pins = _pins(repository, soc)
    pinned_groups = []
    for pinned in pins:
        pinned_groups.append(sorted(unpinned.intersection(pinned)))
        unpinned.difference_update(pinned)
    filled = [members for members in pinned_groups if members]

    is_on_top = repository.config.ci.pinned_groups_on_top
    counted = 0 if is_on_top and count <= _MOST_GROUPS_WITH_PINNED_ON_TOP else len(filled)
    needed = counted + (1 if unpinned else 0)
    if count < needed:
        raise OpscanError(
            f"{CONFIG_FILE} pins {counted} groups for {soc}; ask for at least {needed}, not {count}"
        )
    groups = [*(pinned_groups if is_on_top else filled), *_runs(sorted(unpinned), count - counted)]
    unknown_pins = {name for pinned in pins for name in pinned} - {name for name, _ in named}
    return Grouping(groups, census, sorted(unknown_pins))


def _runs(names: list[str], count: int) -> list[list[str]]:
    """Runs of equal length. The last ones may be shorter, or empty."""
    length = math.ceil(len(names) / max(count, 1))
    return [names[index * length : (index + 1) * length] for index in range(count)]


def _names_and_socs(
    repository: Repository, operator: Operator
) -> Iterator[tuple[str, frozenset[str]]]:
    """The script goes by the names of definition files.

    Any other operator has the name that its build takes.
    """
    if not operator.types and not operator.declared_socs:
        return
    by_file = [
        pair for pair in support.by_file_name(operator) if support.defines_type(pair[1].scans[0])
    ]
    if by_file and repository.builds.group_of(operator.directory) is None:
        yield from ((name, found.socs) for name, found in by_file)
    else:
        yield repository.name_of(operator), operator.socs


def _pins(repository: Repository, soc: str) -> PinnedGroups:
    configured = repository.config.ci.pinned_groups
    by_soc = {
        repository.parse_configured_soc(key, "ci.pinned-groups"): groups
        for key, groups in configured.items()
        if key != "default"
    }
    return by_soc.get(soc, configured.get("default", ()))
