"""Tells which SoCs a file of an operator is built for."""

import posixpath

from opscan.builds.build import Build
from opscan.builds.tiling_sources import Tiling, is_tiling
from opscan.definitions.operator import Operator
from opscan.model import Repository
from opscan.tree import patterns, suffixes
from opscan.tree.paths import is_within, join


def socs_served(repository: Repository, operator: Operator, file: str) -> frozenset[str]:
    """All the operator's SoCs, unless it is certain that only some of them use the file.

    The answer is for the file itself. Ask again for each file that includes it.
    """
    if len(operator.socs) < 2 or not file.startswith(operator.host_dir + "/"):
        return operator.socs
    build = repository.builds.of(file)
    configs = f"{operator.host_dir}/config/"
    if file.startswith(configs):
        soc = file.removeprefix(configs).partition("/")[0]
        if soc in operator.socs and build.is_recognised:
            return frozenset({soc})
    elif _may_be_picked(operator, file):
        return _socs_picking(build, operator, file) or operator.socs
    return operator.socs


def _may_be_picked(operator: Operator, file: str) -> bool:
    """Whether the file is tiling or a header in a directory, and no part of the definition."""
    if any(file == scan.file or file in scan.headers for scan in operator.scans):
        return False
    if file.endswith(suffixes.HEADERS):
        return posixpath.dirname(file) != operator.host_dir
    return file.endswith(suffixes.HOST_SOURCES) and is_tiling(file)


def _socs_picking(build: Build, operator: Operator, file: str) -> frozenset[str]:
    """Empty if any run leaves a doubt."""
    directory = operator.directory
    # The quick run misses what a directory above adds for some SoCs alone.
    is_exact = any(
        patterns.fits(file, source.path)
        for reading in build.runs.above(directory)
        for source in reading.sources
    )
    socs = set()
    for soc in sorted(operator.socs):
        tiling = build.tiling_of(directory, soc, is_exact=is_exact)
        if tiling.problems or any(source.doubt for source in tiling.sources):
            return frozenset()
        if _takes(tiling, operator.host_dir, file):
            socs.add(soc)
    return frozenset(socs)


def _takes(tiling: Tiling, host: str, file: str) -> bool:
    if file.endswith(suffixes.HEADERS):
        return any(is_within(file, join(host, picked)) for picked in tiling.directories)
    return any(source.path == file for source in tiling.sources)
