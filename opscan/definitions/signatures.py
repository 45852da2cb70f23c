"""The signatures of operators.

They cost several times as much as the SoCs, so only a question asks for them.
"""

from collections.abc import Sequence
from typing import NamedTuple

from opscan.definitions.inventory import Inventory
from opscan.definitions.operator import Operator
from opscan.facts import Definition, Problem
from opscan.parallel import Runner
from opscan.signature import DefinitionSignatures, Signatures, Undecided


class _Sources(NamedTuple):
    """The files that make up the definitions of one file."""

    file: str
    config_files: tuple[str, ...]  # other files that add configs with REGISTER_OP_AICORE_CONFIG


def signatures_of(inventory: Inventory, operator: Operator) -> Signatures:
    return signatures_of_all(inventory, [operator], Runner())[0]


def signatures_of_all(
    inventory: Inventory, operators: Sequence[Operator], runner: Runner | None = None
) -> list[Signatures]:
    """The signatures of each operator, in the same order. Nothing is kept for a later call.

    Every definition and every SoC that an operator is known to have is in the result,
    if only as `Undecided`.
    Code that already runs in a worker passes `Runner()`,
    which stays in its process and shows no progress.
    """

    def evaluate(sources: _Sources) -> Signatures:
        return inventory.scanner.signatures(sources.file, sources.config_files)

    # In a flat project, several operators may share a file.
    jobs = list(
        dict.fromkeys(sources for operator in operators for sources in _sources_of(operator))
    )
    results = (runner or inventory.runner).map(evaluate, jobs, "Reading signatures")
    evaluated = dict(zip(jobs, results, strict=True))
    return [_collect(operator, evaluated) for operator in operators]


def signatures_on(
    inventory: Inventory, operators: Sequence[Operator], soc: str | None
) -> list[Signatures]:
    """Like `signatures_of_all`.

    Given a SoC, it has only that, and only the definitions that register it.
    """
    if soc is None:
        return signatures_of_all(inventory, operators)
    registering = [operator for operator in operators if soc in operator.socs]
    evaluated = iter(signatures_of_all(inventory, registering))
    results = []
    for operator in operators:
        if soc not in operator.socs:
            results.append(Signatures(file_problems=operator.problems))
            continue
        signatures = next(evaluated)
        kept = tuple(
            definition.on(soc) for definition in signatures.definitions if soc in definition.socs
        )
        results.append(signatures._replace(definitions=kept))
    return results


def _sources_of(operator: Operator) -> dict[_Sources, list[Definition]]:
    """The operator's definitions, by the files from which they are evaluated."""
    adding = [definition.file for definition in operator.definitions if not definition.has_op_add]
    definitions: dict[_Sources, list[Definition]] = {}
    for definition in operator.definitions:
        if definition.has_op_add:
            config_files = tuple(file for file in adding if file != definition.file)
            definitions.setdefault(_Sources(definition.file, config_files), []).append(definition)
    return definitions


def _collect(operator: Operator, evaluated: dict[_Sources, Signatures]) -> Signatures:
    added_socs = {
        soc
        for definition in operator.definitions
        if not definition.has_op_add
        for soc in definition.socs
    }
    problems = set(operator.problems)
    definitions = []
    for sources, scanned in _sources_of(operator).items():
        found = evaluated[sources]
        problems.update(found.file_problems)
        definitions += [_completed(definition, added_socs, found) for definition in scanned]
    return Signatures(tuple(definitions), tuple(sorted(problems)))


def _completed(
    scanned: Definition, added_socs: set[str], found: Signatures
) -> DefinitionSignatures:
    """The signatures of a definition. What the evaluation did not reach is `Undecided`."""

    def undecided(what: str) -> Undecided:
        fallback = Problem(scanned.file, scanned.line, f"cannot tell {what} of {scanned.type}")
        return Undecided(found.file_problems or (fallback,))

    definition = next(
        (candidate for candidate in found.definitions if candidate.type == scanned.type), None
    )
    if definition is None:
        definition = DefinitionSignatures(
            scanned.file, scanned.line, scanned.type, undecided("the attributes"), {}
        )
    socs = dict(definition.socs)
    for soc in (scanned.socs | added_socs) - socs.keys():
        socs[soc] = undecided(f"the signature on {soc}")
    return definition._replace(socs=dict(sorted(socs.items())))
