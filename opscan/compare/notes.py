"""Notes on what has changed between two sides, and is outside the comparison."""

from collections.abc import Iterator

from opscan.compare.revisions import Revisions, Side
from opscan.cpp.opdef import sdk
from opscan.definitions.uncounted import stray_definitions
from opscan.layout.directories import is_experimental
from opscan.tree import Unreadable
from opscan.tree.suffixes import SOURCE_SUFFIXES


def not_compared(revisions: Revisions, experimental: bool | None) -> Iterator[str]:
    """With None, both trees are compared."""
    if experimental and not all(map(is_experimental, revisions.changed)):
        yield "the built-in tree has changed too; to compare that, leave out --experimental"
    old, new = revisions.old.repository, revisions.new.repository
    if bool(old.config.ci.list_files) != bool(new.config.ci.list_files):
        yield "only one side has [ci] list-files, so the marked lists are not compared"
    for side in (revisions.old, revisions.new):
        yield from _uncounted(side, revisions.changed, experimental)


def _uncounted(side: Side, changed: frozenset[str], experimental: bool | None) -> Iterator[str]:
    """A definition outside all operators does not count, so one that moves there looks removed."""
    files = {
        file
        for file in changed
        if experimental in (None, is_experimental(file)) and _may_be_stray_definition(side, file)
    }
    if not files:
        return
    strays = [
        stray for stray in stray_definitions(side.repository.inventory) if stray.file in files
    ]
    if strays:
        first, *others = strays
        more = f" (and {len(others)} more)" if others else ""
        yield (
            f"in {side.label}, {first.file}{more} has a definition that is not compared, "
            f"because {first.reason}; {first.remedy}"
        )


def _may_be_stray_definition(side: Side, file: str) -> bool:
    """This spares most comparisons the search of a whole tree."""
    if (
        not file.endswith(SOURCE_SUFFIXES)
        or side.repository.inventory.directory_of(file) is not None
    ):
        return False
    try:
        return sdk.OP_ADD.encode() in side.repository.tree.read(file)
    except Unreadable:
        return False
