"""A unified diff on a terminal."""

from opscan.editing.diff import LINE
from opscan.report.plain import printable

_BOLD, _RED, _GREEN, _CYAN = "1", "31", "32", "36"
_STYLE_BY_START = {"---": _BOLD, "+++": _BOLD, "@@": _CYAN, "-": _RED, "+": _GREEN}


def coloured(diff: str) -> str:
    """Return the diff for a terminal, with the control characters of the files escaped."""
    return "".join(_coloured_line(line) + "\n" for line in LINE.findall(diff))


def _coloured_line(line: str) -> str:
    shown = printable(line.rstrip("\r\n"))
    for start, style in _STYLE_BY_START.items():
        if line.startswith(start):
            return f"\x1b[{style}m{shown}\x1b[0m"
    return shown
