"""Questions about several repositories at once."""

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from opscan.definitions.operator import Operator, problems_of
from opscan.errors import OpscanError
from opscan.facts import Problem
from opscan.lookup.names import find, lookup, split_names
from opscan.model import Repository


class Root(NamedTuple):
    repository: Repository
    label: str | None = None  # as the user typed it, if there are several

    @property
    def name(self) -> str:
        """The name of its directory, which tells nothing about the machine."""
        return os.path.basename(self.repository.root)

    @property
    def json(self) -> dict[str, str]:
        """The key that an entry of JSON gets if there are several roots."""
        return {"root": self.label} if self.label else {}

    def said(self, message: str) -> str:
        return f"{self.label}: {message}" if self.label else message

    def path(self, path: str) -> str:
        """A path from this root, so spelled that it cannot be taken for one from another."""
        return os.path.normpath(os.path.join(self.label, path)) if self.label else path

    def located(self, problems: Iterable[Problem]) -> list[Problem]:
        return [problem._replace(file=self.path(problem.file)) for problem in problems]


class Asked(NamedTuple):
    """The operators of one root that a question is about."""

    root: Root
    operators: list[Operator]
    by_name: dict[str, list[Operator]]  # empty if the question is about all
    hidden: list[Problem]  # the places that may hide more

    @property
    def problems(self) -> list[Problem]:
        """Why the operators or their SoCs may be others."""
        return self.root.located([*self.hidden, *problems_of(self.operators)])


def find_in_roots(
    roots: Sequence[Root], arguments: Iterable[str], experimental: bool
) -> list[Asked]:
    """What the names stand for in each root. Raises OpscanError for a name that no root has."""
    found: dict[Root, dict[str, list[Operator]]] = {root: {} for root in roots}
    for name in split_names(roots[0].repository, arguments):
        having = [root for root in roots if _may_have(root, name, experimental)]
        if not having:
            raise _unknown_everywhere(roots, name, experimental)
        for root in having:
            found[root][name] = find(root.repository, name, experimental)
    asked = []
    for root, by_name in found.items():
        operators = dict.fromkeys(operator for each in by_name.values() for operator in each)
        asked.append(Asked(root, list(operators), by_name, []))
    return asked


def _may_have(root: Root, name: str, experimental: bool) -> bool:
    """A path that leads out of a root is meant for another."""
    if root.label is None:
        return True
    operators = lookup(root.repository, name, experimental)
    return any(not operator.path.startswith("../") for operator in operators)


def _unknown_everywhere(roots: Sequence[Root], name: str, experimental: bool) -> OpscanError:
    unknown = f"unknown operator {name!r}"
    labels_by_hint: dict[str, list[str]] = {}
    for root in roots:
        try:
            find(root.repository, name, experimental)
        except OpscanError as error:
            if hint := str(error).removeprefix(unknown).strip(".: "):
                hint += "" if hint.endswith("?") else "."
                labels_by_hint.setdefault(hint, []).append(root.label or root.name)
    hints = [f"In {', '.join(labels)}: {hint}" for hint, labels in labels_by_hint.items()]
    return OpscanError(" ".join([f"{unknown} in all {len(roots)} roots.", *hints]))
