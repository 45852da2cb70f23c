"""Splits weighted names into shards of nearly equal weight, the same way on every run."""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

_GOOD_ENOUGH = 1.002  # times the lower bound
_SWAP_BUDGET = 300_000  # the number of swaps to look at, after which no new round starts
_SWAP_LIMIT = 4 * _SWAP_BUDGET  # a round that would go past this number does not start either


class _Swap(NamedTuple):
    """An exchange of two names between the heaviest shard and another. The best sorts first."""

    heavier_load: float  # of the two shards, after the swap
    other_shard: int
    given: str  # leaves the heaviest shard
    taken: str  # joins the heaviest shard


def lower_bound(costs: Mapping[str, float], count: int) -> float:
    """The load below which no split can bring the heaviest shard."""
    return max(sum(costs.values()) / count, *costs.values(), 0)


def balance(costs: Mapping[str, float], count: int) -> list[list[str]]:
    """At most `count` shards, none of them empty, the heaviest first."""
    if not costs:
        return []
    shards = _largest_first(costs, min(count, len(costs)))
    _even_out(shards, costs)
    for shard in shards:
        shard.sort()
    return sorted(shards, key=lambda shard: (-_load(shard, costs), shard))


def _load(shard: Sequence[str], costs: Mapping[str, float]) -> float:
    return sum(costs[name] for name in shard)


def _largest_first(costs: Mapping[str, float], count: int) -> list[list[str]]:
    """Puts each name, from the costliest down, into the shard that is lightest so far."""
    shards: list[list[str]] = [[] for _ in range(count)]
    lightest = [(0.0, 0, index) for index in range(count)]
    for name in sorted(costs, key=lambda name: (-costs[name], name)):
        load, size, index = lightest[0]
        shards[index].append(name)
        heapq.heapreplace(lightest, (load + costs[name], size + 1, index))
    return shards


def _even_out(shards: list[list[str]], costs: Mapping[str, float]) -> None:
    """Swaps names out of the heaviest shard. Without this, a small one can be a third too heavy."""
    goal = lower_bound(costs, len(shards)) * _GOOD_ENOUGH
    tried = 0
    while tried < _SWAP_BUDGET:
        loads = [_load(shard, costs) for shard in shards]
        heaviest = shards[loads.index(max(loads))]
        tried += len(heaviest) * len(costs)
        if max(loads) <= goal or tried > _SWAP_LIMIT:
            return
        best = min(_useful_swaps(shards, loads, costs), default=None)
        if best is None:
            return
        other = shards[best.other_shard]
        heaviest[heaviest.index(best.given)] = best.taken
        other[other.index(best.taken)] = best.given


def _useful_swaps(
    shards: list[list[str]], loads: list[float], costs: Mapping[str, float]
) -> Iterator[_Swap]:
    """The swaps after which both shards are lighter than the heaviest one is now."""
    top = max(loads)
    heaviest = shards[loads.index(top)]
    for index, load in enumerate(loads):
        for given in heaviest:
            for taken in shards[index]:
                gain = costs[given] - costs[taken]
                if 0 < gain < top - load:
                    yield _Swap(max(top - gain, load + gain), index, given, taken)
