"""Recognises include guards, and macros to which a file gives a default."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from opscan.cpp.preprocess.macros import Macro
from opscan.cpp.text.lexer import Part

OPENING = frozenset({"if", "ifdef", "ifndef"})
CONTINUING = frozenset({"elif", "elifdef", "elifndef", "else"})

_NOT_DEFINED = r"\s*!\s*defined\b[\s(]*(\w+)[\s)]*"
_GUARD_NAME = r"_H(?:PP|XX)?_*$|GUARD|INCLUDED"


class Default(NamedTuple):
    name: str
    is_guard: bool


def find_defaults(parts: Sequence[Part]) -> dict[int, Default]:
    """Return each `#ifndef X` that `#define X` follows at once, by its index.

    One that has an `#else` is left out, because that file expects builds which do define X.
    """
    defaults = {}
    opened: list[int] = []
    with_else = set()
    for index, part in enumerate(parts):
        if part.directive in OPENING:
            opened.append(index)
        elif opened and part.directive in CONTINUING:
            with_else.add(opened[-1])
        elif opened and part.directive == "endif":
            start = opened.pop()
            if start in with_else:
                continue
            if macro := _defined_if_missing(parts[start], parts[start + 1]):
                has_content = index > start + 2
                is_last = index == len(parts) - 2 and not parts[-1].text.strip()
                has_guard_name = bool(re.search(_GUARD_NAME, macro.name))
                is_guard = has_content and (has_guard_name or (is_last and not macro.body.strip()))
                defaults[start] = Default(macro.name, is_guard)
    return defaults


def _defined_if_missing(opening: Part, following: Part) -> Macro | None:
    if following.directive != "define":
        return None
    if opening.directive == "ifndef":
        name = opening.text.strip()
    elif opening.directive == "if" and (negated := re.fullmatch(_NOT_DEFINED, opening.text)):
        name = negated[1]
    else:
        return None
    macro = Macro.parse(following.text)
    if macro is None or macro.name != name:
        return None
    return macro
