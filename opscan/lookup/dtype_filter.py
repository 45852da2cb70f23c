"""`supports --dtype`: keeps the operators that accept some types in one combination."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from opscan.config import CONFIG_FILE
from opscan.definitions.dtypes import parse_dtype
from opscan.definitions.operator import Operator
from opscan.definitions.signatures import signatures_of_all
from opscan.errors import OpscanError, unknown_name
from opscan.facts import Problem
from opscan.model import Repository
from opscan.signature import Signature, problems_in


class Requirement(NamedTuple):
    """A type that a combination must have, in one parameter or in any."""

    parameter: str | None
    dtype: str

    def __str__(self) -> str:
        if self.parameter is None:
            return self.dtype
        return f"{self.parameter}={self.dtype}"


class Filtered(NamedTuple):
    accepting: list[Operator]
    refusals: dict[Operator, str]  # those that are known not to accept the types, each with why
    problems: list[Problem]
    parameters: set[str]  # the names of all inputs and outputs that were seen


def _parse_requirements(typed: Iterable[str]) -> list[Requirement]:
    """Each is `TYPE` or `NAME=TYPE`."""
    requirements = []
    for text in typed:
        if "," in text or ";" in text:
            raise OpscanError(
                f"--dtype takes one type, not {text!r}; "
                "repeat it to ask for several in one combination"
            )
        parameter, has_name, dtype = text.rpartition("=")
        if not dtype.strip() or (has_name and not parameter.strip()):
            raise OpscanError(f"--dtype takes TYPE or NAME=TYPE, not {text!r}")
        requirements.append(Requirement(parameter.strip() or None, parse_dtype(dtype)))
    return requirements


def filter_by_dtypes(
    repository: Repository,
    candidates: Sequence[Operator],
    socs: Collection[str],
    typed: Iterable[str],
) -> Filtered:
    """Which operators have a combination with all the `--dtype` values, on any of the SoCs."""
    requirements = _parse_requirements(typed)
    all_signatures = signatures_of_all(repository.inventory, candidates)
    filtered = Filtered([], {}, [], set())
    for operator, signatures in zip(candidates, all_signatures, strict=True):
        on_socs = [
            definition.socs.get(soc) for definition in signatures.definitions for soc in socs
        ]
        known = [signature for signature in on_socs if isinstance(signature, Signature)]
        if any(_accepts(signature, requirements) for signature in known):
            filtered.accepting.append(operator)
        elif problems := [*signatures.file_problems, *problems_in(on_socs)]:
            filtered.problems.extend(problems)
        elif not known:
            message = (
                f"{operator.name} is declared for this SoC, "
                "and no definition says which types it accepts"
            )
            filtered.problems.append(Problem(CONFIG_FILE, 1, message))
        else:
            filtered.refusals[operator] = _refusal(known, requirements)
        for definition in signatures.definitions:
            for signature in definition.socs.values():
                if isinstance(signature, Signature):
                    filtered.parameters.update(each.name for each in signature.parameters)
    return filtered


def _accepts(signature: Signature, requirements: Sequence[Requirement]) -> bool:
    rows = set(range(signature.row_count))
    for requirement in requirements:
        rows &= _rows_meeting(signature, requirement)
    return bool(rows)


def _rows_meeting(signature: Signature, requirement: Requirement) -> set[int]:
    rows: set[int] = set()
    for parameter in signature.parameters:
        if requirement.parameter in (None, parameter.name):
            rows.update(
                row for row, dtype in enumerate(parameter.dtypes) if dtype == requirement.dtype
            )
    return rows


def _refusal(signatures: Sequence[Signature], requirements: Sequence[Requirement]) -> str:
    """Says which requirement fails, in words that follow the operator's name."""
    parameters = [
        parameter
        for signature in signatures
        if signature.row_count
        for parameter in signature.parameters
    ]
    if not parameters:
        return "accepts no types at all"
    for name, dtype in requirements:
        named = [parameter for parameter in parameters if name in (None, parameter.name)]
        if not named:
            return f"has no input or output {name}"
        taken = dict.fromkeys(taken for parameter in named for taken in parameter.dtypes)
        if dtype not in taken:
            return f"does not take {Requirement(name, dtype)}, only {', '.join(taken)}"
    return f"does not take {' and '.join(map(str, requirements))} in one combination"


def require_known_parameters(answers: Sequence[Filtered], typed: Iterable[str]) -> None:
    """A name that no operator has is a typing mistake, and must not pass for the answer "none"."""
    requirements = _parse_requirements(typed)
    has_candidates = any(each.accepting or each.refusals for each in answers)
    if not has_candidates or any(each.problems for each in answers):
        return
    names = {name for each in answers for name in each.parameters}
    for requirement in requirements:
        if requirement.parameter is not None and requirement.parameter not in names:
            raise unknown_name(
                "input or output", requirement.parameter, names, "`opscan show OP` lists them."
            )
