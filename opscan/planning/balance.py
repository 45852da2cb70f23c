"""Splits weighted names into shards of nearly equal weight, the same way on every run."""

import heapq
from collections.abc import Mapping

_GOOD_ENOUGH = 1.002
_MOST_EXCHANGES_TRIED = 300_000


def lower_bound(costs: Mapping[str, float], count: int) -> float:
    return max(sum(costs.values()) / count, *costs.values(), 0)


def balance(costs: Mapping[str, float], count: int) -> list[list[str]]:
    """At most `count` shards, none of them empty, the heaviest first."""
    shards: list[list[str]] = [[] for _ in range(min(count, len(costs)))]
    lightest = [(0.0, 0, index) for index in range(len(shards))]
    for name in sorted(costs, key=lambda name: (-costs[name], name)):
        load, size, index = lightest[0]
        shards[index].append(name)
        heapq.heapreplace(lightest, (load + costs[name], size + 1, index))
    if shards:
        _even_out(shards, costs, lower_bound(costs, len(shards)) * _GOOD_ENOUGH)
    return sorted(map(sorted, shards), key=lambda shard: (-sum(map(costs.__getitem__, shard)), shard))


def _even_out(shards: list[list[str]], costs: Mapping[str, float], goal: float) -> None:
    """Largest-first can be a third too long when shards are few and small. Swaps with the heaviest mend most of it."""
    tried = 0
    while tried < _MOST_EXCHANGES_TRIED:
        loads = [sum(map(costs.__getitem__, shard)) for shard in shards]
        top = max(loads)
        heaviest = shards[loads.index(top)]
        tried += len(heaviest) * len(costs)
        if top <= goal or tried > 4 * _MOST_EXCHANGES_TRIED:
            return
        swaps = (
            (max(top - gain, load + gain), index, given, taken)
            for index, load in enumerate(loads)
            for given in heaviest
            for taken in shards[index]
            if 0 < (gain := costs[given] - costs[taken]) < top - load
        )
        if (best := min(swaps, default=None)) is None:
            return
        _, index, given, taken = best
        heaviest[heaviest.index(given)] = taken
        shards[index][shards[index].index(taken)] = given
