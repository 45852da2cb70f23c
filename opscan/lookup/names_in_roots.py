"""What the names that a person typed stand for in each of several repositories."""

from collections.abc import Iterable, Sequence

from opscan.definitions.operator import Operator
from opscan.errors import OpscanError
from opscan.lookup.names import find, lookup, split_names
from opscan.lookup.roots import Asked, Root


def find_in_roots(
    roots: Sequence[Root], arguments: Iterable[str], experimental: bool
) -> list[Asked]:
    """What the names stand for in each root. Raises OpscanError for a name that no root has."""
    found: dict[Root, dict[str, list[Operator]]] = {root: {} for root in roots}
    for name in split_names(roots[0].repository, arguments):
        having = [root for root in roots if _may_have(root, name, experimental)]
        if not having:
            raise _unknown_everywhere(roots, name, experimental)
        for root in having:
            found[root][name] = find(root.repository, name, experimental)
    asked = []
    for root, by_name in found.items():
        operators = dict.fromkeys(operator for each in by_name.values() for operator in each)
        asked.append(Asked(root, list(operators), by_name, []))
    return asked


def _may_have(root: Root, name: str, experimental: bool) -> bool:
    """A path that leads out of a root is meant for another."""
    if root.label is None:
        return True
    operators = lookup(root.repository, name, experimental)
    return any(not operator.path.startswith("../") for operator in operators)


def _unknown_everywhere(roots: Sequence[Root], name: str, experimental: bool) -> OpscanError:
    unknown = f"unknown operator {name!r}"
    labels_by_hint: dict[str, list[str]] = {}
    for root in roots:
        try:
            find(root.repository, name, experimental)
        except OpscanError as error:
            if hint := str(error).removeprefix(unknown).strip(".: "):
                hint += "" if hint.endswith("?") else "."
                labels_by_hint.setdefault(hint, []).append(root.label or root.name)
    hints = [f"In {', '.join(labels)}: {hint}" for hint, labels in labels_by_hint.items()]
    return OpscanError(" ".join([f"{unknown} in all {len(roots)} roots.", *hints]))
