"""Adds to each job what its operators need in order to compile."""

from collections.abc import Sequence

from opscan.affected.cmake_needs import CMakeNeeds
from opscan.affected.dependencies import Dependencies
from opscan.definitions.ownership import Ownership
from opscan.facts import Problem
from opscan.matrix.jobs import Job, Work
from opscan.model import Repository


def with_needs(
    repository: Repository, work: Work, jobs: Sequence[Job]
) -> tuple[list[Job], list[Problem]]:
    """Each job builds by itself, so several may get one dependency. Problems may hide more."""
    ownership = Ownership(repository.inventory, repository.builds)
    dependencies = Dependencies(repository, ownership, CMakeNeeds(repository))
    completed = []
    problems = []
    for job in jobs:
        operators = [operator for name in job.operators for operator in work[job.soc][name]]
        for need in dependencies.needs_of([operator.directory for operator in operators]):
            operators += repository.inventory.owners_of(need.directory)
        names = set(map(repository.name_of, operators))
        for operator in operators:
            names.update(dependencies.modules_needed_by(operator.directory))
            if doubt := dependencies.in_doubt.get(operator.directory):
                problems.append(doubt)
        completed.append(job._replace(operators=sorted(names)))
    return completed, problems
