"""The groups of operators that gen_ops_soc.py hands to CI."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from opscan.config import CONFIG_FILE, PinnedGroups
from opscan.errors import OpscanError
from opscan.repo.operator import DEFINITION_SUFFIX, Operator, file_stem
from opscan.repo.repository import Repository
from opscan.upstream.definition_files import in_model, socs_of

MOST_GROUPS = 10_000


class Grouping(NamedTuple):
    groups: list[list[str]]
    consulted: Sequence[Operator]
    unknown_pins: Sequence[str]


def group(repository: Repository, typed_soc: str, count: int) -> Grouping:
    if not 1 <= count <= MOST_GROUPS:
        raise OpscanError(f"the number of groups must be between 1 and {MOST_GROUPS:,}, not {count}")
    soc = repository.table.parse_soc(typed_soc)
    operators = repository.operators(experimental=False)
    named = [each for operator in operators for each in _by_file_name(operator)]
    rest = {name for name, socs in named if soc in socs}
    pins = _pins(repository, soc)
    groups = []
    for pinned in pins:
        if members := rest.intersection(pinned):
            groups.append(sorted(members))
            rest -= members
    left, needed = count - len(groups), len(groups) + (1 if rest else 0)
    if count < needed:
        raise OpscanError(f"{CONFIG_FILE} pins {len(groups)} groups for {soc}; ask for at least {needed}, not {count}")
    names, size = sorted(rest), math.ceil(len(rest) / max(left, 1))
    groups += [names[index * size : (index + 1) * size] for index in range(left)]
    return Grouping(groups, operators, sorted(set[str]().union(*pins) - {name for name, _ in named}))


def _by_file_name(operator: Operator) -> Iterator[tuple[str, set[str]]]:
    for scan in operator.scans:
        if any(each.has_op_add for each in scan.definitions):
            name = file_stem(scan.file) if scan.file.endswith(DEFINITION_SUFFIX) else operator.name
            yield name, socs_of(in_model([operator], name) or operator.scans)


def _pins(repository: Repository, soc: str) -> PinnedGroups:
    configured = repository.config.ci.pinned_groups
    by_soc = {repository.table.parse_soc(key): groups for key, groups in configured.items() if key != "default"}
    return by_soc.get(soc, configured.get("default", ()))
