"""The operators that a change picks, as CANN's scripts see them: bare names in either tree."""

import os
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from opscan.definitions.operator import Operator, problems_of
from opscan.definitions.ownership import Ownership
from opscan.facts import Problem
from opscan.model import Repository
from opscan.tree.changes import Changes
from opscan.tree.paths import join

_ONNX_PLUGIN = re.compile(
    r"""
    (?:.*/)? common/
    (?: src/framework/ | tests/ut/framework/test_ )   # the plugin, or its test
    (?P<name> [^/]+ ) _onnx_plugin\.cpp
    """,
    re.VERBOSE,
)


class Named(NamedTuple):
    """All that goes by one name in one tree."""

    operators: tuple[Operator, ...] = ()
    files: tuple[str, ...] = ()  # its own that changed, or that a change reaches
    is_wholly_affected: bool = False  # by something other than a file of its own
    has_changed_plugin: bool = False

    @property
    def socs(self) -> frozenset[str]:
        return frozenset(soc for operator in self.operators for soc in operator.socs)


class Selection(NamedTuple):
    built_in: dict[str, Named]
    experimental: dict[str, Named]
    problems: Sequence[Problem] = ()  # that may hide a name
    # They are about the list of changes, or are doubts because of which a name was selected.
    warnings: Sequence[Problem] = ()

    def tree(self, experimental: bool) -> dict[str, Named]:
        return self.experimental if experimental else self.built_in


def select(repository: Repository, changes: Changes, precise: bool) -> Selection:
    selection = _by_effect(repository, changes) if precise else _by_path(repository, changes)
    for file in changes.files:
        plugin = _ONNX_PLUGIN.fullmatch(file)
        if plugin and repository.tree.exists(file) and _is_in_common_of_build(repository, file):
            name = plugin["name"]
            named = selection.built_in.get(name) or look_up(repository, name, experimental=False)
            selection.built_in[name] = named._replace(has_changed_plugin=True)
    # The name of an operator in a flat project comes from its definition,
    # so a problem there may hide one.
    selected = operators_of([*selection.built_in.values(), *selection.experimental.values()])
    problems = problems_of(operator for operator in selected if operator.is_flat)
    return Selection(
        built_in=dict(sorted(selection.built_in.items())),
        experimental=dict(sorted(selection.experimental.items())),
        problems=[*selection.problems, *problems],
        warnings=[*changes.warnings, *selection.warnings],
    )


def _is_in_common_of_build(repository: Repository, file: str) -> bool:
    return file.startswith(join(repository.builds.of(file).directory, "common/"))


def _by_effect(repository: Repository, changes: Changes) -> Selection:
    from opscan.affected.selection import find_affected

    impact = find_affected(repository, changes)
    selection = Selection({}, {}, impact.problems, impact.doubts)
    for affected in impact.operators:
        _add(
            repository,
            selection,
            Named((affected.operator,), tuple(affected.own_files), affected.is_wholly_affected),
        )
    return selection


def _by_path(repository: Repository, changes: Changes) -> Selection:
    """A deleted file or a Markdown file selects nothing.

    It does count once its operator is selected.
    """
    ownership = Ownership(repository.inventory, repository.builds)
    files_by_operator: dict[Operator, list[str]] = {}
    for file in changes.files:
        for operator in ownership.of(file):
            files_by_operator.setdefault(operator, []).append(file)
    selection = Selection({}, {}, repository.inventory.gaps.in_tree())
    for operator, files in files_by_operator.items():
        if any(not file.endswith(".md") and repository.tree.exists(file) for file in files):
            _add(repository, selection, Named((operator,), tuple(files)))
    return selection


def _add(repository: Repository, selection: Selection, one: Named) -> None:
    (operator,) = one.operators
    tree = selection.tree(operator.is_experimental)
    name = repository.name_of(operator)
    earlier = tree.get(name, Named())
    tree[name] = Named(
        operators=(*earlier.operators, operator),
        files=(*earlier.files, *one.files),
        is_wholly_affected=earlier.is_wholly_affected or one.is_wholly_affected,
    )


def look_up(repository: Repository, name: str, experimental: bool) -> Named:
    """The operators in a directory or a group of that name, changed or not."""
    directories = []
    for directory in repository.inventory.directories(experimental):
        if name in directory.path.split("/"):
            group = repository.builds.group_of(directory.path)
            if directory.name == name or (group is not None and os.path.basename(group) == name):
                directories.append(directory)
    return Named(tuple(repository.inventory.operators_of(directories)))


def operators_of(several: Iterable[Named]) -> list[Operator]:
    return [operator for named in several for operator in named.operators]


def default_soc(repository: Repository) -> str:
    return repository.parse_configured_soc(repository.config.ci.default_soc, "ci.default-soc")


def ci_socs(repository: Repository, named: Named) -> list[str]:
    """The CI SoCs that an operator registers."""
    configured = [
        repository.parse_configured_soc(soc, "ci.socs") for soc in repository.config.ci.socs
    ]
    return [soc for soc in dict.fromkeys(configured) if soc in named.socs]
