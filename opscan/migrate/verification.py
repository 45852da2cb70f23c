"""Reads the new text of a C++ file, and checks that it means what the plan says."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from opscan.cpp.scanner import Scanner
from opscan.editing.edits import Remark, Rewrite, Unsafe, with_rewrites
from opscan.facts import Definition, FileScan, Problem, Registration
from opscan.migrate.outcome import Merge, Move
from opscan.model import Repository
from opscan.signature import DefinitionSignatures, Signatures, attributes_meant, meaning_of

# How often a definition registers each SoC, with which arch, and under which condition.
_Registered = Counter[tuple[str, str | None, str | None]]


def verify(
    repository: Repository,
    before: FileScan,
    rewrite: Rewrite,
    merges: Sequence[Merge],
) -> dict[Move, Remark]:
    """Raise Unsafe unless each SoC keeps its signature, and each gained SoC gets its sibling's.

    Return a note for each move whose signatures are not known well enough to be compared.
    """
    edited = repository.scanner_on(with_rewrites(repository.tree, [rewrite]))
    old = repository.scanner.signatures(rewrite.file)
    difference = _other_socs(edited, before, merges) or _other_signatures(
        edited,
        rewrite.file,
        old,
        merges,
    )
    if difference:
        message = f"nothing moves, as scanning the new text gave: {difference}"
        raise Unsafe(rewrite.file, merges[0].move.line, message)
    notes = {}
    for merge in merges:
        if problems := _why_undecided(old, merge):
            reason = Remark(*problems[0])
            notes[merge.move] = reason.as_reason_for("the signatures were not fully compared")
    return notes


def _why_undecided(signatures: Signatures, merge: Merge) -> list[Problem]:
    problems = list(signatures.file_problems)
    for definition, soc in product(signatures.definitions, merge.move.socs):
        if definition.type == merge.type:
            problems += definition.on(soc).problems
    return problems


def _other_socs(edited: Scanner, before: FileScan, merges: Sequence[Merge]) -> str | None:
    after = edited.scan(before.file)
    if after.problems:
        return after.problems[0].message
    expected = {
        definition.type: _expected_socs(definition, merges) for definition in before.definitions
    }
    found = {
        definition.type: _counted(definition.registrations) for definition in after.definitions
    }
    if found != expected:
        return "other SoCs than it should"
    return None


def _counted(registrations: Iterable[Registration]) -> _Registered:
    return Counter(
        (registration.soc, registration.arch, registration.condition)
        for registration in registrations
    )


def _expected_socs(definition: Definition, merges: Sequence[Merge]) -> _Registered:
    expected = _counted(definition.registrations)
    for merge in merges:
        replaced = list(filter(merge.replaces, definition.registrations))
        if merge.type == definition.type and replaced:
            move = merge.move
            expected -= _counted(replaced)
            expected.update(
                (soc, move.arch, replaced[0].condition) for soc in move.socs + move.gains
            )
    return expected


def _other_signatures(
    edited: Scanner,
    file: str,
    before: Signatures,
    merges: Sequence[Merge],
) -> str | None:
    new_definitions = {
        definition.type: definition for definition in edited.signatures(file).definitions
    }
    for old in before.definitions:
        new = new_definitions.get(old.type)
        if new is None or attributes_meant(new) != attributes_meant(old):
            return f"other attributes for {old.type}"
        for soc, model in _models(old, merges):
            expected = meaning_of(old.socs.get(model))
            if expected is not None and meaning_of(new.socs.get(soc)) != expected:
                return f"another signature or other flags for {soc}"
    return None


def _models(old: DefinitionSignatures, merges: Sequence[Merge]) -> Iterator[tuple[str, str]]:
    """Yield each SoC of the new text, with a SoC of the old text whose signature it must have."""
    for soc in old.socs:
        yield soc, soc
    for merge in merges:
        if merge.type == old.type:
            yield from product(merge.move.gains, merge.move.socs)
