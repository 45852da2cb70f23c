"""What else a check must look at when it is given a shared file, or hears of a deleted file."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import compress

from opscan.checks.own_cmake import cmake_files
from opscan.cmake import CMAKE_FILE, is_cmake_file
from opscan.config import CONFIG_FILE
from opscan.cpp.text.includes import Include, mentioned_includes
from opscan.layout.directories import DEFINITION_SUFFIX, OperatorDir
from opscan.lookup.marked_lists import MarkedLists
from opscan.model import Repository
from opscan.tree import Unreadable
from opscan.tree.paths import join, parent
from opscan.tree.roles import NOT_BUILT
from opscan.tree.suffixes import CODE, COMPILED

_INCLUDED = (*CODE, ".def", ".ipp", ".tpp")


def touched_paths(
    repository: Repository, given: Collection[str], deleted: Collection[str]
) -> set[str]:
    """The paths to check: the given ones, and those that they or the deleted files touch."""
    paths = {*given, *_left_by(repository, deleted)}
    paths.update(filter(None, (_governed_by(repository, path) for path in (*given, *deleted))))
    if "." not in paths:
        headers = {path for path in (*given, *deleted) if _may_be_included(repository, path)}
        paths.update(_includers(repository, headers))
    return paths


def _governed_by(repository: Repository, path: str) -> str | None:
    """The directory whose operators depend on a file of shared CMake."""
    is_of_build = is_cmake_file(path) and NOT_BUILT.isdisjoint(path.split("/"))
    if not is_of_build or repository.inventory.directory_of(path):
        return None
    if os.path.basename(path) != CMAKE_FILE:
        return repository.builds.of(path).directory
    return parent(path) if repository.tree.is_directory(parent(path)) else None


def _may_be_included(repository: Repository, path: str) -> bool:
    """Whether a definition in another directory may include the file."""
    if not path.endswith(_INCLUDED) or not NOT_BUILT.isdisjoint(path.split("/")):
        return False
    return not (path.endswith(COMPILED) and repository.inventory.directory_of(path))


def _includers(repository: Repository, headers: set[str]) -> Iterator[str]:
    """The definitions that read one of the headers, or that look for one in vain."""
    if not headers:
        return
    inventory, tree = repository.inventory, repository.tree
    real_paths = set(map(tree.resolve, headers))
    names = {os.path.basename(path) for path in headers | real_paths}
    gone = {os.path.basename(path) for path in headers if not tree.exists(path)}
    directories = repository.layout.walk()
    if all(_is_an_operators_own(repository, path) for path in headers):
        # Most commits have such headers, and hardly any other operator includes them.
        glance = _Glance(repository, names)
        may_include = repository.runner.map(glance.finds_name_in, directories, "Searching")
        directories = list(compress(directories, may_include))
    inventory.operators_of(directories)  # scans them in parallel
    for directory in directories:
        included = inventory.included_names(directory)
        if not gone.isdisjoint(included):
            yield directory.path
        elif not names.isdisjoint(included):
            for operator in inventory.operators_in(directory):
                read = {tree.resolve(path) for scan in operator.scans for path in scan.headers}
                if operator.problems or not real_paths.isdisjoint(read):
                    yield operator.path


def _is_an_operators_own(repository: Repository, path: str) -> bool:
    holder = repository.inventory.directory_of(path)
    operators = repository.inventory.operators_in(holder) if holder else []
    return any(operator.has_definition for operator in operators)


class _Glance:
    """Follows the includes of definition files as text, which is far quicker than a scan."""

    def __init__(self, repository: Repository, names: set[str]) -> None:
        self._repository = repository
        self._names = names
        self._includes: dict[str, tuple[Include, ...]] = {}

    def finds_name_in(self, directory: OperatorDir) -> bool:
        layout, search = self._repository.layout, self._repository.scanner.header_search
        files = []
        for host in layout.host_dirs(directory.path):
            sources = [name for name in layout.entries(host)[1] if name.endswith(COMPILED)]
            definitions = [name for name in sources if name.endswith(DEFINITION_SUFFIX)]
            files += [join(host, name) for name in definitions or sources]
        for file in files:  # The list grows on the way.
            for name, is_quoted in self._includes_of(file):
                if os.path.basename(name) in self._names:
                    return True
                if not self._repository.scanner.is_external(name):
                    found = search.nearby(file, name, is_quoted)
                    files += [path for _, path in found if path not in files]
        return False

    def _includes_of(self, file: str) -> tuple[Include, ...]:
        if file not in self._includes:
            self._includes[file] = ()
            with suppress(Unreadable):
                self._includes[file] = mentioned_includes(self._repository.tree.read(file))
        return self._includes[file]


def _left_by(repository: Repository, deleted: Collection[str]) -> Iterator[str]:
    """The places that have lost one of the files."""
    lost_directories = set()
    for path in deleted:
        if holder := repository.inventory.directory_of(path):
            yield holder.path
        elif path == CONFIG_FILE:
            yield "."
        while not holder and not repository.tree.exists(path := parent(path)):
            lost_directories.add(os.path.basename(path))
    if names := lost_directories - repository.layout.part_names - NOT_BUILT:
        yield from _naming(repository, names)


def _naming(repository: Repository, names: set[str]) -> Iterator[str]:
    """The marked lists and the operators' CMake files that may still name a deleted operator."""
    yield from MarkedLists(repository).files
    for directory in repository.layout.walk():
        for file in cmake_files(repository, directory):
            if not names.isdisjoint(re.findall(r"\w+", repository.tree.text_or_empty(file))):
                yield file
