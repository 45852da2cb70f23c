"""The output of `opscan supports`."""

from collections.abc import Collection, Sequence

from opscan.facts import Problem
from opscan.lookup.roots import Asked
from opscan.lookup.supporting import Answer
from opscan.report import plain


def supported_names(asked: Sequence[Asked], answers: Sequence[Answer]) -> list[tuple[str, ...]]:
    """Each name with a yes, as it was typed. If there are several roots, its root follows."""
    rows = set()
    for of in asked:
        operators = [each.operator for each in answers if each.is_yes and each.root == of.root]
        names = [name for name, found in of.by_name.items() if set(found) & set(operators)]
        for name in names if of.by_name else [operator.name for operator in operators]:
            rows.add((name, of.root.label) if of.root.label else (name,))
    return sorted(rows)


def as_json(
    socs: Collection[str],
    asked: Sequence[Asked],
    answers: Sequence[Answer],
    problems: list[Problem],
) -> str:
    by_name = {of.root: of.by_name for of in asked}
    operators = [
        {
            "name": operator.name,
            "path": operator.path,
            **root.json,
            "supported": is_yes,
            "reason": reason or None,
            "asked_as": [name for name, found in by_name[root].items() if operator in found],
        }
        for root, operator, is_yes, reason in answers
    ]
    return plain.as_json(
        socs=sorted(socs),
        operators=operators,
        problems=[problem._asdict() for problem in sorted(set(problems))],
    )
