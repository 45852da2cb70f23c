"""One change to what a repository supports."""

from dataclasses import dataclass
from typing import NamedTuple

from opscan.signature import Place

OPERATOR_REMOVED = "operator-removed"
SOC_REMOVED = "soc-removed"
NO_LONGER_BUILT = "no-longer-built"
COMBINATIONS_REMOVED = "combinations-removed"
PARAMETERS_CHANGED = "parameters-changed"
ATTRIBUTES_CHANGED = "attributes-changed"
API_CHANGED = "api-changed"
OPERATOR_ADDED = "operator-added"
SOC_ADDED = "soc-added"
NEWLY_BUILT = "newly-built"
COMBINATIONS_ADDED = "combinations-added"
SOC_RENAMED = "soc-renamed"
OPERATOR_MOVED = "operator-moved"
FLAGS_CHANGED = "flags-changed"

# In the order in which a reader should see them.
KINDS = (
    OPERATOR_REMOVED,
    SOC_REMOVED,
    NO_LONGER_BUILT,
    COMBINATIONS_REMOVED,
    PARAMETERS_CHANGED,
    ATTRIBUTES_CHANGED,
    API_CHANGED,
    OPERATOR_ADDED,
    SOC_ADDED,
    NEWLY_BUILT,
    COMBINATIONS_ADDED,
    SOC_RENAMED,
    OPERATOR_MOVED,
    FLAGS_CHANGED,
)
REMOVED, ADDED = "is removed", "is added"  # the messages, if there is no more to say
WHOLE = "all of it"  # the loss of a SoC, or of its build


@dataclass(frozen=True)
class Change:
    """One change of one operator, on all the SoCs that share it.

    The operator, file and line are those of the new side, or of the old one for a removed operator.
    An operator without a definition has no type.
    """

    operator: str
    type: str | None
    kind: str
    socs: tuple[str, ...]
    breaking: bool
    file: str
    line: int
    message: str


class Entry(NamedTuple):
    """A change, with what the gate and the reports need beyond the public fields."""

    change: Change
    # What callers lose, each with its SoC. These are only compared with each other.
    losses: frozenset[tuple[str, object]] = frozenset()
    is_on_every_soc: bool = False
    is_unreleased: bool = False  # It would be breaking, but the release did not have what it takes.


class Difference(NamedTuple):
    """What differs between two signatures. It is breaking if callers lose anything."""

    kind: str
    losses: frozenset[object]  # named as the old signature has them
    place: Place | None  # on the new side; None where the thing itself is gone
    message: str
