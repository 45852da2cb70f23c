"""Whether an `#include` can mean a certain file. The build's include path is not known, so doubt says yes."""

import os
import re
from collections.abc import Collection, Iterator

from opscan.cpp.opdef import sdk
from opscan.planning.dependents import cmake_texts
from opscan.repo.layout import HOST_DIR, KERNEL_DIR, is_experimental
from opscan.repo.ownership import Ownership
from opscan.repo.repository import Repository
from opscan.tree.paths import is_within, join

_LEADING_DOTS = re.compile(r"^(?:\.\.?/)+")
_AFTER_SLASH = re.compile(r"/([\w.-]+)")
_APART = frozenset({"tests", "examples", "scripts", "docs"})  # on the include path of their own kind only


class IncludeSearch:
    def __init__(self, repository: Repository, ownership: Ownership, files: Collection[str]) -> None:
        self._repository, self._ownership, self._files = repository, ownership, files
        self._listings: dict[str, list[str]] = {}
        self._cmake_paths: dict[str, set[str]] = {}
        self._by_name: dict[str, list[str]] = {}
        for each in repository.directories():
            self._by_name.setdefault(each.name, []).append(each.path)

    def can_mean(self, includer: str, name: str, target: str) -> bool:
        """The target counts as present even if it was deleted."""
        operator = self._operator_of(includer)
        for candidates in self._exact_places(includer, operator, name):
            if target in candidates:
                return True
            if any(each in self._files for each in candidates):
                return False
        return self._is_on_some_path(includer, operator, name, target)

    def _operator_of(self, path: str) -> str | None:
        directory = self._ownership.holder(path)
        return directory.path if directory else None

    def _exact_places(self, includer: str, operator: str | None, name: str) -> Iterator[list[str]]:
        """Sets of paths, in the order of the search. The order within a set is not known."""
        here = os.path.dirname(includer)
        yield [os.path.normpath(os.path.join(here, name))]
        starts = ["", *self._repository.config.include_dirs]
        starts += [join(operator, HOST_DIR), join(operator, KERNEL_DIR), operator] if operator else []
        places = [os.path.normpath(os.path.join(start, name)) for start in starts]
        kernel = join(operator or ".", KERNEL_DIR)
        if operator and is_within(here, kernel):
            for start in {here.removeprefix(kernel), ""}:
                places += self._unflattened(os.path.normpath(f"{os.path.basename(operator)}{start}/{name}"), operator)
        yield places

    def _unflattened(self, path: str, operator: str) -> list[str]:
        """The build copies each op_kernel/ to a directory that is named after its operator."""
        name, _, rest = path.partition("/")
        namesakes = [operator] if name == os.path.basename(operator) else self._by_name.get(name, [])
        # An experimental build may take either namesake; a built-in one takes its own tree's.
        visible = [each for each in namesakes if is_experimental(operator) or not is_experimental(each)] or namesakes
        return [f"{each}/{KERNEL_DIR}/{rest}" for each in visible]

    def _is_on_some_path(self, includer: str, operator: str | None, name: str, target: str) -> bool:
        """Through an include directory that only the build knows, or a copy that it makes."""
        tail = _LEADING_DOTS.sub("", os.path.normpath(name))
        may_be_copy = f"/{KERNEL_DIR}/" in includer and not sdk.may_provide(name)
        if not (f"/{target}".endswith(f"/{tail}") or (may_be_copy and _is_copy_of(tail, target))):
            return False
        if _APART.intersection(target.split("/")) - set(includer.split("/")):
            return False
        owner = self._operator_of(target)
        if owner == operator:
            return True
        if operator and any(each.endswith(f"/{tail}") for each in self._own_files(operator)):
            return False
        if owner is None:
            return True
        if is_experimental(owner) and not is_experimental(includer):
            return False
        owner_name = os.path.basename(owner)
        if owner_name in tail.split("/")[:-1] or ("/" not in tail and tail.startswith(f"{owner_name}_")):
            return True
        return operator is not None and (
            self._repository.cmake_of(operator).depends_on(owner) or owner_name in self._directories_in_cmake(operator)
        )

    def _directories_in_cmake(self, operator: str) -> set[str]:
        """The parts of each path that its CMake spells out; any may be an include directory."""
        if operator not in self._cmake_paths:
            texts = cmake_texts(self._repository, operator).values()
            self._cmake_paths[operator] = {part for text in texts for part in _AFTER_SLASH.findall(text or "")}
        return self._cmake_paths[operator]

    def _own_files(self, operator: str) -> list[str]:
        if operator not in self._listings:
            self._listings[operator] = list(self._repository.layout.files(operator, _APART))
        return self._listings[operator]


def _is_copy_of(name: str, target: str) -> bool:
    """Whether the name fits the target once its op_kernel/ is flattened. Shared kernel code may get any directory."""
    above, found, below = target.partition(f"/{KERNEL_DIR}/")
    is_shared = "common" in above.split("/")
    return bool(found) and (f"/{above}/{below}".endswith(f"/{name}") or (is_shared and name.endswith(f"/{below}")))
