"""The output of `opscan diff`."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import groupby
from typing import NamedTuple

from opscan.compare import change as kinds
from opscan.compare.change import Change, PartialChange
from opscan.facts import Problem
from opscan.report import plain
from opscan.report.annotations import annotation
from opscan.report.plain import markdown_text

# A change of these kinds needs no words beyond its SoC,
# so Markdown lists the operators after one label.
_LABELS = {
    kinds.OPERATOR_REMOVED: "Removed operators",
    kinds.SOC_REMOVED: "No longer supported",
    kinds.OPERATOR_ADDED: "New operators",
    kinds.SOC_ADDED: "Newly supported",
    kinds.SOC_RENAMED: "Registered under this new name",
}
_WHOLE_OPERATOR = (kinds.ATTRIBUTES_CHANGED, kinds.OPERATOR_MOVED)
_NAME_THEIR_SOCS = (kinds.SOC_REMOVED, kinds.SOC_ADDED, kinds.SOC_RENAMED)
_GAINS = (kinds.OPERATOR_ADDED, kinds.SOC_ADDED, kinds.COMBINATIONS_ADDED)
_ON_EVERY_SOC = "On every SoC"
_BOLD, _RED, _GREEN, _YELLOW = "1", "31", "32", "33"


class Report(NamedTuple):
    old: str  # the labels of the two sides
    new: str
    changes: Sequence[Change]
    problems: Sequence[Problem]
    allowed_types: Collection[str]

    def is_allowed(self, change: Change) -> bool:
        return change.breaking and change.type in self.allowed_types

    @property
    def fails_the_gate(self) -> bool:
        return any(change.breaking and not self.is_allowed(change) for change in self.changes)


def summary(report: Report) -> str:
    sides = f"from {report.old} to {report.new}"
    if not report.changes:
        return f"no {'certain ' if report.problems else ''}change to support {sides}"
    operators = len({change.type for change in report.changes})
    breaking = sum(change.breaking for change in report.changes)
    allowed = sum(map(report.is_allowed, report.changes))
    counts = (
        f"{plain.counted(len(report.changes), 'change')} "
        f"in {plain.counted(operators, 'operator')} {sides}"
    )
    return f"{counts}; {breaking or 'none'} breaking" + (f", {allowed} allowed" if allowed else "")


def as_json(report: Report) -> str:
    return plain.as_json(
        changes=[_json_entry(report, change) for change in report.changes],
        problems=[problem._asdict() for problem in report.problems],
    )


def _json_entry(report: Report, change: Change) -> dict[str, object]:
    return asdict(change) | {"allowed": report.is_allowed(change)}


def _is_on_every_soc(change: Change) -> bool:
    if isinstance(change, PartialChange):
        return False
    return not change.socs or change.kind in _WHOLE_OPERATOR


def _sentence(change: Change) -> str:
    """The message with its SoCs."""
    socs = ", ".join(change.socs)
    if _is_on_every_soc(change) or change.kind in _NAME_THEIR_SOCS:
        return change.message
    if change.kind in _LABELS:
        return f"{change.message}, with {socs}"
    return f"on {socs}: {change.message}"


def as_text(report: Report, in_colour: bool) -> str:
    def styled(text: str, code: str) -> str:
        text = plain.printable(text)
        return f"\x1b[{code}m{text}\x1b[0m" if in_colour else text

    lines = []
    by_operator = groupby(report.changes, lambda change: (change.operator, change.type))
    for (operator, type_name), changes in by_operator:
        lines.append(styled(f"{type_name}  {operator}", _BOLD))
        for change in changes:
            if change.breaking:
                sign, colour = "-", _RED
                verdict = ", breaking, allowed" if report.is_allowed(change) else ", breaking"
            elif change.kind in _GAINS:
                sign, colour, verdict = "+", _GREEN, ""
            else:
                sign, colour, verdict = "~", _YELLOW, ""
            lines.append(
                f"  {styled(f'{sign} {_sentence(change)}', colour)} [{change.kind}{verdict}]"
            )
    return "".join(line + "\n" for line in lines)


def as_annotations(report: Report, prefix: str) -> str:
    """The prefix leads from git's top to the root."""
    lines = [
        annotation(
            "error",
            prefix + problem.file,
            problem.line,
            "opscan cannot compare this",
            problem.message,
        )
        for problem in report.problems
    ]
    # GitHub shows only the first few annotations of each severity.
    for change in sorted(report.changes, key=lambda change: not change.breaking):
        severity = "notice"
        if change.breaking:
            severity = "warning" if report.is_allowed(change) else "error"
        message = f"{change.type} {_sentence(change)}"
        lines.append(annotation(severity, prefix + change.file, change.line, change.kind, message))
    return "".join(lines)


def as_markdown(report: Report) -> str:
    text = summary(report)
    blocks = ["## Operator support", markdown_text(f"{text[0].upper()}{text[1:]}.")]
    if report.problems:
        blocks.append("**This list may be incomplete:** see the problems at the end.")
    for heading, is_breaking in (("Breaking changes", True), ("Compatible changes", False)):
        if changes := [change for change in report.changes if change.breaking == is_breaking]:
            blocks += [f"### {heading}", *_by_soc(report, changes)]
    if report.problems:
        blocks += [
            "### Problems",
            _bullets(markdown_text(str(problem)) for problem in report.problems),
        ]
    return "\n\n".join(blocks) + "\n"


def _by_soc(report: Report, changes: Sequence[Change]) -> Iterator[str]:
    sections: dict[str, list[Change]] = {}
    for change in changes:
        for heading in (_ON_EVERY_SOC,) if _is_on_every_soc(change) else change.socs:
            sections.setdefault(heading, []).append(change)
    for heading in sorted(sections, key=lambda heading: (heading != _ON_EVERY_SOC, heading)):
        yield f"#### {markdown_text(heading)}"
        yield _bullets(_items(report, sections[heading]))


def _items(report: Report, changes: Sequence[Change]) -> Iterator[str]:
    def name(change: Change) -> str:
        return markdown_text(change.type) + (" (allowed)" if report.is_allowed(change) else "")

    for kind, label in _LABELS.items():
        if names := sorted(name(change) for change in changes if change.kind == kind):
            yield f"{label} ({len(names)}): {', '.join(names)}"
    for change in changes:
        if change.kind not in _LABELS:
            yield f"**{name(change)}**: {markdown_text(change.message)}"


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)
