"""The overview of `opscan local-check`."""

from collections.abc import Sequence

from opscan.report import plain
from opscan.upstream.stages import Stage


def as_lines(stages: Sequence[Stage], soc: str) -> list[str]:
    changed = [*stages[0].socs, *stages[0].skipped]
    lines = [f"Changed operators, for {soc}: {', '.join(sorted(changed)) or 'none'}", ""]
    width = max(len(each.name) for each in stages)
    for stage in stages:
        running = [name if list(socs) == [soc] else f"{name} ({', '.join(socs)})" for name, socs in stage.socs.items()]
        if stage.runs_everything:
            outcome = "runs on everything: no operator changed"
        else:
            outcome = ", ".join(running) or f"skipped: {'none qualifies' if changed else 'no operator changed'}"
        lines.append(f"{stage.name:{width}}  {outcome}")
        by_reason: dict[str, list[str]] = {}
        for name, reason in stage.skipped.items():
            by_reason.setdefault(reason, []).append(name)
        lines += [f"{'':{width}}    not {', '.join(names)}: {reason}" for reason, names in by_reason.items()]
    return lines


def as_json(stages: Sequence[Stage], soc: str) -> str:
    return plain.as_json(
        soc=soc,
        stages=[
            {
                "name": each.name,
                "runs_everything": each.runs_everything,
                "operators": [{"name": name, "socs": list(socs)} for name, socs in each.socs.items()],
                "skipped": [{"name": name, "why": reason} for name, reason in each.skipped.items()],
            }
            for each in stages
        ],
    )
