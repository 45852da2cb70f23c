"""Formats that every kind of answer shares."""

import re
from collections.abc import Iterable, Sequence

SCHEMA = 1
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """One line that cannot steer a terminal."""
    return text if text.isprintable() else _CONTROL.sub(lambda control: repr(control[0])[1:-1], text)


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
    # A spreadsheet would run a cell that begins like a formula.
    safe = ([f"'{cell}" if cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell for cell in row] for row in rows)
    csv.writer(output, lineterminator="\n").writerows(safe)
    return output.getvalue()


def markdown_text(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", printable(text))


def as_markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [[markdown_text(cell) for cell in row] for row in (header, *rows)]
    lines.insert(1, ["---"] * len(header))
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)
