"""Operator names on their way to build.sh."""

from collections.abc import Iterable

from opscan.errors import OpscanError


def comma_list(names: Iterable[str]) -> str:
    """Refuses a name that the reader of the list would take for two, or for an option."""
    names = list(names)
    if odd := [name for name in names if "," in name or name.startswith("-") or not name.isprintable()]:
        raise OpscanError(f"operator {odd[0]!r} cannot stand in a comma list or a command; rename its directory")
    return ",".join(names)
