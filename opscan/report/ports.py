"""The output of `opscan port`: an account of every operator."""

from collections.abc import Iterable, Iterator, Sequence

from opscan.port.plan import Outcome
from opscan.report.plain import counted


def account(outcomes: Iterable[Outcome]) -> Iterator[str]:
    for outcome in outcomes:
        if outcome.refusal:
            file, line, message = outcome.refusal
            yield f"skipped {outcome.operator}: {file}:{line}: {message}"
        elif outcome.given:
            yield f"ported {outcome.operator}: {', '.join(outcome.given)}"
        elif outcome.notes:
            yield f"unchanged {outcome.operator}"
        for file, line, message in outcome.notes:
            yield f"  note: {file}:{line}: {message}"


def summary(outcomes: Sequence[Outcome], is_written: bool) -> str:
    ported = sum(bool(outcome.given) for outcome in outcomes)
    skipped = sum(bool(outcome.refusal) for outcome in outcomes)
    line = (
        f"{counted(len(outcomes), 'operator')}: {ported} ported, {skipped} skipped, "
        f"{len(outcomes) - ported - skipped} with nothing to add"
    )
    if ported and not is_written:
        line += "; nothing is written without --write"
    return line
