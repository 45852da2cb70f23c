"""The output of `opscan migrate`: an account of every operator."""

from collections.abc import Iterable, Iterator, Sequence

from opscan.migrate.outcome import Outcome
from opscan.readiness import Gap, Need
from opscan.report.plain import counted


def lacks(build_directory: str, needs: Sequence[Need]) -> Iterator[str]:
    """Yield what a build lacks for AddConfigByArch, and then what is not known about it."""
    build = "build" if build_directory == "." else f"build in {build_directory}"
    certain = [gap for need in needs for gap in need.certain_gaps]
    if certain:
        yield f"The {build} is not ready for archs:"
    for gap in certain:
        yield from _gap_lines(gap, f"{gap.file}:{gap.line}: warning")

    doubts = []
    for need in needs:
        if not need.gaps:
            doubts.append(f"  whether {need.title}: {need.summary}")
        for gap in need.gaps:
            if not gap.is_certain:
                doubts += _gap_lines(gap, f"whether {need.title}: {gap.file}:{gap.line}")
    if doubts:
        yield f"For the {build}, opscan cannot tell:"
        yield from doubts


def _gap_lines(gap: Gap, start: str) -> list[str]:
    colon = ":" if gap.lines_to_add else ""
    return [f"  {start}: {gap.message}{colon}", *(f"      {line}" for line in gap.lines_to_add)]


def account(outcomes: Iterable[Outcome]) -> Iterator[str]:
    """Yield the lines that say what moves, what stays, and what is left to do."""
    for outcome in outcomes:
        if headline := _headline(outcome):
            yield headline
        skipped = "  skipped" if outcome.is_changed else f"skipped {outcome.operator}"
        for file, line, message in dict.fromkeys(outcome.left):
            yield f"{skipped}: {file}:{line}: {message}"
        for file, line, message in dict.fromkeys(outcome.notes):
            yield f"  note: {file}:{line}: {message}"


def _headline(outcome: Outcome) -> str | None:
    archs = ", ".join(sorted({move.arch for move in outcome.moves}))
    if outcome.gains:
        return f"widened {outcome.operator}: {archs}; gains {', '.join(outcome.gains)}"
    if outcome.moves:
        return f"moved {outcome.operator}: {archs}"
    if outcome.moved_keys:
        return f"moved {outcome.operator}: the CMake keys of {', '.join(outcome.moved_keys)}"
    if outcome.problems:
        return f"skipped {outcome.operator}: it has a problem, reported below"
    return None


def summary(outcomes: Sequence[Outcome], is_written: bool) -> str:
    moved = widened = in_part = skipped = 0
    for outcome in outcomes:
        if outcome.is_changed:
            moved += 1
            widened += bool(outcome.gains)
            in_part += bool(outcome.left)
        elif outcome.left or outcome.problems:
            skipped += 1
    line = (
        f"{counted(len(outcomes), 'operator')}: "
        f"{moved} moved ({widened} widened, {in_part} only in part), {skipped} skipped, "
        f"{len(outcomes) - moved - skipped} with nothing to move"
    )
    if moved and not is_written:
        line += "; nothing is written without --write"
    return line
