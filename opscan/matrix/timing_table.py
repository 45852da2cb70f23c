"""Reads a table of operators and seconds, as a script or a spreadsheet saves it."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

_DELIMITERS = "\t;,| "  # a comma comes after the semicolon, since it may be a decimal mark
_LONGEST_TIME = 1e12
_ROWS_SAMPLED = 20  # to find the column of names

_SECONDS_IN = {
    "ms": 0.001,
    "s": 1,
    "sec": 1,
    "seconds": 1,
    "秒": 1,
    "min": 60,
    "minutes": 60,
    "h": 3600,
    "hours": 3600,
}
_TIME_WORDS = frozenset({*_SECONDS_IN, "time", "duration", "elapsed", "cost", "耗时", "时间"})
_SOC_WORDS = frozenset({"soc", "device", "chip", "芯片"})
_HEADING_WORD = re.compile(r"[a-z]+|耗时|时间|芯片|(?<!毫)秒")

_TIME = re.compile(
    rf"""
    (?P<number> [\d.,] (?: [\d.,' ]* [\d.] )? (?: e[+-]?\d+ )? )  # with any marks between digits
    [ ]? (?P<unit> {"|".join(_SECONDS_IN)} )?
    """,
    re.VERBOSE | re.IGNORECASE,
)
_CLOCK_TIME = re.compile(r"(\d{1,3}):(\d\d):(\d\d(?:\.\d+)?)")
_ONE_MARK_AND_THREE_DIGITS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_GROUPED_DIGITS = re.compile(r"\d{1,3}(?:[.,' ]\d{3})+|\d*")


class Timing(NamedTuple):
    line: int
    name: str  # as written
    device: str  # empty if the time is for every SoC
    seconds: float


class BadRow(NamedTuple):
    line: int
    reason: str


class _Row(NamedTuple):
    line: int
    cells: list[str]
    delimiter: str

    def cell(self, column: int | None) -> str:
        if column is None or column >= len(self.cells):
            return ""
        return self.cells[column]

    @property
    def time_columns(self) -> list[int]:
        return [column for column, cell in enumerate(self.cells) if _is_time(cell)]


def read_table(
    lines: Sequence[str], is_operator: Callable[[str], bool]
) -> Iterator[Timing | BadRow]:
    """The columns may stand in any order, below any titles and an optional header."""
    rows = list(_rows(lines))
    start = _first_data_row(rows, is_operator)
    header: list[str] = []
    if headers := [index for index in range(start) if _is_header(rows[index].cells)]:
        header = rows[headers[-1]].cells
        start = headers[-1] + 1
    body = [row for row in rows[start:] if row.cells != header]  # joined files repeat the header
    if body:
        yield from map(_Columns(header, body, is_operator).read, body)


def to_seconds(cell: str, decimal_mark: str = ".", default_unit: str = "s") -> float | None:
    """None unless the cell is a time whose digits are grouped in a usual way."""
    if clock := _CLOCK_TIME.fullmatch(cell):
        hours, minutes, seconds = map(float, clock.groups())
        return hours * 3600 + minutes * 60 + seconds
    time = _TIME.fullmatch(cell)
    if not time:
        return None
    digits, _, exponent = time["number"].lower().partition("e")
    whole, _, fraction = digits.partition(decimal_mark)
    if not _GROUPED_DIGITS.fullmatch(whole):
        return None
    try:
        number = float("".join(filter(str.isdigit, whole)) + f".{fraction}e{exponent or 0}")
    except ValueError:
        return None
    if number >= _LONGEST_TIME:
        return None
    return number * _SECONDS_IN[(time["unit"] or default_unit).lower()]


class _Columns:
    """What the columns of one table hold, and how its numbers are written."""

    def __init__(
        self, header: list[str], body: list[_Row], is_operator: Callable[[str], bool]
    ) -> None:
        headings = [set(_HEADING_WORD.findall(cell.lower())) for cell in header]
        self._soc = next(
            (column for column, words in enumerate(headings) if words & _SOC_WORDS), None
        )
        self._name = _name_column(body, is_operator)
        time_counts = Counter(column for row in body for column in row.time_columns)
        self._time = self._time_column(headings, time_counts)
        self._unit = "s"
        if self._time < len(headings):
            self._unit = min(headings[self._time].intersection(_SECONDS_IN), default="s")
        # A number that spills over a comma makes its row longer than the others.
        self._width = len(header) or min(
            (len(row.cells) for row in body if row.time_columns), default=0
        )
        self._decimal_marks = {_decimal_mark(row.cell(self._time)) for row in body} - {None}

    def _time_column(self, headings: list[set[str]], time_counts: Counter[int]) -> int:
        """The column whose heading speaks of time, else the first of numbers after the names."""
        headed = [
            column
            for column, words in enumerate(headings)
            if words & _TIME_WORDS and time_counts[column]
        ]
        most = max(time_counts.values(), default=0)
        candidates = headed or [column for column, count in time_counts.items() if 2 * count > most]
        return min(
            candidates, key=lambda column: (column < self._name, column), default=self._name + 1
        )

    def read(self, row: _Row) -> Timing | BadRow:
        name, time = row.cell(self._name), row.cell(self._time)
        if not name or not _is_time(time):
            return BadRow(row.line, "no operator and seconds on this line")
        if self._may_spill_over(row):
            return BadRow(
                row.line,
                f"{time},{row.cell(self._time + 1)} may be one number or two; "
                "write it with no comma",
            )
        mark = _decimal_mark(time) or self._usual_mark(row)
        if mark is None and _ONE_MARK_AND_THREE_DIGITS.match(time):
            return BadRow(
                row.line,
                f"the mark in {time} may mean decimals or thousands; write it with none",
            )
        seconds = to_seconds(time, mark or ".", self._unit)
        if seconds is None:
            return BadRow(row.line, f"{time} is no number of seconds")
        return Timing(row.line, name, row.cell(self._soc), seconds)

    def _may_spill_over(self, row: _Row) -> bool:
        """Whether the time may have a comma of its own, as in `foo,1,400.5`."""
        if row.delimiter not in ", " or len(row.cells) <= self._width:
            return False
        return row.cell(self._time).isdigit() and _is_time(row.cell(self._time + 1))

    def _usual_mark(self, row: _Row) -> str | None:
        """The decimal mark for a number such as 1.400, which does not tell it by itself."""
        if len(self._decimal_marks) == 1:
            return next(iter(self._decimal_marks))
        # Spreadsheets save with semicolons where the comma is the decimal mark.
        if self._decimal_marks or row.delimiter == ";" or "," in row.cell(self._time):
            return None
        return "."


def _rows(lines: Sequence[str]) -> Iterator[_Row]:
    for number, written in enumerate(lines, 1):
        # NFKC turns full-width digits and commas, and no-break spaces, into the plain ones.
        line = unicodedata.normalize("NFKC", written).lstrip("\ufeff").strip(" ")
        if line.lstrip().startswith("#"):
            continue
        row = _split(number, line)
        if any(cell.strip("-: ") for cell in row.cells):
            yield row


def _split(number: int, line: str) -> _Row:
    """Splits at the first delimiter that sets a time apart, else at the first that the line has."""
    choices = [
        _Row(number, _cells(line, delimiter), delimiter)
        for delimiter in _DELIMITERS
        if delimiter in line
    ]
    for row in choices:
        # Next to a real delimiter, a blank is part of a cell.
        if row.time_columns and (row.delimiter != " " or len(choices) == 1):
            return row
    return next(iter(choices), _Row(number, [line], ","))


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return [line]
    return [cell.strip() for cell in cells]


def _first_data_row(rows: Sequence[_Row], is_operator: Callable[[str], bool]) -> int:
    """The index of the first row below the titles and the header."""
    start = next(
        (index for index, row in enumerate(rows) if _names_operator(row, is_operator)), None
    )
    if start is None:
        return next((index for index, row in enumerate(rows) if row.time_columns), len(rows))
    # Rows of the same shape just above it have names that are misspelt, and deserve a warning.
    shape = rows[start].time_columns
    while start and shape and rows[start - 1].time_columns == shape:
        start -= 1
    return start


def _names_operator(row: _Row, is_operator: Callable[[str], bool]) -> bool:
    if not row.time_columns and _is_header(row.cells):  # an operator may be called `size` or `time`
        return False
    return any(is_operator(cell) for cell in row.cells if cell and not _is_time(cell))


def _is_header(cells: Sequence[str]) -> bool:
    words = _HEADING_WORD.findall(" ".join(cells).lower())
    return len(list(filter(None, cells))) > 1 and not _TIME_WORDS.isdisjoint(words)


def _name_column(body: Sequence[_Row], is_operator: Callable[[str], bool]) -> int:
    """The column that names the most operators, else the first that has text."""
    scores: dict[int, int] = {}
    for row in body[:_ROWS_SAMPLED]:
        for column, cell in enumerate(row.cells):
            if cell and not _is_time(cell):
                scores[column] = scores.get(column, 0) + is_operator(cell)
    return max(sorted(scores), key=scores.__getitem__, default=0)


def _is_time(cell: str) -> bool:
    return bool(_TIME.fullmatch(cell) or _CLOCK_TIME.fullmatch(cell))


def _decimal_mark(cell: str) -> str | None:
    """The decimal mark that a number shows for certain. None for 1400, and also for 1.400."""
    time = _TIME.fullmatch(cell)
    if not time or _ONE_MARK_AND_THREE_DIGITS.fullmatch(time["number"]):
        return None
    marks = [character for character in time["number"] if character in ".,"]
    if not marks:
        return None
    if marks.count(marks[-1]) == 1:
        return marks[-1]
    # A mark that comes twice sets thousands apart.
    return {".": ",", ",": "."}[marks[-1]]
