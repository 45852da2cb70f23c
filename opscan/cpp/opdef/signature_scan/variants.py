"""Evaluates signatures over every variant of a file, and of the files that add configs to it."""

from collections.abc import Mapping, Sequence

from opscan.cpp.opdef import sdk
from opscan.cpp.opdef.signature_scan.evaluation import Variant, describe, signatures_of
from opscan.cpp.preprocess.conditions import Decisions
from opscan.cpp.preprocess.headers import HeaderUse
from opscan.cpp.preprocess.macros import Macro
from opscan.cpp.preprocess.preprocessor import Allowance
from opscan.cpp.preprocess.unit import Unit
from opscan.cpp.preprocess.variants import Failure, MacroVariants
from opscan.facts import Problem
from opscan.signature import Signature, Signatures, Undecided
from opscan.socs import SocTable

_Outcomes = list[Variant | Failure | None]  # None is a variant that has no definition.


def find_signatures(
    path: str,
    config_files: Sequence[str],
    use: HeaderUse,
    macros: Mapping[str, Macro | None],
    allowance: Allowance,
    table: SocTable,
) -> Signatures:
    """Return the signatures for one choice of headers."""
    variants, failures = _variants_of(path, use, macros, allowance)
    config_variants = []
    for file in config_files:
        more_variants, more_failures = _variants_of(file, use, macros, allowance)
        config_variants += more_variants
        failures += more_failures
    return signatures_of(path, variants, config_variants, failures, table)


def _variants_of(
    path: str, use: HeaderUse, macros: Mapping[str, Macro | None], allowance: Allowance
) -> tuple[list[Variant], list[Problem]]:
    def use_unit(unit: Unit, decisions: Decisions) -> _Outcomes:
        if not any(word in unit.text for word in sdk.REGISTERING_WORDS):
            return [None]
        return [describe(unit, decisions, allowance)]

    outcomes = MacroVariants[_Outcomes](
        use_unit,
        use_failure=lambda failure: [failure],
        combine=lambda _, if_true, if_false: if_true + if_false,
        macros=macros,
        allowance=allowance,
    ).explore(path, use)

    # A build that reaches an #error is no build, unless all of them do.
    compiling = [found for found in outcomes if not isinstance(found, Failure) or found.compiles]
    builds = compiling or outcomes
    variants = [outcome for outcome in builds if isinstance(outcome, Variant)]
    return variants, [outcome.problem for outcome in builds if isinstance(outcome, Failure)]


def answer_of(signatures: Signatures) -> object:
    """Return what two scans must agree on, whichever headers they read.

    That is all but the places.
    """
    answer: dict[object, object] = {"has problems": bool(signatures.problems)}
    for definition in signatures.definitions:
        if not isinstance(definition.attributes, Undecided):
            answer[definition.type] = [attribute[:4] for attribute in definition.attributes]
        for soc, signature in definition.socs.items():
            if isinstance(signature, Signature):
                answer[definition.type, soc] = signature.accepted(), signature.flags
    return answer
