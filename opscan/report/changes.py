"""The output of `opscan diff`."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import groupby

from opscan.compare import change as kinds
from opscan.compare.allowing import Allowance
from opscan.compare.change import Change, Entry
from opscan.compare.matching import Comparison
from opscan.compare.revisions import SHORT_ID_LENGTH, Revisions
from opscan.layout.directories import is_experimental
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
    kinds.NEWLY_BUILT: "Newly built",
    kinds.SOC_RENAMED: "Registered under this new name",
}
_WHOLE_OPERATOR = (kinds.OPERATOR_REMOVED, kinds.OPERATOR_ADDED)
_NAME_THEIR_SOCS = (kinds.SOC_REMOVED, kinds.SOC_ADDED, kinds.SOC_RENAMED)
_GAINS = (kinds.OPERATOR_ADDED, kinds.SOC_ADDED, kinds.NEWLY_BUILT, kinds.COMBINATIONS_ADDED)
_PLAIN = (kinds.REMOVED, kinds.ADDED)
_ON_EVERY_SOC = "On every SoC"
_BOLD, _RED, _GREEN, _YELLOW = "1", "31", "32", "33"


class Report:
    def __init__(
        self, revisions: Revisions, comparison: Comparison, allowances: Sequence[Allowance]
    ) -> None:
        self.old, self.new = revisions.old.label, revisions.new.label
        self.entries = comparison.entries
        self.changes = [entry.change for entry in comparison.entries]
        self.problems = comparison.problems
        self.is_complete = not comparison.problems and not comparison.old_problems
        self.notes = list(comparison.notes)
        if revisions.is_with_itself:
            commit = revisions.commits[0][:SHORT_ID_LENGTH]
            self.notes.insert(
                0, f"this compares the commit {commit} with itself; name an earlier one as the base"
            )
        self.is_with_itself = revisions.is_with_itself
        self._allowances = allowances

    def allowance(self, change: Change) -> Allowance | None:
        covering = (each for each in self._allowances if change.breaking and each.covers(change))
        return next(covering, None)

    def allowed_as(self, change: Change) -> str:
        """Empty if the change is not allowed."""
        allowance = self.allowance(change)
        if allowance and allowance.commit:
            return f"allowed by commit {allowance.commit[:SHORT_ID_LENGTH]}"
        return "allowed" if allowance else ""

    @property
    def fails_the_gate(self) -> bool:
        return any(change.breaking and not self.allowance(change) for change in self.changes)


def summary(report: Report) -> str:
    sides = f"from {report.old} to {report.new}"
    if report.is_with_itself:
        return f"no change to support {sides}, which are the same commit"
    if not report.changes:
        return f"no {'' if report.is_complete else 'certain '}change to support {sides}"
    operators = len(set(map(_name, report.changes)))
    breaking = sum(change.breaking for change in report.changes)
    allowed = sum(1 for change in report.changes if report.allowance(change))
    counts = (
        f"{plain.counted(len(report.changes), 'change')} "
        f"in {plain.counted(operators, 'operator')} {sides}"
    )
    return f"{counts}; {breaking or 'none'} breaking" + (f", {allowed} allowed" if allowed else "")


def _name(change: Change) -> str:
    """Both trees may have a type."""
    if change.type and is_experimental(change.operator):
        return f"{change.type} (experimental)"
    return change.type or change.operator


def as_json(report: Report) -> str:
    return plain.as_json(
        changes=[_json_entry(report, entry) for entry in report.entries],
        problems=[problem._asdict() for problem in report.problems],
        notes=report.notes,
    )


def _json_entry(report: Report, entry: Entry) -> dict[str, object]:
    allowance = report.allowance(entry.change)
    return asdict(entry.change) | {
        "allowed": allowance is not None,
        "allowed_by": allowance and allowance.commit,
        "unreleased": entry.is_unreleased,
    }


def _is_on_every_soc(entry: Entry) -> bool:
    return entry.is_on_every_soc or not entry.change.socs


def _sentence(entry: Entry) -> str:
    """The message with its SoCs."""
    change = entry.change
    socs = ", ".join(change.socs)
    if _is_on_every_soc(entry) or change.kind in _NAME_THEIR_SOCS:
        return change.message
    if change.kind in _WHOLE_OPERATOR:
        return f"{change.message}, with {socs}"
    return f"on {socs}: {change.message}"


def as_text(report: Report, in_colour: bool) -> str:
    def styled(text: str, code: str) -> str:
        text = plain.printable(text)
        return f"\x1b[{code}m{text}\x1b[0m" if in_colour else text

    lines = []
    by_operator = groupby(report.entries, lambda entry: (entry.change.type, entry.change.operator))
    for names, entries in by_operator:
        lines.append(styled("  ".join(filter(None, names)), _BOLD))
        for entry in entries:
            change = entry.change
            labels = [change.kind]
            if change.breaking:
                sign, colour = "-", _RED
                labels += filter(None, ["breaking", report.allowed_as(change)])
            elif change.kind in _GAINS:
                sign, colour = "+", _GREEN
            else:
                sign, colour = "~", _YELLOW
            lines.append(f"  {styled(f'{sign} {_sentence(entry)}', colour)} [{', '.join(labels)}]")
    return "".join(line + "\n" for line in lines)


def as_annotations(report: Report, prefix: str) -> str:
    """The prefix leads from git's top to the root.

    GitHub shows only the first few annotations of each severity, so what matters most goes first.
    """
    lines = [
        annotation("error", prefix + file, line, "opscan cannot compare this", message)
        for file, line, message in report.problems
    ]
    if report.notes:
        lines.append(annotation("warning", "", 0, "not compared", "\n".join(report.notes)))
    for entry in sorted(report.entries, key=lambda entry: not entry.change.breaking):
        change = entry.change
        severity = "error" if change.breaking else "notice"
        message = f"{_name(change)} {_sentence(entry)}"
        if allowed := report.allowed_as(change):
            severity, message = "warning", f"{message} ({allowed})"
        lines.append(annotation(severity, prefix + change.file, change.line, change.kind, message))
    return "".join(lines)


def as_markdown(report: Report, with_flags: bool) -> str:
    text = summary(report)
    blocks = ["## Operator support", markdown_text(f"{text[0].upper()}{text[1:]}.")]
    if not report.is_complete:
        blocks.append("**This list may be incomplete:** see its end.")
    shown = [
        entry for entry in report.entries if with_flags or entry.change.kind != kinds.FLAGS_CHANGED
    ]
    parts = {
        "Breaking changes": [entry for entry in shown if entry.change.breaking],
        "Taken back before a release": [entry for entry in shown if entry.is_unreleased],
        "Compatible changes": [
            entry for entry in shown if not entry.change.breaking and not entry.is_unreleased
        ],
    }
    for heading, entries in parts.items():
        if entries:
            blocks += [f"### {heading}", *_by_soc(report, entries)]
    if left_out := len(report.entries) - len(shown):
        blocks.append(f"Not listed: {plain.counted(left_out, 'change')} of flags. Add `--flags`.")
    for heading, items in (("Problems", report.problems), ("Not compared", report.notes)):
        if items:
            blocks += [f"### {heading}", _bullets(markdown_text(str(item)) for item in items)]
    return "\n\n".join(blocks) + "\n"


def _by_soc(report: Report, entries: Sequence[Entry]) -> Iterator[str]:
    sections: dict[str, list[Change]] = {}
    for entry in entries:
        for heading in (_ON_EVERY_SOC,) if _is_on_every_soc(entry) else entry.change.socs:
            sections.setdefault(heading, []).append(entry.change)
    for heading in sorted(sections, key=lambda heading: (heading != _ON_EVERY_SOC, heading)):
        yield f"#### {markdown_text(heading)}"
        yield _bullets(_items(report, sections[heading]))


def _items(report: Report, changes: Sequence[Change]) -> Iterator[str]:
    def name(change: Change) -> str:
        remarks = [report.allowed_as(change)]
        if change.kind in _WHOLE_OPERATOR and not change.message.startswith(_PLAIN):
            remarks.insert(0, change.message.removeprefix("is "))
        remark = ", ".join(filter(None, remarks))
        return markdown_text(_name(change) + (f" ({remark})" if remark else ""))

    for kind, label in _LABELS.items():
        if names := sorted(name(change) for change in changes if change.kind == kind):
            yield f"{label} ({len(names)}): {', '.join(names)}"
    for change in changes:
        if change.kind not in _LABELS:
            allowed = report.allowed_as(change)
            message = change.message + (f" ({allowed})" if allowed else "")
            yield f"**{markdown_text(_name(change))}**: {markdown_text(message)}"


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)
