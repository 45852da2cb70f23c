"""Works out the names that `#include MACRO(...)` may stand for, under any condition."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, product
from typing import NamedTuple

from opscan.cpp.text.comments import blank_comments

_INCLUDE = re.compile(r"^[ \t]*#[ \t]*include[ \t]+([A-Za-z_].*)", re.MULTILINE)
_DEFINE = re.compile(r"^[ \t]*#[ \t]*define[ \t]+(\w+)(?:\(([^()\n]*)\))?(.*)", re.MULTILINE)
_TOKEN = re.compile(r'"[^"\n]*"|\w+|\S')
_MOST_STEPS = 2000
_MOST_NAMES = 64
_DEEPEST = 16


class ComputedName(NamedTuple):
    pattern: str  # with `*` for a macro that is not defined in sight
    line: int


class _Macro(NamedTuple):
    parameters: list[str] | None
    body: list[str]


def computed_names(text: str, headers: Callable[[], Iterable[str]]) -> Iterator[ComputedName]:
    """`headers` gives the texts of the files that this one includes, for their macros."""
    code = blank_comments(text)
    directives = list(_INCLUDE.finditer(code))
    if not directives:
        return
    macros: dict[str, list[_Macro]] = {}
    for source in (code, *map(blank_comments, headers())):
        for match in _DEFINE.finditer(source.replace("\\\n", " ")):
            parameters = None if match[2] is None else re.findall(r"\w+", match[2])
            macros.setdefault(match[1], []).append(_Macro(parameters, _TOKEN.findall(match[3])))
    line, position = 1, 0
    for directive in directives:
        line += code.count("\n", position, directive.start())
        position = directive.start()
        for name in _Expansion(macros).of(_TOKEN.findall(directive[1]), 0):
            yield ComputedName(re.sub(r'["<>]', "", name), line)


class _Expansion:
    """A name has no spaces, so pasting and quoting come down to writing the tokens together."""

    def __init__(self, macros: dict[str, list[_Macro]]) -> None:
        self._macros = macros
        self._steps = 0

    def of(self, tokens: list[str], depth: int) -> list[str]:
        self._steps += len(tokens)
        if depth > _DEEPEST or self._steps > _MOST_STEPS:
            return ["*"]
        pieces = []
        rest = list(tokens)
        while rest:
            token = rest.pop(0)
            arguments = _arguments(rest) if token.isidentifier() else None
            pieces.append(self._readings(token, arguments, depth + 1))
        names = list(islice(map("".join, product(*pieces)), _MOST_NAMES + 1))
        return list(dict.fromkeys(names)) if len(names) <= _MOST_NAMES else ["*"]

    def _readings(self, token: str, arguments: list[list[str]] | None, depth: int) -> list[str]:
        names = []
        for macro in self._macros.get(token, ()):
            given = dict(zip(macro.parameters or (), arguments or (), strict=False))
            body = [part for word in macro.body for part in given.get(word, [word])]
            names += self.of(body, depth)
        if names:
            return names
        if arguments:
            return [f"*{name}*" for name in self.of(arguments[-1], depth)]
        return ["" if token == "#" else "*" if token.isupper() and token[0] != '"' else token]


def _arguments(tokens: list[str]) -> list[list[str]] | None:
    """Takes the arguments in brackets off the start of the tokens."""
    if tokens[:1] != ["("]:
        return None
    arguments: list[list[str]] = [[]]
    depth = 0
    for index, token in enumerate(tokens):
        depth += (token == "(") - (token == ")")
        if depth == 0:
            del tokens[: index + 1]
            return arguments
        if token == "," and depth == 1:
            arguments.append([])
        elif index:
            arguments[-1].append(token)
    return None
