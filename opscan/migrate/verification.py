"""Reads the new text of a C++ file, and checks that it means what the plan says."""

from collections import Counter
from collections.abc import Sequence

from opscan.facts import Definition, FileScan
from opscan.migrate.calls import Merge
from opscan.migrate.edits import Rewrite, with_rewrites
from opscan.migrate.outcome import Unsafe
from opscan.repo import Repository

# How often a definition registers each SoC, with which arch, and under which condition.
_Registered = Counter[tuple[str, str | None, str | None]]


def verify_socs(repository: Repository, before: FileScan, rewrite: Rewrite, merges: Sequence[Merge]) -> None:
    """Raises Unsafe unless the new text registers the old SoCs and the planned gains."""
    after = repository.scanner_on(with_rewrites(repository.tree, [rewrite])).scan(rewrite.file)
    expected = {definition.type: _expected(definition, merges) for definition in before.definitions}
    found = {definition.type: _registered(definition) for definition in after.definitions}
    if after.problems:
        cause = after.problems[0].message
    elif found != expected:
        cause = "other SoCs than it should"
    else:
        return
    raise Unsafe(rewrite.file, merges[0].move.line, f"nothing moves, as scanning the new text gave: {cause}")


def _registered(definition: Definition) -> _Registered:
    return Counter(
        (registration.soc, registration.arch, registration.condition) for registration in definition.registrations
    )


def _expected(definition: Definition, merges: Sequence[Merge]) -> _Registered:
    arch_of_moved: dict[str, str] = {}
    for merge in merges:
        if merge.type == definition.type:
            arch_of_moved |= dict.fromkeys(merge.move.socs + merge.move.gains, merge.move.arch)
    staying = [registration for registration in definition.registrations if registration.soc not in arch_of_moved]
    expected = _registered(definition._replace(registrations=tuple(staying)))
    expected.update((soc, arch, None) for soc, arch in arch_of_moved.items())
    return expected
