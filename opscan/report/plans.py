"""The output of `opscan affected` and `opscan matrix`."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

from opscan.planning.comma_list import comma_list
from opscan.report import plain

if TYPE_CHECKING:
    from opscan.planning.affected import Affected
    from opscan.planning.matrix import Job

_NAMES_IN_SUMMARY = 200  # for one job; a summary may have 1 MiB


def affected_as_json(affected: Sequence[Affected]) -> str:
    return plain.as_json(
        operators=[
            {
                "name": each.operator.name,
                "path": each.operator.path,
                "socs": sorted(each.socs),
                "reasons": [reason._asdict() for reason in each.reasons],
            }
            for each in affected
        ]
    )


def affected_with_reasons(affected: Sequence[Affected]) -> list[str]:
    lines = []
    for each in affected:
        name = f" ({each.operator.name})" if each.operator.is_flat else ""
        lines.append(f"{each.operator.path}{name}  {' '.join(sorted(each.socs)) or '(registers no SoC)'}")
        lines += [f"  {reason.file}: {reason.why}" for reason in each.reasons]
    return lines


def matrix_as_json(jobs: Sequence[Job]) -> str:
    """One line of ASCII, so that no name can add a line to a workflow's outputs."""
    rows = [{"soc": each.soc, "shard": each.shard, "ops": comma_list(each.operators)} for each in jobs]
    return json.dumps({"include": rows})


def matrix_as_outputs(jobs: Sequence[Job]) -> str:
    return f"matrix={matrix_as_json(jobs)}\nempty={'false' if jobs else 'true'}\n"


def matrix_as_markdown(jobs: Sequence[Job]) -> str:
    def names(job: Job) -> str:
        shown = job.operators[: min(_NAMES_IN_SUMMARY, 10_000 // len(jobs))]
        return ", ".join(shown) + (f" and {rest} more" if (rest := len(job.operators) - len(shown)) else "")

    rows = [(each.soc, str(each.shard), f"{each.cost:,.0f} {each.unit}", names(each)) for each in jobs]
    table = plain.as_markdown(("SoC", "shard", "cost", "operators"), rows) if jobs else "No operator needs a job.\n"
    return f"### Operators by SoC\n\n{table}\n"
