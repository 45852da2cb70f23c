"""Finds the signatures of one file with the evaluator.

`describe` runs one variant of the file's `#if`s. `signatures_of` merges the variants: where the
builds that register a SoC disagree on its signature, that signature is undecided.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from opscan import limits
from opscan.cpp.opdef import evaluation, sdk
from opscan.cpp.opdef.found import Found, apply_table, arch_and_socs
from opscan.cpp.opdef.sdk_host import LIBRARY_NAMES
from opscan.cpp.opdef.signature.resolve import Registered, resolve
from opscan.cpp.opdef.signature_scan.host import ConfigAtCall, Constructed, SignatureHost
from opscan.cpp.parse.indexing import build_program
from opscan.cpp.preprocess.conditions import Condition, Decisions, Open
from opscan.cpp.preprocess.preprocessor import Allowance
from opscan.cpp.preprocess.unit import Unit
from opscan.cpp.text.brackets import Unbalanced
from opscan.facts import Problem
from opscan.signature import (
    Assumptions,
    Attribute,
    DefinitionSignatures,
    Place,
    Signature,
    Signatures,
    Undecided,
    problems_in,
)
from opscan.socs import SocTable


class Variant(NamedTuple):
    """What a file describes when some of its open conditions are taken as true or false."""

    decisions: Decisions
    found: Found
    constructed: Sequence[Constructed] = ()
    macro_configs: Sequence[ConfigAtCall] = ()


class _Outcome(NamedTuple):
    """A definition as one kind of build has it."""

    definition: DefinitionSignatures
    decided: Assumptions
    conditions: dict[str, Condition]  # under which each SoC gets this config


def describe(unit: Unit, decisions: Decisions, allowance: Allowance) -> Variant:
    host = None
    try:
        program = build_program(unit.text, allowance.syntax, LIBRARY_NAMES)
        host = SignatureHost(program, unit, decisions, allowance.steps)
        return Variant(decisions, evaluation.run(host), host.constructed, host.macro_configs)
    except (Unbalanced, limits.LimitExceeded, RecursionError) as error:
        return Variant(decisions, evaluation.failure(error, unit, decisions, host))
    finally:
        if host:
            del host.machine  # The two refer to each other, which would keep the syntax tree.


def signatures_of(
    path: str,
    variants: Sequence[Variant],
    config_variants: Sequence[Variant],
    failures: Iterable[Problem],
    table: SocTable,
) -> Signatures:
    """`config_variants` are those of other files, which may add configs to these types."""
    problems = set(failures)
    for variant in (*variants, *config_variants):
        problems.update(apply_table(variant.found, path, table).problems)
    outcomes: dict[str, list[_Outcome]] = defaultdict(list)
    for variant in variants:
        for constructed in variant.constructed:
            candidates = _candidates(constructed, variant.macro_configs, config_variants, table)
            outcomes[constructed.type] += _resolve_all(
                path, constructed, candidates, variant.decisions
            )
    cause = _cause_of_differences([*variants, *config_variants])
    definitions = tuple(_merge(alternatives, cause) for alternatives in outcomes.values())
    return Signatures(definitions, tuple(sorted(problems)))


def _candidates(
    constructed: Constructed,
    macro_configs: Sequence[ConfigAtCall],
    config_variants: Sequence[Variant],
    table: SocTable,
) -> dict[str, list[ConfigAtCall]]:
    """For each SoC, the registrations that are the last one in some build."""
    candidates: dict[str, list[ConfigAtCall]] = defaultdict(list)
    # The macros take effect before the constructor. C++ leaves the order of the files open.
    for configs in (macro_configs, *(variant.macro_configs for variant in config_variants)):
        of_one_file: dict[str, list[ConfigAtCall]] = defaultdict(list)
        _replay(
            [config for config in configs if config.call.type == constructed.type],
            of_one_file,
            table,
        )
        for soc, registrations in of_one_file.items():
            candidates[soc] += registrations
    _replay(constructed.registrations, candidates, table, constructed.definition.tracked.condition)
    return candidates


def _replay(
    registrations: Iterable[ConfigAtCall],
    candidates: dict[str, list[ConfigAtCall]],
    table: SocTable,
    given: Condition = (),
) -> None:
    """A registration replaces each earlier one of its SoC that cannot run without it."""
    for registration in registrations:
        needed = set(registration.condition) - set(given)
        _, socs = arch_and_socs(registration.call, table)
        for soc in socs:
            kept = [earlier for earlier in candidates[soc] if not needed <= set(earlier.condition)]
            candidates[soc] = [*kept, registration]


def _resolve_all(
    path: str,
    constructed: Constructed,
    candidates: dict[str, list[ConfigAtCall]],
    decisions: Decisions,
) -> Iterator[_Outcome]:
    """Resolves the first candidate of each SoC, then the second of each that has one, and so on."""
    place = constructed.place
    if place.file != path:  # A header holds the OP_ADD.
        place = Place(path, 1)
    for index in range(max(map(len, candidates.values()), default=1)):
        socs, conditions = {}, {}
        for soc, registrations in candidates.items():
            if index < len(registrations):
                call, conditions[soc], config = registrations[index]
                socs[soc] = Registered(config, Place(call.file, call.line))
        definition = resolve(constructed.type, place, constructed.definition.description, socs)
        yield _Outcome(definition, frozenset(decisions.items()), conditions)


def _cause_of_differences(variants: Sequence[Variant]) -> str:
    atoms: set[str] = set()
    for variant in variants:
        atoms.update(variant.decisions)
        for condition in variant.found.calls.values():
            atoms.update(term.atom for term in condition)
    if not atoms:
        return f"which of several {sdk.OP_ADD} or {sdk.AT_FILE_SCOPE} runs last"
    return f"{', '.join(sorted(atoms))}; settle that with -D or -U"


def _merge(outcomes: Sequence[_Outcome], cause: str) -> DefinitionSignatures:
    first = outcomes[0].definition
    if len(outcomes) == 1:
        return first
    by_soc: dict[str, list[tuple[Assumptions, Signature | Undecided]]] = defaultdict(list)
    for definition, decided, conditions in outcomes:
        for soc, signature in definition.socs.items():
            by_soc[soc].append((decided.union(map(_assumption, conditions[soc])), signature))
    socs = {soc: _merge_signatures(soc, by_soc[soc], cause) for soc in sorted(by_soc)}
    return first._replace(attributes=_merge_attributes(outcomes, cause), socs=socs)


def _assumption(term: Open) -> tuple[str, bool]:
    return (term.negation_of.text, False) if term.negation_of else (term.text, True)


def _merge_signatures(
    soc: str, alternatives: Sequence[tuple[Assumptions, Signature | Undecided]], cause: str
) -> Signature | Undecided:
    signatures = [signature for _, signature in alternatives]
    if problems := problems_in(signatures):
        return Undecided(problems)
    first, *others = [signature for signature in signatures if isinstance(signature, Signature)]
    flags = dict(first.flags)
    for other in others:
        if other.accepted() != first.accepted() or _marks(other) != _marks(first):
            problem = Problem(*other.place, f"what {soc} accepts depends on {cause}")
            return Undecided((problem,), tuple(alternatives))
        for key in first.flags | other.flags:
            if first.flags.get(key) != other.flags.get(key):
                flags[key] = Undecided(
                    (Problem(*other.place, f"the flag {key} of {soc} depends on {cause}"),)
                )
    return first._replace(flags=flags)


def _marks(signature: Signature) -> list[tuple[str, ...]]:
    return [parameter.marks for parameter in signature.inputs]


def _merge_attributes(
    outcomes: Sequence[_Outcome], cause: str
) -> tuple[Attribute, ...] | Undecided:
    alternatives = tuple((outcome.decided, outcome.definition.attributes) for outcome in outcomes)
    lists = [attributes for _, attributes in alternatives]
    if problems := problems_in(lists):
        return Undecided(problems)
    first, *others = [attributes for attributes in lists if not isinstance(attributes, Undecided)]
    for other in others:
        for ours, theirs in zip_longest(first, other):
            if ours is None or theirs is None or ours._replace(place=theirs.place) != theirs:
                file, line = (ours or theirs).place
                problem = Problem(file, line, f"the attributes depend on {cause}")
                return Undecided((problem,), alternatives)
    return first
