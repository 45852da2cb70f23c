"""Joins operator names into the list that build.sh takes."""

from collections.abc import Iterable

from opscan.errors import OpscanError


def comma_list(names: Iterable[str], separator: str = ",") -> str:
    """Refuses a name that the reader of the list would take for two names, or for an option."""
    names = list(names)
    for name in names:
        if "," in name or separator in name or name.startswith("-") or not name.isprintable():
            raise OpscanError(
                f"operator {name!r} cannot be in a comma list or a command; rename its directory"
            )
    return separator.join(names)
