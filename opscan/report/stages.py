"""The overview of `opscan local-check`."""

from collections.abc import Sequence

from opscan.report import plain
from opscan.upstream.stages import Stage


def as_lines(stages: Sequence[Stage], soc: str) -> list[str]:
    changed = sorted([*stages[0].socs, *stages[0].skipped])
    lines = [f"Changed operators, for {soc}: {', '.join(changed) or 'none'}", ""]
    width = max(len(stage.name) for stage in stages)
    for stage in stages:
        lines.append(f"{stage.name:{width}}  {_outcome(stage, soc)}")
        by_reason: dict[str, list[str]] = {}
        for name, reason in stage.skipped.items():
            by_reason.setdefault(reason, []).append(name)
        for reason, names in by_reason.items():
            lines.append(f"{'':{width}}    not {', '.join(names)}: {reason}")
    return lines


def _outcome(stage: Stage, soc: str) -> str:
    if stage.runs_everything:
        return "runs on everything: no operator changed"
    if not stage.socs:
        return "skipped: none qualifies" if stage.skipped else "skipped: no operator changed"
    running = []
    for name, socs in stage.socs.items():
        running.append(name if list(socs) == [soc] else f"{name} ({', '.join(socs)})")
    return ", ".join(running)


def as_json(stages: Sequence[Stage], soc: str) -> str:
    return plain.as_json(soc=soc, stages=[_as_object(stage) for stage in stages])


def _as_object(stage: Stage) -> dict[str, object]:
    return {
        "name": stage.name,
        "runs_everything": stage.runs_everything,
        "operators": [{"name": name, "socs": list(socs)} for name, socs in stage.socs.items()],
        "skipped": [{"name": name, "why": reason} for name, reason in stage.skipped.items()],
    }
