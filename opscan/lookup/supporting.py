"""The answers of `opscan supports`."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from opscan.definitions.operator import Operator
from opscan.facts import Problem
from opscan.lookup.roots import Asked, Root
from opscan.model import Repository


class Answer(NamedTuple):
    root: Root
    operator: Operator
    is_yes: bool | None  # None if a problem hides the answer
    # Why it is no, or what limits the yes. It is a sentence that begins with the operator's name.
    reason: str = ""


def answers(
    asked: Sequence[Asked], socs: Collection[str], dtypes: Sequence[str], only_built: bool
) -> tuple[list[Answer], list[Problem]]:
    """An operator that was not named is among the answers only with a yes."""
    supporting = [[each for each in of.operators if each.socs.intersection(socs)] for of in asked]
    refusals: list[dict[Operator, str]] = [{} for _ in asked]
    problems: list[Problem] = []
    if dtypes:
        from opscan.lookup.dtype_filter import filter_by_dtypes, require_known_parameters

        filtered = [
            filter_by_dtypes(of.root.repository, candidates, socs, dtypes)
            for of, candidates in zip(asked, supporting, strict=True)
        ]
        require_known_parameters(filtered, dtypes)
        supporting = [each.accepting for each in filtered]
        refusals = [each.refusals for each in filtered]
        for of, each in zip(asked, filtered, strict=True):
            problems += of.root.located(each.problems)

    found = []
    for of, accepting, refused in zip(asked, supporting, refusals, strict=True):
        root = of.root
        left_out = _left_out(root.repository, accepting, socs) if of.by_name or only_built else {}
        if only_built:
            directories = (operator.directory for operator in accepting)
            problems += root.located(root.repository.builds.unread(directories))
        for operator in of.operators if of.by_name else accepting:
            if of.by_name and operator not in accepting:
                reason = _refusal(root.repository, operator, socs, refused)
                is_sure = operator in refused or (
                    operator.socs.isdisjoint(socs) and not operator.problems
                )
                found.append(Answer(root, operator, False if is_sure else None, reason))
            elif not left_out or operator not in left_out:
                found.append(Answer(root, operator, True))
            elif of.by_name:
                found.append(Answer(root, operator, not only_built, left_out[operator]))
    return found, problems


def _refusal(
    repository: Repository, operator: Operator, socs: Collection[str], refused: dict[Operator, str]
) -> str:
    if operator.socs.isdisjoint(socs):
        from opscan.lookup.reasons import why_not

        return why_not(repository, operator, socs)
    return f"{operator.name} {refused.get(operator, 'accepts types that opscan cannot tell')}"


def _left_out(
    repository: Repository, operators: Sequence[Operator], socs: Collection[str]
) -> dict[Operator, str]:
    """Those that are built for none of the SoCs, each with a sentence that says why."""
    if not operators:
        return {}
    from opscan.lookup.built import BuiltFacts
    from opscan.lookup.marked_lists import MarkedLists

    repository.builds.expect(operator.directory for operator in operators)
    facts = BuiltFacts(repository, MarkedLists(repository))
    reasons = {}
    for operator in operators:
        verdicts = {
            soc: facts.left_out(operator, soc) for soc in sorted(operator.socs.intersection(socs))
        }
        if all(verdicts.values()):
            reasons[operator] = f"{operator.name} " + "; ".join(
                f"is left out for {soc}, because {built.reason} ({built.place})"
                for soc, built in verdicts.items()
                if built
            )
    return reasons
