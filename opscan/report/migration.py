"""The output of `opscan migrate`: a diff, and an account of every operator."""

import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import unified_diff

from opscan.migrate.edits import Rewrite
from opscan.migrate.outcome import Outcome
from opscan.readiness import Gap, Need
from opscan.report.plain import counted, printable

# Only `\n` ends a line for git, whereas `str.splitlines` knows many more line ends.
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_NEEDS_ESCAPE = re.compile(r'[\x00-\x1f"\\\x7f]')
_BOLD, _RED, _GREEN, _CYAN = "1", "31", "32", "36"
_STYLE_BY_START = {"---": _BOLD, "+++": _BOLD, "@@": _CYAN, "-": _RED, "+": _GREEN}


def as_diff(rewrites: Iterable[Rewrite]) -> str:
    """The diff lacks git's own header, so `git apply` also takes it below the top of a checkout."""
    lines = []
    for file, old, new in sorted(rewrites):
        names = _quoted(f"a/{file}"), _quoted(f"b/{file}")
        for line in unified_diff(_LINE.findall(old), _LINE.findall(new), *names):
            lines.append(line)
            if not line.endswith("\n"):
                lines.append("\n\\ No newline at end of file\n")
    return "".join(lines)


def _quoted(path: str) -> str:
    """Return the path as git writes it in a diff."""
    if _NEEDS_ESCAPE.search(path):
        escaped = _NEEDS_ESCAPE.sub(lambda character: f"\\{ord(character[0]):03o}", path)
        return f'"{escaped}"'
    if " " in path:
        return path + "\t"
    return path


def coloured(diff: str) -> str:
    """Return the diff for a terminal, with the control characters of the files escaped."""
    return "".join(_coloured_line(line) + "\n" for line in _LINE.findall(diff))


def _coloured_line(line: str) -> str:
    shown = printable(line.rstrip("\r\n"))
    for start, style in _STYLE_BY_START.items():
        if line.startswith(start):
            return f"\x1b[{style}m{shown}\x1b[0m"
    return shown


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
