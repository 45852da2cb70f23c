"""Shows rewrites as a unified diff that `git apply` takes."""

import re
from collections.abc import Iterable
from difflib import unified_diff

from opscan.editing.edits import Rewrite

# Only `\n` ends a line for git, whereas `str.splitlines` knows many more line ends.
LINE = re.compile(r"[^\n]*\n|[^\n]+")
_NEEDS_ESCAPE = re.compile(r'[\x00-\x1f"\\\x7f]')


def as_diff(rewrites: Iterable[Rewrite]) -> str:
    """The diff lacks git's own header, so `git apply` also takes it below the top of a checkout."""
    lines = []
    for file, old, new in sorted(rewrites):
        names = _quoted(f"a/{file}"), _quoted(f"b/{file}")
        for line in unified_diff(LINE.findall(old), LINE.findall(new), *names):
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
