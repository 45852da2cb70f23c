"""Plans the jobs of a CI matrix: for each SoC, shards of about equal cost."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from opscan.definitions.kernel_configs import Malformed, binary_config_path, read_binary_config
from opscan.definitions.operator import Operator
from opscan.errors import OpscanError
from opscan.facts import Problem
from opscan.matrix.balance import balance
from opscan.matrix.timings import Timings
from opscan.model import Repository

MOST_JOBS = 256  # GitHub's limit

# For each SoC, the names that the build takes, each with the operators that it stands for.
Work = Mapping[str, Mapping[str, Sequence[Operator]]]
_Figures = dict[str, float | None]  # by name; None if there is no figure


class Job(NamedTuple):
    soc: str
    shard: int
    operators: Sequence[str]
    cost: float
    unit: str


class Matrix(NamedTuple):
    jobs: Sequence[Job]
    warnings: Sequence[
        Problem
    ]  # about configs that gave no cost, which only makes shards less even
    untimed_socs: Sequence[str]  # for which the timings have no figure


def plan_matrix(repository: Repository, work: Work, shards: int, timings: Timings | None) -> Matrix:
    count = sum(min(shards, len(names)) for names in work.values())
    if count > MOST_JOBS:
        raise OpscanError(
            f"this matrix has {count} jobs, "
            f"and GitHub allows {MOST_JOBS}; lower --shards, or name SoCs"
        )

    seconds = _seconds(work, timings)
    untimed = {soc: names for soc, names in work.items() if soc not in seconds}
    binaries, warnings = _binaries(repository, untimed)
    jobs = []
    for soc in sorted(work):
        if soc in seconds:
            jobs += _jobs(soc, seconds[soc], "seconds", shards)
        else:
            jobs += _jobs(soc, binaries[soc], "kernel binaries", shards)
    return Matrix(jobs, warnings, sorted(untimed) if timings else ())


def _jobs(soc: str, figures: _Figures, unit: str, shards: int) -> list[Job]:
    costs = _with_mean(figures)
    jobs = []
    for number, names in enumerate(balance(costs, shards), 1):
        jobs.append(Job(soc, number, names, sum(costs[name] for name in names), unit))
    return jobs


def _with_mean(figures: _Figures) -> dict[str, float]:
    """A name with no figure costs the mean of the others."""
    known = {name: figure for name, figure in figures.items() if figure is not None}
    mean = sum(known.values()) / len(known) if known else 1
    return {name: known.get(name, mean) for name in figures}


def _seconds(work: Work, timings: Timings | None) -> dict[str, _Figures]:
    """Only for the SoCs on which at least one name has a time."""
    if timings is None:
        return {}
    by_soc = {}
    for soc, names in work.items():
        figures = {name: timings.seconds(name, soc) for name in names}
        if any(figure is not None for figure in figures.values()):
            by_soc[soc] = figures
    return by_soc


def _binaries(repository: Repository, work: Work) -> tuple[dict[str, _Figures], list[Problem]]:
    configs = []
    by_soc: dict[str, _Figures] = {}
    for soc, names in work.items():
        by_soc[soc] = dict.fromkeys(names)
        for name, operators in names.items():
            files = {file for operator in operators for file in _configs_of(operator, name, soc)}
            configs += [(soc, name, file) for file in sorted(files)]

    files_to_count = [file for _, _, file in configs]
    counts = repository.runner.map(
        lambda file: _count(repository, file), files_to_count, "Counting kernels"
    )
    warnings = []
    for (soc, name, _), count in zip(configs, counts, strict=True):
        if isinstance(count, Problem):
            warnings.append(count)
        elif count is not None:
            by_soc[soc][name] = (by_soc[soc][name] or 0) + count
    return by_soc, warnings


def _configs_of(operator: Operator, build_name: str, soc: str) -> list[str]:
    """The stages of a group name their configs after themselves.

    Other operators use the name that the build takes.
    """
    return [
        binary_config_path(operator.directory, name, soc) for name in (operator.name, build_name)
    ]


def _count(repository: Repository, file: str) -> int | Problem | None:
    if not repository.tree.exists(file):
        return None
    try:
        return read_binary_config(repository.tree, file).binaries
    except Malformed as error:
        return error.problem._replace(
            message=f"{error.problem.message}; its operator costs the mean"
        )
