"""The output of `opscan explain`."""

from collections.abc import Iterator, Sequence

from opscan.facts import Problem
from opscan.lookup.explaining import Explanation, Item
from opscan.lookup.roots import Root
from opscan.report import plain

_LABEL_WIDTH = 15
_MISSING = "!"


def as_text(explained: Sequence[tuple[Root, Explanation]]) -> str:
    blocks = ("\n".join(map(plain.printable, _lines(*each))) + "\n" for each in explained)
    return "\n".join(blocks)


def _lines(root: Root, explanation: Explanation) -> Iterator[str]:
    operator = explanation.operator
    yield f"{operator.name} on {explanation.soc}  ({root.path(operator.path)})"
    for label, items in explanation.items.items():
        for number, item in enumerate(items):
            sign = _MISSING if item.is_missing else " "
            heading = "" if number else label
            yield f"{sign} {heading:<{_LABEL_WIDTH}}{_said(item, operator.directory)}"


def _said(item: Item, directory: str) -> str:
    """The operator's own files are named from its directory, where they stand in the text."""
    text = item.text.replace(f"{directory}/", "")
    if not item.file:
        return text
    return f"{text}  ({item.file}:{item.line})" if item.line else f"{text}  ({item.file})"


def as_json(explained: Sequence[tuple[Root, Explanation]], problems: Sequence[Problem]) -> str:
    return plain.as_json(
        operators=[_entry(*each) for each in explained],
        problems=[problem._asdict() for problem in problems],
    )


def _entry(root: Root, explanation: Explanation) -> dict[str, object]:
    built = explanation.built
    return {
        "name": explanation.operator.name,
        "path": explanation.operator.path,
        **root.json,
        "soc": explanation.soc,
        "registered": explanation.is_registered,
        "built": built.value,
        "reason": f"{built.reason} ({built.place})",
        "sources": explanation.sources,
        "kernel": explanation.kernel,
        "needs": [
            {
                "what": label,
                "text": item.text,
                "file": item.file or None,
                "line": item.line or None,
                "missing": item.is_missing,
            }
            for label, items in explanation.items.items()
            for item in items
        ],
    }
