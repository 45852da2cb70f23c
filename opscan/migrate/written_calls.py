"""Finds the statements that are nothing but calls on a definition's AICore(), and the parts of each."""

import re
from typing import NamedTuple

from opscan.cpp.opdef import sdk
from opscan.migrate.outline import Outline, Span, Statement

_PATH = r"(?:\(\s*\*\s*\w+\s*\)|\w+)(?:\s*(?:\.|->|::)\s*\w+)*"
_METHOD = r"\s*(\.|->)\s*(\w+)\s*\("
_RECEIVER = re.compile(rf"(?:(?:{_PATH}\s*(?:\.|->|::)\s*)?({sdk.CORE_ACCESSOR})\s*\(\s*\)|{_PATH})(?={_METHOD})")
_LINK = re.compile(_METHOD)
_RETURNS_CORE = re.compile(rf"{sdk.BY_NAME}|Set\w+")
_BRACKET = re.compile(r"[()]")
_SOC_ARGUMENT = re.compile(r'\s*("+)\s*(?:,(.+))?', re.DOTALL)


class Link(NamedTuple):
    """One `.Method(arguments)` of a chain."""

    start: int
    end: int
    method: str
    method_start: int
    arguments: Span


class Chain(NamedTuple):
    """A statement of the form `receiver.A(...).B(...);`, whose receiver can be repeated without any effect."""

    statement: Statement
    receiver: Span
    links: tuple[Link, ...]
    is_on_core: bool


class Site(NamedTuple):
    """A call of AddConfig that names its SoC in a string literal."""

    soc: str
    line: int
    chain: Chain
    link: Link
    soc_end: int
    config: Span | None


def chain_of(outline: Outline, statement: Statement) -> Chain | None:
    code = outline.code
    receiver = _RECEIVER.match(code, statement.start, statement.end)
    if receiver is None:
        return None
    links, position = [], receiver.end()
    while head := _LINK.match(code, position, statement.end):
        position = _closing(code, head.end(), statement.end)
        links.append(Link(head.start(1), position, head[2], head.start(2), Span(head.end(), position - 1)))
    if outline.compact(position, statement.end) != ";":
        return None
    methods = [each.method for each in links]
    is_on_core = bool(receiver[1]) or (sdk.BY_NAME in methods and all(map(_RETURNS_CORE.fullmatch, methods)))
    return Chain(statement, Span(*receiver.span()), tuple(links), is_on_core)


def _closing(code: str, start: int, end: int) -> int:
    """The place after the bracket that closes the one before `start`."""
    depth = 1
    for bracket in _BRACKET.finditer(code, start, end):
        depth += 1 if bracket[0] == "(" else -1
        if not depth:
            return bracket.end()
    return end


def find_sites(outline: Outline) -> list[Site]:
    sites = []
    for statement in outline.statements:
        if outline.code.find(sdk.BY_NAME, statement.start, statement.end) < 0:
            continue
        chain = chain_of(outline, statement)
        if chain is None or not chain.is_on_core or outline.directives_in(statement.start, statement.end):
            continue
        for link in chain.links:
            if link.method == sdk.BY_NAME and (arguments := _SOC_ARGUMENT.fullmatch(outline.code, *link.arguments)):
                soc = outline.text[arguments.start(1) + 1 : arguments.end(1) - 1]
                config = Span(*arguments.span(2)) if arguments[2] else None
                sites.append(Site(soc, outline.line(link.method_start), chain, link, arguments.end(1), config))
    return sites
