"""Notes on what has changed between two sides, and is outside the comparison."""

from collections.abc import Iterator

from opscan.compare.revisions import Revisions, Side
from opscan.compare.touched import Touched
from opscan.cpp.opdef import sdk
from opscan.definitions.uncounted import stray_definitions
from opscan.layout.directories import is_experimental
from opscan.tree import Unreadable
from opscan.tree.suffixes import SOURCE_SUFFIXES


def not_compared(revisions: Revisions, touched: Touched, experimental: bool) -> Iterator[str]:
    old, new = revisions.old.repository, revisions.new.repository
    host_names = set(new.layout.host_names)
    host_files = (path for path in revisions.changed if host_names.intersection(path.split("/")))
    if any(is_experimental(path) != experimental for path in host_files):
        tree, advice = (
            ("the built-in tree", "leave out") if experimental else ("experimental/", "add")
        )
        yield f"host code in {tree} has changed too; to compare that, {advice} --experimental"
    if old.config.declared_socs != new.config.declared_socs:
        yield "[declared-socs] has changed; only definitions are compared"
    kept = {operator.name for operator in touched.new}
    gone = [
        operator.path
        for operator in touched.old
        if not operator.scans and operator.name not in kept
    ]
    if gone:
        yield f"gone, and not compared for lack of a definition: {', '.join(gone)}"
    for side in (revisions.old, revisions.new):
        yield from _uncounted(side, revisions.changed, experimental)


def _uncounted(side: Side, changed: frozenset[str], experimental: bool) -> Iterator[str]:
    """A definition outside all operators does not count, so one that moves there looks removed."""
    files = {
        file
        for file in changed
        if is_experimental(file) == experimental and _may_be_stray_definition(side, file)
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
