"""One change to what a repository supports."""

from dataclasses import dataclass

OPERATOR_REMOVED = "operator-removed"
SOC_REMOVED = "soc-removed"
COMBINATIONS_REMOVED = "combinations-removed"
PARAMETERS_CHANGED = "parameters-changed"
ATTRIBUTES_CHANGED = "attributes-changed"
OPERATOR_ADDED = "operator-added"
SOC_ADDED = "soc-added"
COMBINATIONS_ADDED = "combinations-added"
SOC_RENAMED = "soc-renamed"
OPERATOR_MOVED = "operator-moved"
FLAGS_CHANGED = "flags-changed"

# In the order in which a reader should see them.
KINDS = (
    OPERATOR_REMOVED,
    SOC_REMOVED,
    COMBINATIONS_REMOVED,
    PARAMETERS_CHANGED,
    ATTRIBUTES_CHANGED,
    OPERATOR_ADDED,
    SOC_ADDED,
    COMBINATIONS_ADDED,
    SOC_RENAMED,
    OPERATOR_MOVED,
    FLAGS_CHANGED,
)


@dataclass(frozen=True)
class Change:
    """One change of one operator, on all the SoCs that share it.

    The operator, file and line are those of the new side, or of the old one for a removed operator.
    """

    operator: str
    type: str
    kind: str
    socs: tuple[str, ...]
    breaking: bool
    file: str
    line: int
    message: str


class PartialChange(Change):
    """Attributes that change on only some SoCs, since the type has several definitions."""
