"""What a configure does with an operator for one SoC, in a form that two SoCs can share."""

import posixpath
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from opscan.builds.facts import Call
from opscan.builds.kernels import kernel_calls
from opscan.builds.keys import TILING_DIR
from opscan.builds.reading import Reading
from opscan.builds.tiling_sources import possible_tiling, read_tiling
from opscan.port.job import Job
from opscan.socs import SocTable, is_arch_name
from opscan.tree import Tree
from opscan.tree.roles import is_test_or_example

_WITHOUT_EFFECT = ("compare", "message", "glob", "exists", "no-target", "list", "string")


class Part(Enum):
    TILING = "tiling"
    SOURCES = "sources"
    KERNEL = "kernel settings"
    COMMANDS = "CMake commands"  # all others that the operator's own files run
    PROBLEMS = "problems"


class Fact(NamedTuple):
    part: Part
    text: str  # names no SoC


class Treatment(NamedTuple):
    places: dict[Fact, tuple[str, int]]
    reading: Reading


def with_default_options(job: Job, soc: str, tree: Tree) -> Treatment:
    repository, directory, build = job.repository, job.operator.directory, job.build
    configured = build.runs.quickly(directory, soc, tree)
    if build.overrides.tiling == "none" or build.overrides.tiling_table is not None:
        tiling = build.tiling_of(directory, soc)
    else:
        tiling = read_tiling(repository.layout, directory, configured)
    places = dict(_commands(job, configured.own, soc))
    tiling_paths = {source.path for source in tiling.sources}
    for source in (*configured.sources, *tiling.sources):
        part = Part.TILING if source.path in tiling_paths else Part.SOURCES
        if not _is_of_neighbour(job, source.path):
            places[Fact(part, source.path)] = source.file, source.line
    if configured.entry:
        places[Fact(Part.SOURCES, directory)] = configured.entry
    for file, line, message in tiling.problems:
        places[Fact(Part.PROBLEMS, message)] = file, line
    return Treatment(places, configured.own)


def with_any_options(job: Job, soc: str, tree: Tree) -> Treatment:
    """Every branch counts that does not turn on the SoC."""
    directory = job.operator.directory
    own = job.build.runs.open_in_full(directory, tree, soc).only(
        lambda below: not is_test_or_example(below, directory)
    )
    places = dict(_commands(job, own, soc))
    for source in possible_tiling(job.repository.layout, directory, own).sources:
        places[Fact(Part.TILING, source.path)] = source.file, source.line
    return Treatment(places, own)


def _is_of_neighbour(job: Job, path: str) -> bool:
    """In a flat project, a source belongs to the operator with the longest name that starts its."""
    inventory = job.repository.inventory
    directory = job.operator.is_flat and inventory.directory_of(job.operator.path, in_skipped=True)
    if not directory or job.operator.is_defined_in(path):
        return False
    operators = inventory.operators_in(directory)
    name = posixpath.basename(path)
    owners = [each for each in operators if each.is_defined_in(path) or name.startswith(each.name)]
    return max(owners, key=lambda each: len(each.name), default=job.operator) != job.operator


def _commands(job: Job, reading: Reading, soc: str) -> Iterator[tuple[Fact, tuple[str, int]]]:
    table = job.repository.table
    for call, _, _ in kernel_calls(reading, soc, table):
        yield Fact(Part.KERNEL, _without_socs(call, soc, table)), (call.file, call.line)
    for call in reading.own_calls:
        texts = [word.text for word in call.arguments]
        is_local = call.name == "set" and not call.is_exported
        # Keys show by their effect, and their lists grow with the edits.
        if not is_local and call.name not in _WITHOUT_EFFECT and TILING_DIR not in texts:
            yield Fact(Part.COMMANDS, _without_socs(call, soc, table)), (call.file, call.line)


def _without_socs(call: Call, soc: str, table: SocTable) -> str:
    texts = (word.text for word in call.arguments)
    kept = [text for text in texts if not is_arch_name(text) and not _is_soc(text, table)]
    return f"{call.name}({' '.join(kept).replace(soc, '<SoC>')})"


def _is_soc(text: str, table: SocTable) -> bool:
    return text.isidentifier() and table.find_soc(text) is not None
