"""Questions about several repositories at once."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from opscan.definitions.operator import Operator, problems_of
from opscan.facts import Problem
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
