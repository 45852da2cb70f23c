"""The operators that a change can break, and why. When in doubt, an operator is selected."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from opscan.facts import Problem
from opscan.planning.changes import Changes
from opscan.planning.narrowing import socs_served
from opscan.planning.tracing import TESTS_AND_EXAMPLES, Hit, Tracer
from opscan.repo.operator import Operator
from opscan.repo.repository import Repository


class Reason(NamedTuple):
    file: str  # that changed
    why: str


class Affected(NamedTuple):
    operator: Operator
    socs: frozenset[str]
    reasons: Sequence[Reason]  # one for each changed file that reaches it
    own_files: Sequence[str]  # that changed, or include what changed
    is_wholly_affected: bool  # by something other than a file of its own


class Impact(NamedTuple):
    operators: Sequence[Affected]  # by path
    without_effect: Sequence[str]  # changed files that are no documentation, and yet select nothing
    problems: Sequence[Problem]  # that may hide an operator
    doubts: Sequence[Problem]  # because of which an operator was selected


def find_affected(repository: Repository, changes: Changes) -> Impact:
    tracer = Tracer(repository, changes)
    hits: dict[tuple[str, str], dict[str, list[Hit]]] = {}
    without_effect = []
    for file in repository.runner.track(sorted(set(_expanded(repository, changes.files))), "Following changes"):
        found = list(tracer.hits(file))
        for hit in found:
            hits.setdefault((hit.operator.path, hit.operator.name), {}).setdefault(file, []).append(hit)
        if not found and not tracer.is_documentation(file):
            without_effect.append(file)
    operators = [_summed_up(repository, hits[each]) for each in sorted(hits)]
    return Impact(operators, without_effect, tracer.graph.problems, sorted(tracer.doubts))


def _expanded(repository: Repository, paths: Iterable[str]) -> Iterator[str]:
    """A directory stands for the files below it, if it has any."""
    for path in (each.removesuffix("/") for each in paths):
        below = list(repository.layout.files(path)) if repository.tree.is_directory(path) else []
        yield from below or [path]


def _summed_up(repository: Repository, hits_by_file: dict[str, list[Hit]]) -> Affected:
    every = [hit for hits in hits_by_file.values() for hit in hits]
    operator = every[0].operator
    is_whole = any(hit.own_file is None for hit in every)
    socs = set(operator.socs if is_whole else ())
    for hits in hits_by_file.values():
        files = [hit.own_file for hit in hits if hit.own_file]
        # A test that includes tiling code runs where that code does.
        for file in [each for each in files if TESTS_AND_EXAMPLES.isdisjoint(each.split("/"))] or files:
            if socs != operator.socs:  # else there is no need to read its CMake
                socs |= socs_served(repository, operator, file)
    reasons = [Reason(file, hits[0].why) for file, hits in hits_by_file.items()]
    own_files = sorted({hit.own_file for hit in every if hit.own_file})
    return Affected(operator, frozenset(socs), reasons, own_files, is_whole)
