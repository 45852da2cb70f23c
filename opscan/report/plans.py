"""The output of `opscan affected` and `opscan matrix`."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from opscan.builds.built import Built
from opscan.definitions.operator import Operator
from opscan.matrix.comma_list import comma_list
from opscan.report import plain

if TYPE_CHECKING:
    from opscan.affected.selection import Affected, Impact, Reason
    from opscan.matrix.jobs import Job

_SINGULAR = {"seconds": "second", "kernel binaries": "kernel binary"}
_NAMES_IN_NOTE = 5
_OWN_FILES_NAMED = 2
_SAME_REASONS_NAMED = 20
# A job summary may have 1 MiB.
_NAMES_FOR_ONE_JOB = 200
_NAMES_IN_SUMMARY = 10_000


def affected_as_json(shown: Sequence[Affected], impact: Impact) -> str:
    rows = []
    for affected in shown:
        operator = affected.operator
        kinds = impact.kinds(affected)
        reasons = [
            {"file": reason.file, "why": reason.why, "kind": reason.kind and reason.kind.word}
            for reason in impact.reasons(operator)
        ]
        by_soc = {soc: kind.word for kind, socs in kinds.items() for soc in socs}
        rows.append(
            {
                "name": operator.name,
                "path": operator.path,
                "socs": sorted(affected.socs),
                "kind": min(kinds).word if kinds else None,
                "kinds": dict(sorted(by_soc.items())),
                "reasons": reasons,
            }
        )
    return plain.as_json(operators=rows)


def affected_with_reasons(shown: Sequence[Affected], impact: Impact) -> list[str]:
    """A reason that a whole build shares comes first, with a count in place of its operators."""
    all_reasons = [impact.reasons(affected.operator) for affected in shown]
    general = [
        {reason: _for_any(reason, affected.operator) for reason in reasons}
        for affected, reasons in zip(shown, all_reasons, strict=True)
    ]
    counts = Counter(reason for reasons in general for reason in reasons.values())
    shared = {
        reason: f"{reason.file}: {reason.why}: {count:,} operators  ({reason.kind.word})"
        for reason, count in counts.items()
        if reason.kind and count > (1 if reason.kind.word == "build" else _SAME_REASONS_NAMED)
    }
    lines = sorted(shared.values())
    for affected, reasons in zip(shown, general, strict=True):
        if rest := [reason for reason in reasons if reasons[reason] not in shared]:
            lines += [_title(affected, impact), *_reason_lines(rest)]
    return lines


def _for_any(reason: Reason, operator: Operator) -> Reason:
    """The same for all operators that take a file in by the same macro."""
    return reason._replace(
        why=reason.why.replace(f"named in {operator.directory}/", "named in each operator's ")
    )


def _title(affected: Affected, impact: Impact) -> str:
    operator = affected.operator
    title = operator.path
    if operator.is_flat:
        title += f" ({operator.name})"
    title += "  " + (" ".join(sorted(affected.socs)) or "(registers no SoC)")
    kinds = impact.kinds(affected)
    if len(kinds) > 1:
        parts = [f"{kind.word}: {' '.join(sorted(socs))}" for kind, socs in kinds.items()]
        return f"{title}  ({'; '.join(parts)})"
    return f"{title}  ({min(kinds).word})" if kinds else title


def _reason_lines(reasons: Sequence[Reason]) -> list[str]:
    others = [reason for reason in reasons if not reason.why.startswith("its own file")]
    own = len(reasons) - len(others)
    if own <= _OWN_FILES_NAMED:
        return [f"  {reason.file}: {reason.why}" for reason in reasons]
    return [f"  {own:,} of its own files", *(f"  {each.file}: {each.why}" for each in others)]


def files_without_effect(files: Sequence[str], names_all: bool) -> str:
    count = _counted(files, "changed file reaches", "changed files reach")
    return (
        f"note: {count} no operator: "
        f"{_first_few(files, len(files) if names_all else _NAMES_IN_NOTE)}"
    )


def left_in_other_tree(paths: Sequence[str], experimental: bool) -> str:
    count = _counted(paths, "affected operator is", "affected operators are")
    advice = "leave out" if experimental else "add"
    return (
        f"note: {count} in the other tree ({advice} --experimental for that): {_first_few(paths)}"
    )


def left_without_job(names: Sequence[str], follows_lists: bool) -> str:
    count = _counted(names, "affected operator gets", "affected operators get")
    cause = "that were asked for"
    if follows_lists:
        cause = "and their marked lists"
    return f"note: {count} no job, given the SoCs {cause}: {_first_few(names)}"


def left_out(verdicts: Sequence[tuple[Operator, str, Built]]) -> list[str]:
    """A note for each reason why registered SoCs get no job."""
    by_reason: dict[tuple[str, str], tuple[dict[str, None], set[str]]] = {}
    for operator, soc, built in verdicts:
        names, socs = by_reason.setdefault((built.reason, built.place), ({}, set()))
        names[operator.path] = None
        socs.add(soc)
    return [
        f"note: {_first_few(list(names))} {'is' if len(names) == 1 else 'are'} left out "
        f"for {', '.join(sorted(socs))}, as {reason} ({place})"
        for (reason, place), (names, socs) in by_reason.items()
    ]


def matrix_as_json(jobs: Sequence[Job]) -> str:
    """One line of ASCII, so that no name can add a line to a workflow's outputs."""
    rows = [{"soc": job.soc, "shard": job.shard, "ops": comma_list(job.operators)} for job in jobs]
    return json.dumps({"include": rows})


def matrix_as_outputs(jobs: Sequence[Job]) -> str:
    return f"matrix={matrix_as_json(jobs)}\nempty={json.dumps(not jobs)}\n"


def _cost(job: Job) -> str:
    if round(job.cost) == 1:
        return f"1 {_SINGULAR[job.unit]}"
    return f"{job.cost:,.0f} {job.unit}"


def matrix_as_markdown(jobs: Sequence[Job]) -> str:
    table = "No operator needs a job.\n"
    if jobs:
        most = min(_NAMES_FOR_ONE_JOB, _NAMES_IN_SUMMARY // len(jobs))
        rows = [
            (job.soc, str(job.shard), _cost(job), _first_few(job.operators, most)) for job in jobs
        ]
        table = plain.as_markdown(("SoC", "shard", "cost", "operators"), rows)
    return f"### Operators by SoC\n\n{table}\n"


def _counted(items: Sequence[str], singular: str, plural: str) -> str:
    if len(items) == 1:
        return f"1 {singular}"
    return f"{len(items):,} {plural}"


def _first_few(names: Sequence[str], most: int = _NAMES_IN_NOTE) -> str:
    shown = ", ".join(names[:most])
    if len(names) > most:
        return f"{shown} and {len(names) - most:,} more"
    return shown
