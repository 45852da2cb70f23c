"""The output of `opscan migrate`: a diff, and an account of every operator."""

import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import unified_diff

from opscan.migrate.edits import Rewrite
from opscan.migrate.outcome import Outcome
from opscan.report.plain import counted, printable

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_NEEDS_ESCAPE = re.compile(r'[\x00-\x1f"\\\x7f]')
_COLOURS = {"---": "1", "+++": "1", "@@": "36", "-": "31", "+": "32"}


def as_diff(rewrites: Iterable[Rewrite]) -> str:
    """Without git's own header, so that `git apply` also works in a root that is not the top of its checkout."""
    return "".join(
        line if line.endswith("\n") else line + "\n\\ No newline at end of file\n"
        for file, old, new in sorted(rewrites)
        for line in unified_diff(_LINE.findall(old), _LINE.findall(new), _quoted(f"a/{file}"), _quoted(f"b/{file}"))
    )


def _quoted(path: str) -> str:
    if _NEEDS_ESCAPE.search(path):
        return '"' + _NEEDS_ESCAPE.sub(lambda character: f"\\{ord(character[0]):03o}", path) + '"'
    return path + "\t" if " " in path else path


def coloured(diff: str) -> str:
    """For a terminal, which no file's content may steer."""
    lines = []
    for line in _LINE.findall(diff):
        colour = next((code for start, code in _COLOURS.items() if line.startswith(start)), None)
        shown = printable(line.rstrip("\r\n"))
        lines.append(f"\x1b[{colour}m{shown}\x1b[0m\n" if colour else shown + "\n")
    return "".join(lines)


def account(outcomes: Iterable[Outcome]) -> Iterator[str]:
    for each in outcomes:
        if archs := sorted({move.arch for move in each.moves}):
            gains = sorted({soc for move in each.moves for soc in move.gains})
            moved = f"{each.operator}: {', '.join(archs)}"
            yield f"widened {moved}; gains {', '.join(gains)}" if gains else f"moved {moved}"
        elif each.changes:
            yield f"moved {each.operator}: the CMake keys of {', '.join(each.moved_keys)}"
        elif each.problems:
            yield f"skipped {each.operator}: it has a problem, reported below"
        skipped = "  skipped" if each.changes else f"skipped {each.operator}"
        for file, line, message in dict.fromkeys(each.left):
            yield f"{skipped}: {file}:{line}: {message}"
        for file, line, message in dict.fromkeys(each.notes):
            yield f"  note: {file}:{line}: {message}"


def summary(outcomes: Sequence[Outcome], is_written: bool) -> str:
    changed = [each for each in outcomes if each.changes]
    widened = sum(any(move.gains for move in each.moves) for each in changed)
    partly = sum(bool(each.left) for each in changed)
    skipped = sum(bool(each.left or each.problems) for each in outcomes if not each.changes)
    counts = (
        f"{len(changed)} moved ({widened} widened, {partly} only in part), {skipped} skipped, "
        f"{len(outcomes) - len(changed) - skipped} with nothing to move"
    )
    unwritten = "; nothing is written without --write" if changed and not is_written else ""
    return f"{counted(len(outcomes), 'operator')}: {counts}{unwritten}"
