"""Whose entries a change to ascendc_config.json touches."""

import json
from collections.abc import Iterable

from opscan.planning.changes import Changes
from opscan.repo.kernel_configs import (
    KERNEL_OPTIONS,
    KernelOptions,
    Malformed,
    parse_kernel_options,
    read_kernel_options,
)
from opscan.tree import Tree, Unreadable, source_text


def changed_types(tree: Tree, changes: Changes) -> set[str] | None:
    """None if one of the versions cannot be had, or cannot be read."""
    types: set[str] = set()
    try:
        new = _by_type(read_kernel_options(tree))
        for content in changes.earlier(KERNEL_OPTIONS):
            if content is None:
                return None
            old = _by_type(parse_kernel_options(source_text(content)))
            types |= {each for each in old.keys() | new.keys() if old.get(each) != new.get(each)}
    except (Malformed, Unreadable):
        return None
    return types


def _by_type(entries: Iterable[KernelOptions]) -> dict[str, list[tuple[str, int]]]:
    """The build searches by line and lets the later entry win, so order and line breaks count."""
    by_type: dict[str, list[tuple[str, int]]] = {}
    for each in entries:
        by_type.setdefault(each.type, []).append((json.dumps(each.content, sort_keys=True), each.text.count("\n")))
    return by_type
