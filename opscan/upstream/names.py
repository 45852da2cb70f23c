"""Operators as CANN's scripts see them: bare names in one tree or the other, picked by the paths that changed."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from opscan.facts import Problem
from opscan.planning.changes import Changes
from opscan.repo.operator import Operator, problems_of
from opscan.repo.ownership import Ownership
from opscan.repo.repository import Repository

_ONNX_PLUGIN = re.compile(r"common/(?:src/framework/|tests/ut/framework/test_)([^/]+)_onnx_plugin\.cpp")


class Named(NamedTuple):
    """All that goes by one name in one tree."""

    operators: tuple[Operator, ...] = ()
    files: tuple[str, ...] = ()  # its own that changed, or that a change reaches
    is_wholly_affected: bool = False  # by something other than a file of its own
    has_changed_plugin: bool = False

    @property
    def socs(self) -> frozenset[str]:
        return frozenset(soc for each in self.operators for soc in each.socs)


class Selection(NamedTuple):
    built_in: dict[str, Named]
    experimental: dict[str, Named]
    problems: Sequence[Problem] = ()  # that may hide a name
    doubts: Sequence[Problem] = ()  # because of which a name was selected

    def tree(self, experimental: bool) -> dict[str, Named]:
        return self.experimental if experimental else self.built_in


def select(repository: Repository, changes: Changes, precise: bool) -> Selection:
    selection = Selection({}, {})

    def add(operator: Operator, files: Iterable[str], is_whole: bool = False) -> None:
        tree, name = selection.tree(operator.is_experimental), operator.build_name
        old = tree.get(name, Named())
        operators = old.operators if operator in old.operators else (*old.operators, operator)
        tree[name] = Named(operators, (*old.files, *files), old.is_wholly_affected or is_whole)

    if precise:
        from opscan.planning.affected import find_affected

        impact = find_affected(repository, changes)
        selection = selection._replace(problems=impact.problems, doubts=impact.doubts)
        for each in impact.operators:
            add(each.operator, each.own_files, each.is_wholly_affected)
    else:
        for operator, files in _by_path(repository, changes).items():
            add(operator, files)
    for file in changes.files:
        if (plugin := _ONNX_PLUGIN.fullmatch(file)) and repository.tree.exists(file):
            named = selection.built_in.get(plugin[1]) or look_up(repository, plugin[1], experimental=False)
            selection.built_in[plugin[1]] = named._replace(has_changed_plugin=True)
    built_in, experimental = (dict(sorted(selection.tree(each).items())) for each in (False, True))
    flat = (each for named in (*built_in.values(), *experimental.values()) for each in named.operators if each.is_flat)
    return Selection(built_in, experimental, [*selection.problems, *problems_of(flat)], selection.doubts)


def _by_path(repository: Repository, changes: Changes) -> dict[Operator, list[str]]:
    """A file that was deleted, or is Markdown, selects nothing, but does count once its operator is selected."""
    ownership = Ownership(repository)
    files: dict[Operator, list[str]] = {}
    for file in changes.files:
        for operator in ownership.of(file):
            files.setdefault(operator, []).append(file)
    return {
        operator: own
        for operator, own in files.items()
        if any(not each.endswith(".md") and repository.tree.exists(each) for each in own)
    }


def look_up(repository: Repository, name: str, experimental: bool) -> Named:
    """The operators in directories of that name, changed or not."""
    directories = [each for each in repository.directories(experimental) if each.name == name]
    return Named(tuple(repository.operators_of(directories)))


def ci_socs(repository: Repository, named: Named) -> list[str]:
    """The CI SoCs that an operator registers."""
    configured = dict.fromkeys(map(repository.table.parse_soc, repository.config.ci.socs))
    return [soc for soc in configured if soc in named.socs]
