"""Takes the defaults of macros out of a file, so that a scan also covers builds with other values.

The scanner takes `#ifndef X` with `#define X 0` to mean that X is 0.
An edit must be right for any X.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from opscan.editing.cpp_outline import Directive, Outline
from opscan.editing.edits import Rewrite
from opscan.migrate.source_file import DEFINE, SourceFile

_IF_NOT_DEFINED = re.compile(r"#\s*(?:ifndef\s+|if\s*!\s*defined\b\s*\(?\s*)(\w+)")


def without_defaults(source: SourceFile) -> list[Rewrite]:
    """Return the file and its headers, as far as they have defaults.

    Every line keeps its number.
    """
    rewrites = []
    for file, outline in source.outlines_with(_IF_NOT_DEFINED):
        text = outline.text
        for default in _defaults(outline, is_header=file != source.file):
            blanks = re.sub(r"[^\r\n]", " ", text[default.start : default.end])
            text = text[: default.start] + blanks + text[default.end :]
        if text != outline.text:
            rewrites.append(Rewrite(file, outline.text, text))
    return rewrites


def _defaults(outline: Outline, is_header: bool) -> Iterator[Directive]:
    for index, (opening, following) in enumerate(pairwise(outline.directives)):
        tested = _IF_NOT_DEFINED.match(outline.text, opening.start)
        defined = DEFINE.match(outline.text, following.start)
        if not tested or not defined or tested[1] != defined[1]:
            continue
        if not (is_header and _is_include_guard(outline, index)):
            yield following


def _is_include_guard(outline: Outline, index: int) -> bool:
    """A guard holds all the code of its header, and more than its own #define."""
    opening = outline.directives[index]
    inside = [
        directive for directive in outline.directives if opening.branches[-1] in directive.branches
    ]
    after = outline.directives[index + len(inside) :]
    if len(opening.branches) > 1 or not after:
        return False
    first_code = outline.next_code(0)
    has_code_outside = first_code < opening.start or outline.next_code(after[0].end) < len(
        outline.code
    )
    has_content = len(inside) > 2 or first_code < after[0].start
    return has_content and not has_code_outside and len(after) == 1
