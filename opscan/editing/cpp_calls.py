"""Finds the statements that consist only of calls on a definition's AICore(), and their parts."""

import re
from typing import NamedTuple

from opscan.cpp.opdef import sdk
from opscan.cpp.text.comments import Span
from opscan.editing.cpp_outline import Outline, Statement

_ACCESS = r"\s* (?: \. | -> | :: ) \s*"
_OBJECT = rf"""
    (?: \( \s* \* \s* \w+ \s* \) | \w+ )    # `(*pointer)` or a name
    (?: {_ACCESS} \w+ )*                    # its members
"""
_METHOD_CALL = r"\s* (?P<access> \. | -> ) \s* (?P<method>\w+) \s* \("
_RECEIVER = re.compile(
    rf"""
    (?:
        (?: {_OBJECT} {_ACCESS} )? (?P<accessor>{sdk.CORE_ACCESSOR}) \s* \( \s* \)
      | {_OBJECT}
    )
    (?= {_METHOD_CALL} )
    """,
    re.VERBOSE,
)
_LINK_START = re.compile(_METHOD_CALL, re.VERBOSE)
_RETURNS_CORE = re.compile(rf"{sdk.BY_NAME}|Set\w+")
_SOC_AND_CONFIG = re.compile(r'\s*(?P<soc>"+)\s*(?:,(?P<config>.+))?', re.DOTALL)


class Link(NamedTuple):
    """One `.Method(arguments)` of a chain."""

    start: int
    end: int
    method: str
    method_start: int
    arguments: Span


class Chain(NamedTuple):
    """A statement of the form `receiver.A(...).B(...);`. Repeating its receiver has no effect."""

    statement: Statement
    receiver: Span
    links: tuple[Link, ...]
    is_on_core: bool  # the receiver is AICore(), or a reference to it


class Site(NamedTuple):
    """A call of AddConfig that names its SoC in a string literal."""

    soc: str
    line: int
    chain: Chain
    link: Link
    soc_end: int
    config: Span | None


def chain_of(outline: Outline, statement: Statement) -> Chain | None:
    """Return the statement as a chain, or None if it has another form."""
    receiver = _RECEIVER.match(outline.code, statement.start, statement.end)
    if receiver is None:
        return None
    links = []
    position = receiver.end()
    while head := _LINK_START.match(outline.code, position, statement.end):
        closing = outline.closing_bracket(head.end() - 1, statement.end)
        if closing is None:
            return None
        position = closing + 1
        arguments = Span(head.end(), closing)
        link = Link(head.start("access"), position, head["method"], head.start("method"), arguments)
        links.append(link)
    if outline.compact(position, statement.end) != ";":
        return None
    methods = [link.method for link in links]
    acts_like_core = sdk.BY_NAME in methods and all(map(_RETURNS_CORE.fullmatch, methods))
    is_on_core = bool(receiver["accessor"]) or acts_like_core
    return Chain(statement, Span(*receiver.span()), tuple(links), is_on_core)


def find_sites(outline: Outline) -> list[Site]:
    sites = []
    for statement in outline.statements:
        if outline.code.find(sdk.BY_NAME, statement.start, statement.end) < 0:
            continue
        chain = chain_of(outline, statement)
        if chain is None or not chain.is_on_core:
            continue
        if outline.directives_in(statement.start, statement.end):
            continue
        for link in chain.links:
            if site := _as_site(outline, chain, link):
                sites.append(site)
    return sites


def _as_site(outline: Outline, chain: Chain, link: Link) -> Site | None:
    arguments = _SOC_AND_CONFIG.fullmatch(outline.code, *link.arguments)
    if link.method != sdk.BY_NAME or arguments is None:
        return None
    soc_start, soc_end = arguments.span("soc")
    soc = outline.text[soc_start + 1 : soc_end - 1]
    config = None
    if arguments["config"]:
        config = Span(*arguments.span("config"))
    return Site(soc, outline.line(link.method_start), chain, link, soc_end, config)
