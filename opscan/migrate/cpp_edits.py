"""Writes the new text of a file with definitions."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from opscan.cpp.opdef import sdk
from opscan.cpp.text.includes import parse_include
from opscan.editing.cpp_calls import Chain, Link, Site
from opscan.editing.cpp_outline import Directive, Outline
from opscan.editing.edits import LINE_BREAK, Edit, apply
from opscan.migrate.name_clashes import ARCH_CALL, ARCH_NAMESPACE
from opscan.migrate.outcome import Merge

_INCLUDE = f'#include "{sdk.ARCH_HELPER_HEADER}"'
_INDENT = re.compile(r"[ \t]*")


class _ArchCall(NamedTuple):
    site: Site  # the call whose place and config it takes
    arch: str


# What takes the place of each call that moves. With None, the call is only removed.
_Replacements = Mapping[Link, _ArchCall | None]


def rewritten(outline: Outline, merges: Sequence[Merge]) -> str:
    replacements: dict[Link, _ArchCall | None] = {}
    chains = set()
    for merge in merges:
        for site in merge.sites:
            replacements[site.link] = None
            chains.add(site.chain)
        kept = _site_to_keep(outline, merge.sites)
        replacements[kept.link] = _ArchCall(kept, merge.move.arch)
    edits = []
    for chain in chains:
        statement = chain.statement
        edits.append(Edit(statement.start, statement.end, _new_chain(outline, chain, replacements)))
    first_call = min(edit.start for edit in edits)
    if include := _new_include(outline, first_call):
        edits.append(include)
    return apply(outline.text, edits)


def _site_to_keep(outline: Outline, sites: Sequence[Site]) -> Site:
    """Prefer a call on a reference to AICore().

    If that became unused, -Werror would stop the build.
    """
    for site in sites:
        if not outline.compact(*site.chain.receiver).endswith(")"):
            return site
    return sites[0]


class _StatementWriter:
    """Writes statements and comments in the place of one statement, at its indentation."""

    def __init__(self, outline: Outline, position: int) -> None:
        indent = _INDENT.match(outline.text, outline.line_start(position))
        assert indent, "the pattern matches any text"
        self._new_line = outline.line_break(position) + indent[0]
        self._text = ""
        self._needs_semicolon = False
        self._ends_in_line_comment = False

    def begin_statement(self, code: str) -> None:
        self._end_statement()
        self._add_line(code)
        self._needs_semicolon = True
        self._ends_in_line_comment = False

    def continue_statement(self, code: str) -> None:
        self._text += code

    def add_comments(self, comments: Sequence[str]) -> None:
        for comment in comments:
            if self._needs_semicolon:
                self._end_statement()
                self._text += " " + comment
            else:
                self._add_line(comment)
            self._ends_in_line_comment = comment.startswith("//")

    def finish(self, is_followed_on_line: bool) -> str:
        self._end_statement()
        if self._ends_in_line_comment and is_followed_on_line:
            return self._text + self._new_line
        return self._text

    def _add_line(self, text: str) -> None:
        if self._text:
            self._text += self._new_line
        self._text += text

    def _end_statement(self) -> None:
        if self._needs_semicolon:
            self._text += ";"
        self._needs_semicolon = False


def _new_chain(outline: Outline, chain: Chain, replacements: _Replacements) -> str:
    """AddConfigByArch returns nothing, so the chain is cut around it. Every comment stays."""
    text = outline.text
    writer = _StatementWriter(outline, chain.statement.start)
    receiver = outline.compact(*chain.receiver)
    core, access = receiver, "."
    if text.startswith("->", chain.links[0].start):
        core, access = f"*{receiver}", "->"

    done = chain.statement.start
    previous_stays = False
    for link in chain.links:
        if arch_call := replacements.get(link):
            soc_end = arch_call.site.soc_end
            arch = f"{ARCH_NAMESPACE}::{arch_call.arch.upper()}"
            writer.add_comments(outline.comments_in(done, soc_end))
            writer.begin_statement(f"{ARCH_CALL}({core}, {arch}{text[soc_end : link.end]}")
        elif link in replacements:
            writer.add_comments(outline.comments_in(done, link.end))
        elif link is chain.links[0]:
            writer.begin_statement(text[done : link.end])
        elif previous_stays:
            writer.continue_statement(text[done : link.end])
        else:
            writer.add_comments(outline.comments_in(done, link.start))
            writer.begin_statement(receiver + access + text[link.start : link.end].lstrip(".->"))
        done = link.end
        previous_stays = link not in replacements
    writer.add_comments(outline.comments_in(done, chain.statement.end))
    return writer.finish(is_followed_on_line=not LINE_BREAK.match(text, chain.statement.end))


def _new_include(outline: Outline, first_call: int) -> Edit | None:
    """Put the include after the unconditional ones at the top, or else before all code."""
    includes = [
        directive
        for directive in outline.directives_in(0, first_call)
        if directive.name == "include" and not directive.branches
    ]
    if any(_is_arch_helper(outline, include) for include in includes):
        return None
    first_code = outline.next_code(0)
    at_top = [include for include in includes if include.start < first_code]
    if at_top:
        end = at_top[-1].end
        return Edit(end, end, outline.line_break(end) + _INCLUDE)
    start = first_code
    if outline.directives:
        start = min(start, outline.directives[0].start)
    return Edit(start, start, _INCLUDE + outline.line_break(start))


def _is_arch_helper(outline: Outline, include: Directive) -> bool:
    argument = outline.text[include.start : include.end].partition("include")[2]
    header = parse_include(argument)
    # A shorter name may be that of a local header.
    return header is not None and header.name == sdk.ARCH_HELPER_HEADER
