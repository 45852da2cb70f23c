"""Whether an `#include` can mean a certain file. The build's include path is not known, so doubt says yes."""

import os
import re
from collections.abc import Collection, Iterator

from opscan.repo.layout import HOST_DIR, KERNEL_DIR, is_experimental, is_within, join
from opscan.repo.ownership import Ownership
from opscan.repo.repository import Repository

_LEADING_DOTS = re.compile(r"^(?:\.\.?/)+")
_APART = frozenset({"tests", "examples", "scripts", "docs"})  # on the include path of their own kind only


class IncludeSearch:
    def __init__(self, repository: Repository, ownership: Ownership, files: Collection[str]) -> None:
        self._repository, self._ownership, self._files = repository, ownership, files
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
        return self._is_on_some_path(includer, operator, _LEADING_DOTS.sub("", os.path.normpath(name)), target)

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
        owner = self._operator_of(target)
        if not ("/" + target).endswith("/" + name) and not _is_copy_of(name, target):
            return False
        if _APART.intersection(target.split("/")) - set(includer.split("/")):
            return False
        if owner is not None and owner == operator:
            return True
        if owner is None or (len(name) > len(target) - len(owner)) or name.startswith(os.path.basename(owner) + "/"):
            return not (operator and self._has_own(operator, name))  # shared, or the name spells out its operator
        if operator is None:
            return False
        return not self._has_own(operator, name) and self._may_use(operator, owner, name)

    def _has_own(self, operator: str, name: str) -> bool:
        return any(
            each.endswith("/" + name) and "/tests/" not in each for each in self._repository.layout.files(operator)
        )

    def _may_use(self, operator: str, owner: str, name: str) -> bool:
        if is_experimental(owner) and not is_experimental(operator):
            return False
        return os.path.basename(owner) in self._repository.build(operator).dependencies


def _is_copy_of(name: str, target: str) -> bool:
    """Whether the target lies in an op_kernel/, and the name is its path without that level."""
    above, found, below = target.partition(f"/{KERNEL_DIR}/")
    return bool(found) and (
        f"/{above}/{below}".endswith("/" + name) or (name.endswith("/" + below) and "common" in above.split("/"))
    )
