"""The jobs of a CI matrix: for each SoC, shards of about equal cost."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from opscan.errors import OpscanError
from opscan.facts import Problem
from opscan.planning.balance import balance
from opscan.planning.timings import Timings
from opscan.repo.kernel_configs import Malformed, binary_config_path, read_binary_config
from opscan.repo.operator import Operator
from opscan.repo.repository import Repository
from opscan.tree import Tree

MOST_JOBS = 256  # GitHub's limit


class Job(NamedTuple):
    soc: str
    shard: int
    operators: Sequence[str]
    cost: float
    unit: str


class Matrix(NamedTuple):
    jobs: Sequence[Job]
    ignored: Sequence[Problem]  # configs that gave no cost; they can only make shards less even
    untimed_socs: Sequence[str]


def plan_matrix(
    repository: Repository,
    covered: Iterable[tuple[Operator, frozenset[str]]],
    socs: Sequence[str],
    shards: int,
    timings: Timings | None,
) -> Matrix:
    """`covered` pairs each operator with the SoCs that need it; without `socs`, all of those get jobs."""
    by_soc: dict[str, dict[str, Operator]] = {}
    for operator, needed in covered:
        for soc in needed.intersection(socs) if socs else needed:
            by_soc.setdefault(soc, {}).setdefault(operator.build_name, operator)
    if (count := sum(min(shards, len(each)) for each in by_soc.values())) > MOST_JOBS:
        raise OpscanError(f"this matrix has {count} jobs, and GitHub allows {MOST_JOBS}; lower --shards, or name SoCs")

    figures = {soc: {name: timings.seconds(name, soc) if timings else None for name in by_soc[soc]} for soc in by_soc}
    untimed = sorted(soc for soc in by_soc if all(each is None for each in figures[soc].values()))
    wanted = [(soc, name) for soc in untimed for name in by_soc[soc]]
    files = [binary_config_path(by_soc[soc][name].directory, name, soc) for soc, name in wanted]
    counted = repository.runner.map(lambda file: _binaries(repository.tree, file), files, "Counting kernels")
    for (soc, name), found in zip(wanted, counted, strict=True):
        figures[soc][name] = None if isinstance(found, Problem) else found

    jobs = []
    for soc in sorted(by_soc):
        costs, unit = _with_mean(figures[soc]), "kernel binaries" if soc in untimed else "seconds"
        for number, names in enumerate(balance(costs, shards), 1):
            jobs.append(Job(soc, number, names, sum(costs[each] for each in names), unit))
    return Matrix(jobs, [each for each in counted if isinstance(each, Problem)], untimed if timings else ())


def _binaries(tree: Tree, file: str) -> int | Problem | None:
    try:
        return read_binary_config(tree, file).binaries if tree.exists(file) else None
    except Malformed as error:
        return error.problem._replace(message=f"{error.problem.message}; its operator costs the mean")


def _with_mean(figures: Mapping[str, float | None]) -> dict[str, float]:
    known = [each for each in figures.values() if each is not None]
    mean = sum(known) / len(known) if known else 1
    return {name: mean if figure is None else figure for name, figure in figures.items()}
