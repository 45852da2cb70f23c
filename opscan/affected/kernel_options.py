"""Finds the operators whose entries a change to ascendc_config.json touches."""

import json
from collections.abc import Iterable, Iterator

from opscan.definitions.kernel_configs import (
    JSON_BYTES,
    KernelOptions,
    Malformed,
    parse_kernel_options,
)
from opscan.definitions.operator import Operator, snake_case
from opscan.model import Repository
from opscan.tree import Tree, Unreadable, source_text
from opscan.tree.changes import Changes


def operators_with_changed_options(
    repository: Repository, changes: Changes, file: str
) -> Iterator[tuple[Operator, str]]:
    """Each operator, with the reason."""
    types = _changed_types(repository.tree, changes, file)
    if types is None:
        for operator in repository.inventory.operators():
            yield operator, "any entry may have changed: the old version cannot be compared"
        return
    names = set(map(snake_case, types))
    for operator in repository.inventory.operators():
        if types & operator.types or (not operator.types and operator.name in names):
            yield operator, "its entry changed"
        elif types and operator.problems:
            yield operator, "its entry may have changed: its definition cannot be read"


def _changed_types(tree: Tree, changes: Changes, file: str) -> set[str] | None:
    """None if a version of the file is not known, or cannot be read."""
    types: set[str] = set()
    try:
        new = _by_type(parse_kernel_options(tree.text(file, JSON_BYTES)))
        for content in changes.earlier(file):
            if content is None:
                return None
            old = _by_type(parse_kernel_options(source_text(content)))
            types.update(name for name in old.keys() | new.keys() if old.get(name) != new.get(name))
    except (Malformed, Unreadable):
        return None
    return types


def _by_type(entries: Iterable[KernelOptions]) -> dict[str, list[tuple[str, int]]]:
    """The build searches by line and lets the later entry win, so order and line breaks count."""
    by_type: dict[str, list[tuple[str, int]]] = {}
    for entry in entries:
        content = json.dumps(entry.content, sort_keys=True)
        by_type.setdefault(entry.type, []).append((content, entry.text.count("\n")))
    return by_type
