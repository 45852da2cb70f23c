"""Joins changes that were planned apart, and that edit the same file.

Many operators have a line in one ascendc_config.json, and those of a flat project share more.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import SequenceMatcher
from functools import cache

from opscan.editing.diff import LINE
from opscan.editing.edits import Rewrite, Unsafe

_WORD = re.compile(r'[\w"]+|.', re.DOTALL)

_Range = tuple[int, int]


class Merger:
    """All rewrites must have been planned on one state of the tree."""

    def __init__(self) -> None:
        self.total: dict[str, Rewrite] = {}  # from that state to the end of the accepted changes
        self._versions: dict[str, list[str]] = {}  # the accepted texts, as they were planned

    @contextmanager
    def merging(self, rewrites: Sequence[Rewrite]) -> Iterator[list[Rewrite]]:
        """Give the rewrites as they apply after the accepted ones, or raise Unsafe.

        They are accepted unless the block raises.
        """
        rebased = [self._rebased(rewrite) for rewrite in rewrites]
        yield [rewrite for rewrite in rebased if rewrite.old != rewrite.new]
        for planned, merged in zip(rewrites, rebased, strict=True):
            self.total[planned.file] = planned._replace(new=merged.new)
            self._versions.setdefault(planned.file, []).append(planned.new or "")

    def _rebased(self, rewrite: Rewrite) -> Rewrite:
        earlier = self.total.get(rewrite.file)
        if earlier is None:
            return rewrite
        merged = rewrite.new
        if merged != earlier.new:
            if rewrite.old is None or rewrite.new is None or earlier.new is None:
                raise Unsafe(rewrite.file, 1, "another change adds or deletes this file")
            versions = [*self._versions[rewrite.file], rewrite.new]
            merged = _merged(rewrite.old, versions, (LINE, _WORD))
            if merged is None:
                message = "another change edits the same place; run the command again"
                raise Unsafe(rewrite.file, 1, message)
        return rewrite._replace(old=earlier.new, new=merged)


def _merged(old: str, versions: Iterable[str], units: Sequence[re.Pattern[str]]) -> str | None:
    """Merges line by line, and word by word where several versions change one line."""
    if not units:
        return None
    by_range: dict[_Range, set[str]] = {}
    for version in versions:
        for place, new in _hunks(old, version, units[0]):
            by_range.setdefault(place, set()).add(new)
    pieces = units[0].findall(old)
    text = ""
    copied = 0
    for (start, end), news in sorted(by_range.items()):
        both = min(news) if len(news) == 1 else _merged("".join(pieces[start:end]), news, units[1:])
        if both is None or start < copied or (start == end and len(news) > 1):
            return None
        text += "".join(pieces[copied:start]) + both
        copied = end
    return text + "".join(pieces[copied:])


@cache
def _hunks(old_text: str, new_text: str, unit: re.Pattern[str]) -> list[tuple[_Range, str]]:
    """The text that takes the place of each range of the old pieces."""
    old, new = unit.findall(old_text), unit.findall(new_text)
    if len(new) == len(old) and unit is LINE:
        pairs = enumerate(zip(old, new, strict=True))
        return [((at, at + 1), after) for at, (before, after) in pairs if before != after]
    return [
        ((start, end), "".join(new[first:last]))
        for kind, start, end, first, last in SequenceMatcher(None, old, new).get_opcodes()
        if kind != "equal"
    ]
