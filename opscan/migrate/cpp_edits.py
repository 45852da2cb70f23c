"""The new text of a definition's file."""

import re
from collections.abc import Mapping, Sequence

from opscan.cpp.opdef import sdk
from opscan.migrate.calls import Merge
from opscan.migrate.edits import Edit, apply
from opscan.migrate.outline import LINE_BREAK, Outline
from opscan.migrate.written_calls import Chain, Link, Site

_INCLUDE = f'#include "{sdk.ARCH_HELPER_HEADER}"'
_HEADER = re.compile(r'#\s*include\s*["<]([^">]+)')
_INDENT = re.compile(r"[ \t]*")

# By the call that it replaces: the call for the arch, or None where the call just goes.
Replacements = Mapping[Link, tuple[Site, str] | None]


def rewritten(outline: Outline, merges: Sequence[Merge]) -> str:
    replacements: dict[Link, tuple[Site, str] | None] = {}
    for merge in merges:
        replacements |= dict.fromkeys(each.link for each in merge.sites)
        # A reference to AICore() must stay in use, or -Werror stops the build.
        kept = min(merge.sites, key=lambda each: outline.code[each.chain.receiver.end - 1] == ")")
        replacements[kept.link] = kept, merge.move.arch
    chains = {site.chain for merge in merges for site in merge.sites}
    edits = [Edit(each.statement.start, each.statement.end, _chain(outline, each, replacements)) for each in chains]
    return apply(outline.text, [*edits, *_include(outline, min(each.start for each in edits))])


class _Statements:
    """Writes statements and comments in the place of one statement, at its indentation."""

    def __init__(self, outline: Outline, position: int) -> None:
        indent = _INDENT.match(outline.text, outline.line_start(position))
        self._new_line = outline.line_break(position) + (indent[0] if indent else "")
        self.text = ""
        self._is_open = False  # the last statement has no `;` yet
        self._ends_in_line_comment = False

    def begin(self, code: str) -> None:
        self._close()
        self.text += (self._new_line if self.text else "") + code
        self._is_open, self._ends_in_line_comment = True, False

    def comment(self, comments: Sequence[str]) -> None:
        for each in comments:
            is_beside_code = self._is_open
            self._close()
            self.text += (" " if is_beside_code else self._new_line if self.text else "") + each
            self._ends_in_line_comment = each.startswith("//")

    def finished(self, is_followed: bool) -> str:
        self._close()
        return self.text + (self._new_line if self._ends_in_line_comment and is_followed else "")

    def _close(self) -> None:
        if self._is_open:
            self.text += ";"
        self._is_open = False


def _chain(outline: Outline, chain: Chain, replacements: Replacements) -> str:
    """The call for an arch returns nothing, so a chain is cut around it. Every comment stays."""
    text, out = outline.text, _Statements(outline, chain.statement.start)
    receiver = outline.compact(*chain.receiver)
    is_pointer = text[chain.links[0].start] == "-"
    done, continues = chain.statement.start, False
    for link in chain.links:
        if link not in replacements:
            if link is chain.links[0]:
                out.begin(text[done : link.end])
            elif continues:
                out.text += text[done : link.end]
            else:
                out.comment(outline.comments_in(done, link.start))
                out.begin(receiver + ("->" if is_pointer else ".") + text[link.start : link.end].lstrip(".->"))
        elif replacement := replacements[link]:
            site, arch = replacement
            out.comment(outline.comments_in(done, site.soc_end))
            core = f"*{receiver}" if is_pointer else receiver
            rest = text[site.soc_end : link.end]
            out.begin(f"opbase::ArchConfigHelper::{sdk.BY_ARCH}({core}, Ops::Base::{arch.upper()}{rest}")
        else:
            out.comment(outline.comments_in(done, link.end))
        done, continues = link.end, link not in replacements
    out.comment(outline.comments_in(done, chain.statement.end))
    return out.finished(is_followed=not LINE_BREAK.match(text, chain.statement.end))


def _include(outline: Outline, first_call: int) -> list[Edit]:
    """It goes after the includes at the top that every build reads; if there are none, before all code."""
    includes = [each for each in outline.directives_in(0, first_call) if each.name == "include" and not each.region]
    headers = {each: match[1] for each in includes if (match := _HEADER.match(outline.text, each.start, each.end))}
    if any(sdk.ARCH_HELPER_HEADER.endswith("/" + each.rpartition("/")[2]) for each in headers.values()):
        return []
    first_code = outline.next_code(0)
    if at_top := [each for each in includes if each.start < first_code]:
        end = at_top[-1].end
        return [Edit(end, end, outline.line_break(end) + _INCLUDE)]
    start = min([first_code, *(each.start for each in outline.directives[:1])])
    return [Edit(start, start, _INCLUDE + outline.line_break(start))]
