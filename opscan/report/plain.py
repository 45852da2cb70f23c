"""Formats that every kind of answer shares."""

import re
from collections.abc import Iterable, Sequence

SCHEMA = 1
# These patterns are compiled only when they are needed, since that would be part of every start-up.
_CONTROL = r"""(?x)
      [\x00-\x08\x0a-\x1f\x7f-\x9f]   # the control characters, without the tab
    | [\udc80-\udc9f]                 # the same as single bytes, in text that is not UTF-8
    | [\u2028-\u202e\u2066-\u2069]    # line separators, and marks that reorder the text
"""
_MARKDOWN_SIGN = r"""(?x)
      [\\*\[\]<>|&~$]
    | (?<![^\W_])_ | _(?![^\W_])      # an underscore within a word has no meaning
"""
# A code host makes links of these after it has read the Markdown, so a backslash does not stop it.
_BECOMES_LINK = r"""(?xi)
      @ | [#!]\d | \bgh-\d                          # a mention, an issue or a merge request
    | :// | \bwww\. | \w\.(?:com|org|net|cn|io)\b   # an address
    | \b (?=\d*[a-f]) (?=[a-f]*\d) [\da-f]{7,40} \b   # a commit
"""
# A backtick would end a code span, and a bar would end the cell of a table.
_WORD = r"([^\s`|]+)"
_FORMULA_STARTS = ("=", "+", "-", "@", "\t")


def printable(text: str) -> str:
    """One line that cannot steer a terminal."""
    if text.isprintable():
        return text
    return re.sub(_CONTROL, lambda control: repr(control[0])[1:-1], text)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def as_json(**content: object) -> str:
    import json

    return json.dumps({"schema": SCHEMA, **content}, indent=2) + "\n"


def as_columns(rows: Iterable[Sequence[str]]) -> str:
    return "".join("\t".join(map(printable, row)) + "\n" for row in rows)


def as_csv(rows: Iterable[Sequence[str]]) -> str:
    import csv
    import io

    output = io.StringIO()
    csv.writer(output, lineterminator="\n").writerows(map(_csv_text, row) for row in rows)
    return output.getvalue()


def _csv_text(cell: str) -> str:
    text = printable(cell)
    if text.startswith(_FORMULA_STARTS):  # a spreadsheet would run it
        return f"'{text}"
    return text


def markdown_text(text: str) -> str:
    """Text that shows as it is, and never becomes markup, a mention or a link.

    Every Markdown report passes all text from a repository through this.
    """
    return "".join(map(_markdown_word, re.split(_WORD, printable(text))))


def _markdown_word(word: str) -> str:
    if re.search(_BECOMES_LINK, word):
        return f"`{word}`"
    return re.sub(_MARKDOWN_SIGN, r"\\\g<0>", word).replace("`", "&grave;")


def as_markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [[markdown_text(cell) for cell in row] for row in (header, *rows)]
    lines.insert(1, ["---"] * len(header))
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)
