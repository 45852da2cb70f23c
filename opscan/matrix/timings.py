"""Reads the seconds that each operator takes to build, from a build log or from a table."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from opscan.definitions.operator import Operator
from opscan.errors import OpscanError
from opscan.facts import Problem
from opscan.lookup.names import lookup
from opscan.matrix.timing_table import BadRow, Timing, read_table, to_seconds
from opscan.model import Repository
from opscan.tree.local import read_input

_LOG_MARK = "--exe_time="
_LOG_FIELD = re.compile(r"""--(main_func|soc_version|exe_time)=["']?([\w.+-]+)""")
_SECOND_KERNEL = "_apt"  # ends the name of an operator's second kernel entry
_FORMS = "lines with --main_func= and --exe_time=, or a table of operators and seconds"


class Timings(NamedTuple):
    by_soc: dict[str | None, dict[str, float]]  # by the build's names; None is every SoC
    warnings: list[Problem]  # about the lines that were left out

    def seconds(self, name: str, soc: str) -> float | None:
        for key in (soc, None):
            if name in self.by_soc.get(key, {}):
                return self.by_soc[key][name]
        return None


def read_timings(path: str, repository: Repository, experimental: bool) -> Timings:
    # A log holds whatever its compilers printed. The fields that count are ASCII.
    lines = read_input(path, "the timings file", errors="replace").split("\n")

    @cache
    def operators_named(name: str) -> list[Operator]:
        return _look_up(repository, name, experimental)

    if any(_LOG_MARK in line for line in lines):
        rows = list(_read_log(lines))
    else:
        rows = list(read_table(lines, lambda cell: bool(operators_named(cell))))
    if not any(isinstance(row, Timing) for row in rows):
        cause = "".join(
            f" (line {row.line}: {row.reason})" for row in rows[:1] if isinstance(row, BadRow)
        )
        raise OpscanError(f"the timings file {path} has no usable line{cause}; it needs {_FORMS}")

    timings = Timings({}, [])
    first_lines: dict[str, int] = {}  # by reason, since a log repeats a name for each kernel binary
    for row in rows:
        if isinstance(row, BadRow):
            timings.warnings.append(Problem(path, row.line, f"{row.reason}; the line is left out"))
            continue
        operators = operators_named(row.name)
        names = {repository.name_of(operator) for operator in operators}
        if not names:
            first_lines.setdefault(f"{row.name!r} names no operator", row.line)
        elif len(names) > 1:
            first_lines.setdefault(f"{row.name!r} names several operators", row.line)
        elif any(operator.is_experimental == experimental for operator in operators):
            figures = timings.by_soc.setdefault(_soc_of(row.device, repository), {})
            (name,) = names
            figures[name] = figures.get(name, 0) + row.seconds
    for reason, line in first_lines.items():
        timings.warnings.append(Problem(path, line, f"{reason}; its time is left out"))
    return timings


def _look_up(repository: Repository, name: str, experimental: bool) -> list[Operator]:
    """One file may time both trees, so a name from the other tree is no mistake."""
    for tree in (experimental, not experimental):
        for spelling in dict.fromkeys((name, name.removesuffix(_SECOND_KERNEL), name.lower())):
            if operators := lookup(repository, spelling, tree):
                return operators
    return []


def _soc_of(device: str, repository: Repository) -> str | None:
    if not device:
        return None
    return repository.table.find_soc(device) or device


def _read_log(lines: Sequence[str]) -> Iterator[Timing | BadRow]:
    for number, line in enumerate(lines, 1):
        if _LOG_MARK not in line:
            continue
        fields = dict(_LOG_FIELD.findall(line))
        seconds = to_seconds(fields.get("exe_time", ""))
        if seconds is None or "main_func" not in fields:
            yield BadRow(number, "no operator and seconds on this line")
        else:
            yield Timing(number, fields["main_func"], fields.get("soc_version", ""), seconds)
