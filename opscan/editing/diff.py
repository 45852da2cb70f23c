"""Shows rewrites as a unified diff that `git apply` takes."""

import re
from collections.abc import Iterable
from difflib import unified_diff

from opscan.editing.edits import Rewrite

# Only `\n` ends a line for git, whereas `str.splitlines` knows many more line ends.
LINE = re.compile(r"[^\n]*\n|[^\n]+")
_NO_FILE = "/dev/null"
_NEEDS_ESCAPE = re.compile(r'[\x00-\x1f"\\\x7f]')


def as_diff(rewrites: Iterable[Rewrite]) -> str:
    """The diff lacks git's own header, so `git apply` also takes it below the top of a checkout."""
    lines = []
    for file, old, new, _ in sorted(rewrites, key=lambda rewrite: rewrite.file):
        old_name = _NO_FILE if old is None else _quoted(f"a/{file}")
        new_name = _NO_FILE if new is None else _quoted(f"b/{file}")
        old_lines, new_lines = LINE.findall(old or ""), LINE.findall(new or "")
        for line in unified_diff(old_lines, new_lines, old_name, new_name):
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
