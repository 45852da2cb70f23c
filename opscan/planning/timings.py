"""Seconds of build time by operator, from a build log or from CSV."""

import csv
import re
from typing import NamedTuple

from opscan.errors import OpscanError
from opscan.facts import Problem
from opscan.repo.repository import Repository
from opscan.tree.local import read_input

_LOG_FIELD = re.compile(r"""--(main_func|soc_version|exe_time)=["']?([\w.+-]+)""")
_KERNEL_SUFFIX = "_apt"  # of an operator's second kernel entry


class Timings(NamedTuple):
    by_soc: dict[str | None, dict[str, float]]  # None: for every SoC
    ignored: list[Problem]

    def seconds(self, name: str, soc: str) -> float | None:
        for figures in (self.by_soc.get(soc, {}), self.by_soc.get(None, {})):
            if found := [figures[each] for each in (name, name + _KERNEL_SUFFIX) if each in figures]:
                return sum(found)
        return None


def read_timings(path: str, repository: Repository, experimental: bool) -> Timings:
    # A log holds whatever its compilers printed; the fields that count are ASCII.
    lines = read_input(path, "the timings file", errors="replace").split("\n")
    is_log = any("--exe_time=" in line for line in lines)
    timings, socs = Timings({}, []), dict[str, str | None]({"": None})
    for number, line in enumerate(lines, 1):
        if ("--exe_time=" not in line) if is_log else (not line.strip() or line.lstrip().startswith("#")):
            continue
        name, device, written = _from_log(line) if is_log else _from_csv(line)
        if not name or (seconds := _seconds(written)) is None:
            if is_log or timings.by_soc or timings.ignored or repository.named(name, experimental):  # else a header
                timings.ignored.append(Problem(path, number, "no operator and seconds on this line; it is left out"))
            continue
        if device not in socs:
            socs[device] = repository.table.find_soc(device) or device
        figures = timings.by_soc.setdefault(socs[device], {})
        figures[name] = figures.get(name, 0) + seconds
    if not timings.by_soc:
        forms = "lines with --main_func= and --exe_time=, or CSV of op,seconds: in that order, apart by commas or tabs"
        raise OpscanError(f"the timings file {path} has no usable line; it needs {forms}")
    return timings


def _from_log(line: str) -> tuple[str, str, str]:
    fields = dict(_LOG_FIELD.findall(line))
    return fields.get("main_func", ""), fields.get("soc_version", ""), fields.get("exe_time", "")


def _from_csv(line: str) -> tuple[str, str, str]:
    line = line.strip()
    delimiter = next((each for each in line if each in ",\t"), ",")  # a spreadsheet pastes with tabs
    try:
        name, *figures = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return "", "", ""
    # Where a spreadsheet saves with semicolons, 1.400 may be over a thousand, so such a row gives no figure.
    return name.strip(), "", figures[0] if figures and ";" not in name else ""


def _seconds(written: str) -> float | None:
    try:
        seconds = float(written.strip().removesuffix("s"))
    except ValueError:
        return None
    return seconds if 0 <= seconds < 1e12 else None
