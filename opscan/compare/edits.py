"""Which statements of a definition an edit has changed.

Code that opscan cannot follow is no reason to fail an edit that leaves that code alone. So each
changed statement is either of a plain form, whose effect is known, or it may do anything.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from opscan.compare.support import Support
from opscan.cpp.text.comments import blank_comments
from opscan.cpp.text.literals import LITERAL
from opscan.tree import Unreadable

_TOKEN = re.compile(rf"^[ \t]*#(?:.*\\\r?\n)*.*|{LITERAL}|\w+|[^\s\w]", re.MULTILINE)
# These match tokens with one blank between them.
_OF_THE_DEFINITION = re.compile(r'(?:this - > )?(Input|Output|Attr) \( "\w+" \) [^=]*;')
_REGISTRATION = re.compile(r'(?:this - > )?AICore \( \) \. AddConfig \( ("\w+")(?: , \w+)? \) ;')
_FLAGS = re.compile(r"\w+(?: \. (?:\w+Flag|ExtendCfgInfo) \( [^()]* \))+ ;")


class Part(Enum):
    """What a statement may change."""

    PARAMETERS = auto()
    ATTRIBUTES = auto()
    ANYTHING = auto()


class _Statement(NamedTuple):
    text: str
    file: str
    lines: range


class Edit:
    def __init__(self, old: Support, new: Support) -> None:
        self._changed: list[_Statement] = []
        self._parts = {Part.ANYTHING}
        try:
            before, after = list(_statements_of(old)), list(_statements_of(new))
        except Unreadable:
            return
        old_texts, new_texts = ({each.text for each in side} for side in (before, after))
        kept_before = [each.text for each in before if each.text in new_texts]
        kept_after = [each.text for each in after if each.text in old_texts]
        if kept_before != kept_after or old.side.repository.macros != new.side.repository.macros:
            return
        self._changed = [each for each in after if each.text not in old_texts]
        # A SoC that a call names on only one side is reported as added or removed.
        on_one_side = {f'"{soc}"' for soc in old.socs ^ new.socs}
        parts = (_part_of(text, on_one_side) for text in old_texts ^ new_texts)
        self._parts = set(filter(None, parts))

    def may_change(self, *parts: Part) -> bool:
        return not self._parts.isdisjoint([*parts, Part.ANYTHING])

    def touches(self, file: str, line: int) -> bool:
        """Whether a line of the new side belongs to a changed statement."""
        return any(each.file == file and line in each.lines for each in self._changed)


def _part_of(statement: str, socs_on_one_side: set[str]) -> Part | None:
    if plain := _OF_THE_DEFINITION.fullmatch(statement):
        return Part.ATTRIBUTES if plain[1] == "Attr" else Part.PARAMETERS
    registration = _REGISTRATION.fullmatch(statement)
    if (registration and registration[1] in socs_on_one_side) or _FLAGS.fullmatch(statement):
        return None
    return Part.ANYTHING


def _statements_of(support: Support) -> Iterator[_Statement]:
    scans = (scan for operator in support.operators for scan in operator.scans)
    for file in dict.fromkeys(file for scan in scans for file in (scan.file, *scan.headers)):
        yield from _statements(file, blank_comments(support.side.repository.tree.text(file)))


def _statements(file: str, code: str) -> Iterator[_Statement]:
    tokens: list[str] = []
    first = line = 1
    depth = position = 0
    for match in _TOKEN.finditer(code):
        token = match[0].strip()
        line += code.count("\n", position, match.start())
        position = match.start()
        if not tokens:
            first = line
        tokens.append(token)
        depth += (token == "(") - (token == ")")
        if depth <= 0 and (token in (";", "{", "}") or token.startswith("#")):
            yield _Statement(" ".join(tokens), file, range(first, line + 1))
            tokens = []
    yield _Statement(" ".join(tokens), file, range(first, line + 1))
