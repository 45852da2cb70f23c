"""Follows one changed file to the operators that it reaches: by includes, by linking, and by CMake."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from opscan.cmake import CMAKE_FILE
from opscan.facts import Problem
from opscan.planning.changes import Changes
from opscan.planning.dependents import Dependents
from opscan.planning.include_graph import IncludeGraph
from opscan.planning.kernel_options import changed_types
from opscan.repo.kernel_configs import KERNEL_OPTIONS
from opscan.repo.layout import HOST_DIR, KERNEL_DIR
from opscan.repo.operator import Operator, snake_case
from opscan.repo.ownership import Ownership
from opscan.repo.repository import Repository
from opscan.tree import patterns, suffixes
from opscan.tree.paths import is_within

TESTS_AND_EXAMPLES = frozenset({"tests", "examples"})


class Hit(NamedTuple):
    operator: Operator
    why: str
    own_file: str | None = None


class Tracer:
    def __init__(self, repository: Repository, changes: Changes) -> None:
        self._repository, self._changes = repository, changes
        self._ownership = Ownership(repository)
        self.graph = IncludeGraph(repository, self._ownership)
        self._dependents = Dependents(repository)
        self.doubts: set[Problem] = set()
        self._shared_headers: dict[str, dict[str, list[str]]] = {}

    def is_documentation(self, file: str) -> bool:
        return patterns.matches(file, self._repository.config.ci.documentation)

    def hits(self, file: str) -> Iterator[Hit]:
        """The nearest first."""
        if self.is_documentation(file) and not file.endswith(suffixes.CODE):
            return
        if patterns.matches(file, self._repository.config.ci.build_files):
            yield from (Hit(each, "every build reads it") for each in self._repository.operators())
        elif file == KERNEL_OPTIONS:
            yield from self._through_kernel_options()
        else:
            chains = self._chains(file)
            yield from self._through_files(chains)
            yield from self._through_dependencies(chains)
            yield from self._through_parent_cmake(file)

    def _chains(self, changed: str) -> dict[str, str]:
        """Each file that the change reaches, and the shortest way there."""
        chains, waiting = {changed: ""}, [changed]
        for file in waiting:
            for step, reached in (
                ("implements", self._declarations(file)),
                ("included by", self.graph.includers(file)),
            ):
                for each in reached:
                    if each not in chains:
                        chains[each] = _then(chains[file], f"{step} {each}")
                        waiting.append(each)
        return chains

    def _declarations(self, file: str) -> list[str]:
        """Shared code is linked, not included, so it reaches operators through the shared header of its name."""
        stem, suffix = os.path.splitext(os.path.basename(file))
        if suffix not in suffixes.HOST_SOURCES or self._ownership.holder(file):
            return []
        shared = file.split("/")[:-1]
        top = "/".join(shared[: shared.index("common") + 1] if "common" in shared else shared) or "."
        if top not in self._shared_headers:
            by_stem = self._shared_headers[top] = {}
            for each in self._repository.layout.files(top):
                if each.endswith(suffixes.HEADERS) and not self._ownership.holder(each):
                    by_stem.setdefault(os.path.splitext(os.path.basename(each))[0], []).append(each)
        return self._shared_headers[top].get(stem, [])

    def _through_files(self, chains: dict[str, str]) -> Iterator[Hit]:
        files = [each for each in chains if not self.is_documentation(each)]
        self._repository.operators_of(sorted({each for each in map(self._ownership.holder, files) if each}))
        for file in files:
            for operator in self._ownership.of(file):
                own = "its own file" if self._repository.tree.has_entry(file) else "its own file, now gone"
                yield Hit(operator, chains[file] or own, file)

    def _through_dependencies(self, chains: dict[str, str]) -> Iterator[Hit]:
        reached: dict[str, str] = {}
        for file, chain in chains.items():
            if file.endswith(suffixes.CODE) and (directory := _built_into(file)):
                reached.setdefault(directory, _then(chain, f"a source of {directory}"))
            for borrower in self._dependents.borrowers(file):
                why = _then(chain, f"named in the CMake of {borrower.path}")
                yield from (Hit(each, why) for each in self._repository.operators_in(borrower))
                reached.setdefault(borrower.path, why)
        waiting = list(reached)
        for directory in waiting:
            declaring = [(each, f"in the DEPENDENCIES of {each.path}") for each in self._dependents.of(directory)]
            if directory == waiting[0]:  # one reason is enough for those in doubt
                self.doubts.update(self._dependents.in_doubt.values())
                declaring += [
                    (each, f"perhaps in the DEPENDENCIES of {each.path}, which {doubt.file}:{doubt.line} computes")
                    for each, doubt in self._dependents.in_doubt.items()
                ]
            for dependent, step in declaring:
                why = f"{reached[directory]}, {step}"
                if dependent.path != directory:
                    yield from (Hit(each, why) for each in self._repository.operators_in(dependent))
                if dependent.path not in reached:
                    reached[dependent.path] = why
                    waiting.append(dependent.path)

    def _through_parent_cmake(self, file: str) -> Iterator[Hit]:
        directory, name = os.path.split(file)
        directories = self._repository.directories()
        if directory and (name == CMAKE_FILE or name.endswith(".cmake")):
            below = [each for each in directories if each.path.startswith(directory + "/")]
            yield from (Hit(each, "it builds the operators below it") for each in self._repository.operators_of(below))
        parts = directory.split("/")
        is_shared = "common" in parts and TESTS_AND_EXAMPLES.isdisjoint(parts)
        if name == CMAKE_FILE and is_shared and not self._ownership.holder(file):
            above = "/".join(parts[: parts.index("common")]) or "."
            served = self._repository.operators_of([each for each in directories if is_within(each.path, above)])
            yield from (Hit(each, "it builds shared code that the operator may link") for each in served)

    def _through_kernel_options(self) -> Iterator[Hit]:
        types = changed_types(self._repository.tree, self._changes)
        names = {snake_case(each) for each in types or ()}
        for operator in self._repository.operators():
            if types is None:
                yield Hit(operator, "any entry may have changed: the old version cannot be compared")
            elif types & operator.types or (not operator.types and operator.name in names):
                yield Hit(operator, "its entry changed")
            elif types and operator.problems:
                yield Hit(operator, "its entry may have changed: its definition cannot be read")


def _then(chain: str, step: str) -> str:
    return f"{chain}, {step}" if chain else step


def _built_into(file: str) -> str | None:
    """The operator directory of a host or kernel source. It goes by the path, since the operator may be gone."""
    parts = file.split("/")
    index = next((index for index, part in enumerate(parts) if part in (HOST_DIR, KERNEL_DIR)), 0)
    return "/".join(parts[:index]) if index and TESTS_AND_EXAMPLES.isdisjoint(parts) else None
