"""Decides whether an `#include` can mean a certain file. In doubt, it can."""

import os
import re

from opscan.affected.cmake_needs import CMakeNeeds
from opscan.affected.shared_build import SharedBuild
from opscan.cpp.scanner import is_sdk_header
from opscan.cpp.text.header_search import Place
from opscan.definitions.ownership import Ownership
from opscan.layout.directories import AI_CPU_DIR, KERNEL_DIR, is_experimental
from opscan.model import Repository
from opscan.tree.paths import is_within, join, parent
from opscan.tree.roles import SHARED_DIR, is_test_or_example

_INSTALLED_API = re.compile(r"(?:aclnnop/|level\d/)+([^/]+)")
_LEADING_DOTS = re.compile(r"^(?:\.\./)+")


class IncludeSearch:
    """The scanner's search, with what the build adds: copied kernels and CMake's directories."""

    def __init__(
        self, repository: Repository, ownership: Ownership, cmake: CMakeNeeds, shared: SharedBuild
    ) -> None:
        self._shared = shared
        self._search = repository.scanner.header_search
        self._ownership = ownership
        self._cmake = cmake
        self._operators_by_name: dict[str, list[str]] = {}
        for directory in repository.inventory.directories():
            self._operators_by_name.setdefault(directory.name, []).append(directory.path)

    def can_mean(self, includer: str, name: str, target: str) -> bool:
        """The target counts as present even if it was deleted."""
        place = self._search.place(includer, name, target)
        if place is Place.BESIDE:
            return True
        if self._search.beside(includer, name):
            return False
        copies = self._in_copied_kernels(includer, name)
        if target in copies or target == name or place in (Place.OWN, Place.CONFIGURED):
            return True
        if _is_installed_as(includer, name, target):
            return True
        if place is None and _may_be_copy(includer, name, target):
            place = self._place_of_copy(includer, name, target)
        if place is None and self._meets_in_copy(includer, name, target):
            place = Place.SHARED
        if place in (None, Place.APART):
            return False
        operator = self._operator_of(includer)
        if self._is_found_for_certain(includer, name, copies):
            return False
        if operator is not None and is_within(target, operator) and operator != ".":
            return True
        if operator is not None and self._has_own_file(operator, includer, name, target):
            return False
        return place is not Place.FOREIGN or self._may_use_foreign(includer, name, target)

    def is_found(self, includer: str, name: str) -> bool:
        """Whether any file of the repository is a likely meaning of the name."""
        if any(path in self._search.files for path in self._in_copied_kernels(includer, name)):
            return True
        return any(found.place <= Place.SHARED for found in self._search.candidates(includer, name))

    def _operator_of(self, path: str) -> str | None:
        if directory := self._ownership.holder(path):
            return directory.path
        return None

    def _is_found_for_certain(self, includer: str, name: str, copies: list[str]) -> bool:
        if any(path in self._search.files for path in (name, *copies)):
            return True
        return any(found.place <= Place.CONFIGURED for found in self._search.nearby(includer, name))

    def _has_own_file(self, operator: str, includer: str, name: str, target: str) -> bool:
        """Whether the operator has a file that fits the name, and so hides the target."""
        if self._operator_of(target) == operator:
            return False
        candidates = self._search.candidates(includer, name)
        return any(
            found.place <= Place.SHARED and self._operator_of(found.path) == operator
            for found in candidates
        )

    def _may_use_foreign(self, includer: str, name: str, target: str) -> bool:
        """A header of another operator counts if the CMake points there, or nothing else fits."""
        operator = self._operator_of(includer)
        if operator is None or not _may_see(includer, target):
            return False
        owner = self._operator_of(target) or parent(target)
        if self._cmake.declares(operator, owner) or self._cmake.names_anything_in(operator, owner):
            return True
        # A kernel sees only the SDK and its dependencies. The include path of host code is open.
        is_kernel = not {KERNEL_DIR, AI_CPU_DIR}.isdisjoint(includer.split("/"))
        if is_kernel or is_sdk_header(name):
            return False
        return not self._has_likelier_file(operator, includer, name)

    def _has_likelier_file(self, operator: str, includer: str, name: str) -> bool:
        if self.is_found(includer, name):
            return True
        owners = [
            self._operator_of(found.path) for found in self._search.candidates(includer, name)
        ]
        return any(self._cmake.declares(operator, owner) for owner in owners if owner)

    def _in_copied_kernels(self, includer: str, name: str) -> list[str]:
        """The build copies each op_kernel/ into one directory, under the name of its operator."""
        operator = self._operator_of(includer)
        if operator is None or not is_within(includer, join(operator, KERNEL_DIR)):
            return []
        own_name = os.path.basename(operator)
        below_kernel = parent(includer).removeprefix(join(operator, KERNEL_DIR))
        originals = []
        for start in {own_name + below_kernel, own_name}:
            copy_name, _, rest = os.path.normpath(f"{start}/{name}").partition("/")
            owners = (
                [operator] if copy_name == own_name else self._visible_from(operator, copy_name)
            )
            originals += [f"{owner}/{KERNEL_DIR}/{rest}" for owner in owners]
        return originals

    def _meets_in_copy(self, includer: str, name: str, target: str) -> bool:
        """Whether the name fits the path that the build copies shared code to."""
        if self._operator_of(target) not in (None, "."):
            return False
        ending = "/" + _LEADING_DOTS.sub("", os.path.normpath(name))
        if not any(f"/{copy}".endswith(ending) for copy in self._shared.copies_of(target)):
            return False
        return KERNEL_DIR in includer.split("/") or any(self._shared.copies_of(includer))

    def _visible_from(self, operator: str, name: str) -> list[str]:
        """An experimental build may take either operator of a name.

        A built-in one prefers its own tree's.
        """
        paths = self._operators_by_name.get(name, [])
        if is_experimental(operator):
            return paths
        return [path for path in paths if not is_experimental(path)] or paths

    def _place_of_copy(self, includer: str, name: str, target: str) -> Place | None:
        """The place that the target would have if the name spelled its op_kernel/ out."""
        above, _, below = target.partition(f"/{KERNEL_DIR}/")
        if name.endswith(f"{os.path.basename(above)}/{below}"):
            return self._search.place(
                includer, f"{os.path.basename(above)}/{KERNEL_DIR}/{below}", target
            )
        return self._search.place(includer, below, target)


def _may_see(includer: str, target: str) -> bool:
    """The built-in tree is built without the experimental one."""
    return is_experimental(includer) or not is_experimental(target)


def _is_installed_as(includer: str, name: str, target: str) -> bool:
    """Whether the name is the one under which the SDK ships this header of an op_api/.

    The call then goes to the code beside the target, wherever the compiler finds the header.
    """
    installed = _INSTALLED_API.fullmatch(name)
    if installed is None or is_test_or_example(includer):
        return False
    return target.endswith(f"/op_api/{installed[1]}") and _may_see(includer, target)


def _may_be_copy(includer: str, name: str, target: str) -> bool:
    """Whether a kernel's include fits the target without its op_kernel/.

    Shared code may be copied anywhere.
    """
    above, is_kernel, below = target.partition(f"/{KERNEL_DIR}/")
    if not is_kernel or f"/{KERNEL_DIR}/" not in includer or is_sdk_header(name):
        return False
    ending = _LEADING_DOTS.sub("", os.path.normpath(name))
    if f"/{above}/{below}".endswith(f"/{ending}"):
        return True
    return SHARED_DIR in above.split("/") and ending.endswith(f"/{below}")
