"""The one walk from all changed files must tell what a separate walk from each of them would."""

import random
from itertools import pairwise

import pytest

from opscan.affected.reach import Reach


def distances_from(start, edges):
    distances = {start: 0}
    waiting = [start]
    for node in waiting:
        for target in edges[node]:
            if target not in distances:
                distances[target] = distances[node] + 1
                waiting.append(target)
    return distances


@pytest.mark.parametrize("seed", range(20))
def test_routes_are_real_and_shortest(seed):
    chance = random.Random(seed)
    nodes = range(9)
    edges = {node: chance.sample(nodes, chance.randrange(3)) for node in nodes}
    starts = chance.sample(nodes, 3)
    visited = []

    def steps_from(sources):
        visited.extend(sources)
        return [(source, target, str(target)) for source in sources for target in edges[source]]

    reach = Reach(starts, steps_from)
    distances = {start: distances_from(start, edges) for start in starts}
    assert sorted(visited) == sorted(set().union(*distances.values()))
    for goal in visited:
        routes = reach.explain((source, goal) for source in reach.sources_of(goal))
        routes.pop(goal, None)
        reaching = {start for start in starts if goal in distances[start]}
        assert reach.starts_reaching([goal]) == reaching
        assert routes.keys() == reaching - {goal}
        for start, words in routes.items():
            route = [start, *map(int, words.replace(",", "").split())]
            assert len(route) - 1 == distances[start][goal]
            assert route[-1] == goal
            assert all(target in edges[source] for source, target in pairwise(route))
