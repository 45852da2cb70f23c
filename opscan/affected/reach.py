"""Walks a graph once from many starts, and then tells the routes by which they reach a node."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Generic, NamedTuple, TypeVar

Node = TypeVar("Node", bound=Hashable)

_STEPS_SPELLED_OUT = 8  # a longer route keeps its start and its end


class _Route(NamedTuple):
    """The steps from some node to a goal, as a linked list. Routes share their ends."""

    first: str
    rest: "_Route | None"
    last: str
    length: int


class Reach(Generic[Node]):
    """All that the starts lead to. Each node is visited once, however many starts reach it."""

    def __init__(
        self,
        starts: Iterable[Node],
        steps_from: Callable[[Sequence[Node]], Iterable[tuple[Node, Node, str]]],
    ) -> None:
        """`steps_from` gives each step out of some nodes, as its source, target and words."""
        self._steps_into: dict[Node, dict[Node, str]] = {start: {} for start in starts}
        self._starts = set(self._steps_into)
        frontier = list(self._steps_into)
        while frontier:
            found = []
            for source, target, words in steps_from(frontier):
                if target not in self._steps_into:
                    self._steps_into[target] = {}
                    found.append(target)
                self._steps_into[target].setdefault(source, words)
            frontier = found

    def add_step(self, source: Node, target: Node, words: str) -> None:
        """Adds a last step, from which the walk does not go on."""
        self._steps_into.setdefault(target, {}).setdefault(source, words)

    def reached_from(self, starts: Iterable[Node]) -> list[Node]:
        found = list(starts)
        if not found:
            return found
        targets: dict[Node, list[Node]] = {}
        for target, sources in self._steps_into.items():
            for source in sources:
                targets.setdefault(source, []).append(target)
        seen = set(found)
        for node in found:
            new = [target for target in targets.get(node, ()) if target not in seen]
            seen.update(new)
            found += new
        return found

    def nodes_reaching(self, goals: Iterable[Node]) -> set[Node]:
        return set(self._routes_to(dict.fromkeys(goals)))

    def sources_of(self, node: Node) -> list[Node]:
        """The nodes from which one step leads to this one."""
        return list(self._steps_into[node])

    def starts_reaching(self, goals: Iterable[Node]) -> set[Node]:
        return self._starts.intersection(self.nodes_reaching(goals))

    def explain(self, last_steps: Iterable[tuple[Node, Node]]) -> dict[Node, str]:
        """The shortest route in words, for each start that reaches one of these steps."""
        ends: dict[Node, _Route | None] = {}
        for source, target in last_steps:
            ends.setdefault(source, _prepend(self._steps_into[target][source], None))
        routes = self._routes_to(ends)
        return {node: _in_words(route) for node, route in routes.items() if node in self._starts}

    def _routes_to(self, routes: dict[Node, _Route | None]) -> dict[Node, _Route | None]:
        """Adds all that leads to the given routes. One is None if none of its steps has words."""
        waiting = list(routes)
        for node in waiting:
            for source, words in self._steps_into[node].items():
                if source not in routes:
                    routes[source] = _prepend(words, routes[node])
                    waiting.append(source)
        return routes


def _prepend(words: str, route: _Route | None) -> _Route | None:
    if not words:
        return route
    if route is None:
        return _Route(words, None, words, 1)
    return _Route(words, route, route.last, route.length + 1)


def _in_words(route: _Route | None) -> str:
    steps: list[str] = []
    while route:
        if len(steps) == _STEPS_SPELLED_OUT and route.length > 2:
            steps.append(f"and after {route.length - 1:,} more steps {route.last}")
            break
        steps.append(route.first)
        route = route.rest
    return ", ".join(steps)
