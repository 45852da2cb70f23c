"""Which of an operator's tiling one configure compiles, and in which directories it looks."""

import posixpath
from collections.abc import Collection, Iterator
from typing import NamedTuple

from opscan.builds.facts import Glob, Source
from opscan.builds.keys import keyed_calls
from opscan.builds.reading import Reading
from opscan.builds.runs import Configured
from opscan.config import CONFIG_FILE
from opscan.facts import Problem
from opscan.layout.directories import NOT_HOST_CODE, Layout
from opscan.tree import patterns
from opscan.tree.paths import is_within, parent
from opscan.tree.patterns import ANYTHING
from opscan.tree.roles import SHARED_DIR
from opscan.tree.suffixes import SOURCE_SUFFIXES

# Several builds compile the sources in this directory for every SoC.
FOR_ALL_SOCS = "op_tiling"


class Tiling(NamedTuple):
    directories: list[str]  # that are picked, from the host directory; they need not exist
    sources: list[Source]  # all that is compiled, also from the host directory itself
    problems: list[Problem]  # why either may be incomplete


def is_tiling(path: str, target: str = "") -> bool:
    name = posixpath.basename(path)
    return "tiling" in name or "tiling" in target or f"/{FOR_ALL_SOCS}/" in path


def tiling_files(layout: Layout, directory: str) -> list[str]:
    """The sources in an operator's host directory that are named as tiling, compiled or not."""
    files = layout.files(layout.host_dir(directory), NOT_HOST_CODE, SOURCE_SUFFIXES)
    return [file for file in files if is_tiling(file.removeprefix(directory))]


def read_tiling(layout: Layout, directory: str, configured: Configured) -> Tiling:
    host = layout.host_dir(directory)
    own = configured.own
    # A directory that is never entered was run by itself, which tells what it would compile.
    compiled = [*configured.sources, *(() if configured.entry else own.sources)]
    sources = [
        source
        for source in dict.fromkeys(compiled)
        if is_tiling(source.path, source.target) and "_def." not in source.path
        if source in configured.sources or is_within(source.path, directory)
    ]
    doubts: dict[str, list[Problem | None]] = {}
    for name, doubt in _picked(host, own.globs, sources):
        doubts.setdefault(name, []).append(doubt)
    problems = [*configured.problems]
    problems += _problems_of_keys(own, doubts)
    for causes in doubts.values():
        if None not in causes and (cause := causes[0]):
            problems.append(cause._replace(message=f"cannot tell the tiling: {cause.message}"))
    if not doubts and not sources and not configured.entry:
        problems += _unknown_build(layout, directory, configured)
    directories = sorted(name for name in doubts if ANYTHING not in name)
    return Tiling(directories, sources, list(dict.fromkeys(problems)))


def possible_tiling(layout: Layout, directory: str, own: Reading) -> Tiling:
    """The tiling in any branch of an open run of the operator's own CMake."""
    alone = Configured(entry=None, doubt=None, own=own, sources=[], problems=[])
    return read_tiling(layout, directory, alone)


def tiling_in(layout: Layout, directory: str, picked: list[str]) -> Tiling:
    """The tiling if opscan.toml says which directories are picked."""
    host = layout.host_dir(directory)
    taken = [f"{host}/{name}" for name in (FOR_ALL_SOCS, *picked)]
    sources = [
        Source(file, "", CONFIG_FILE, 1, None)
        for file in tiling_files(layout, directory)
        if parent(file) == host or any(is_within(file, top) for top in taken)
    ]
    return Tiling(sorted(picked), sources, [])


def _picked(
    host: str, globs: list[Glob], sources: list[Source]
) -> Iterator[tuple[str, Problem | None]]:
    """Each directory in which the run looks for tiling, or from which it takes some."""
    searched = [f"{host}/{FOR_ALL_SOCS}"]
    for glob in globs:
        start = glob.as_given.removeprefix(f"/{host}/")
        is_for_sources = glob.pattern.endswith((*SOURCE_SUFFIXES, "*"))
        if start == glob.as_given or not is_for_sources or not is_tiling(f"/{start}"):
            continue
        name = posixpath.dirname(start)
        if name in ("", FOR_ALL_SOCS, f"{FOR_ALL_SOCS}/{SHARED_DIR}") or "//" in f"/{start}":
            continue
        # Some macros look into a fixed directory below op_tiling/, which few operators have.
        if is_within(name, FOR_ALL_SOCS) and not any(
            is_within(source.path, parent(glob.pattern)) for source in sources
        ):
            continue
        if "*" not in name.replace(ANYTHING, ""):
            searched.append(parent(glob.pattern))
            yield posixpath.normpath(name), glob.doubt
    for source in sources:
        below = parent(source.path)
        if below.startswith(host + "/"):
            if not any(is_within(below, top) or patterns.fits(below, top) for top in searched):
                yield below.removeprefix(host + "/"), source.doubt
        elif ANYTHING in below or source.path == ANYTHING:
            yield ANYTHING, source.doubt


def _problems_of_keys(own: Reading, picked: Collection[str]) -> list[Problem]:
    calls = keyed_calls(own)
    if mismatches := [call.mismatch for call in calls if call.mismatch]:
        return mismatches
    places = {(call.call.origin.file, call.call.origin.line) for call in calls}
    problems = [stop for stop in own.stops if stop[:2] in places]
    unused = {word.text for call in calls for word in call.directories}.difference(picked)
    for call in own.calls_into_sdk if unused else ():
        for name in unused.intersection(
            part for word in call.arguments for part in word.text.split("/")
        ):
            message = f"{call.name}() is given {name}, and opscan cannot run that command"
            problems.append(Problem(call.file, call.line, message))
    return problems


def _unknown_build(layout: Layout, directory: str, configured: Configured) -> list[Problem]:
    """To name no directory is only right if a build that opscan can run has picked none."""
    host = layout.host_dir(directory)
    below = sorted({parent(file) for file in tiling_files(layout, directory)} - {host})
    choices = [path for path in below if not is_within(path, f"{host}/{FOR_ALL_SOCS}")]
    if not choices or any(call.definition for call in configured.own.own_calls):
        return []
    message = (
        f"no CMake that opscan can run adds this operator's tiling, so it cannot tell which SoCs "
        f"get {choices[0].removeprefix(host + '/')}/; "
        f"describe the build under [[build]] in {CONFIG_FILE}"
    )
    return [configured.doubt or Problem(host, 1, message)]
