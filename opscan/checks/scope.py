"""The part of a repository that one run checks."""

from collections.abc import Sequence

from opscan.repo.given_paths import path_in_root
from opscan.repo.kernel_configs import KERNEL_OPTIONS
from opscan.repo.layout import HOST_DIR, OperatorDir
from opscan.repo.repository import Repository
from opscan.tree import patterns
from opscan.tree.suffixes import SOURCE_SUFFIXES


class Scope:
    def __init__(self, repository: Repository, typed_paths: Sequence[str], needs_operators: bool) -> None:
        self._repository = repository
        self.paths = sorted({path_in_root(repository, each) for each in typed_paths}) or ["."]
        self._given = frozenset(self.paths)
        self.is_whole = "." in self._given
        if self.is_whole and needs_operators:
            repository.directories()  # an error if there are none
        self.directories = sorted(each for each in self._find_directories() if not self.excludes(each.path))
        self._directory_paths = {each.path for each in self.directories}
        self._bystanders = self._find_bystanders()

    def _find_directories(self) -> set[OperatorDir]:
        repository = self._repository
        paths = [each for each in self.paths if not self.excludes(each)]
        holders = {each: repository.directory_of(each) for each in paths}
        found = {each for each in holders.values() if each}
        if any(self.is_directory(path) and (not holder or holder.path == ".") for path, holder in holders.items()):
            below = (each for each in repository.layout.walk() if self.has_file(each.path))
            found.update(each for each in below if not each.is_tentative or repository.operators_in(each))
        return found

    def _find_bystanders(self) -> set[str]:
        """The other operators of a flat project, if nothing of it was given but files that define some."""
        given: dict[OperatorDir, set[str]] = {}
        for path in self.paths:
            if holder := self._repository.directory_of(path):
                given.setdefault(holder, set()).add(path)
        bystanders: set[str] = set()
        for directory, paths in given.items():
            if self.has_file(directory.path) or not all(each.endswith(SOURCE_SUFFIXES) for each in paths):
                continue
            operators = self._repository.operators_in(directory)
            meant = [each for each in operators if any(scan.file in paths for scan in each.scans)]
            if paths <= {scan.file for each in meant for scan in each.scans}:
                bystanders |= {each.path for each in operators} - {each.path for each in meant}
        return bystanders

    def spares(self, operator: str | None) -> bool:
        """Whether the operator is out of scope, although its directory is in."""
        return operator in self._bystanders

    def is_directory(self, path: str) -> bool:
        return self._repository.tree.is_directory(path)

    def excludes(self, path: str) -> bool:
        return patterns.matches(path, self._repository.config.check.exclude)

    def has_file(self, path: str) -> bool:
        """Whether the path, which need not exist, is one of the given ones or below one."""
        while path not in self._given and "/" in path:
            path = path.rpartition("/")[0]
        return self.is_whole or path in self._given

    def has_operator(self, path: str) -> bool:
        """The same for an operator, which is also in scope if a file of its directory was given."""
        return self.has_file(path) or (directory_of_operator(path) in self._directory_paths and not self.spares(path))

    @property
    def has_kernel_options(self) -> bool:
        return self.has_file(KERNEL_OPTIONS) and not self.excludes(KERNEL_OPTIONS)


def directory_of_operator(path: str) -> str:
    """An operator of a flat project has the path of its file."""
    return f"/{path}".partition(f"/{HOST_DIR}/")[0][1:] or "."
