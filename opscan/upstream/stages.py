"""Which operators each stage of local_check.sh runs."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from opscan.errors import OpscanError
from opscan.planning.changes import Changes
from opscan.planning.git_changes import WorkTree
from opscan.repo.operator import Operator
from opscan.repo.repository import Repository
from opscan.upstream.names import Named, Selection, ci_socs, look_up

STAGES = ("compile-experimental", "a900-upper", "a900-lower", "st", "ut-experimental", "ut-standard", "cannsim")

_SIMULATED_SOC = "ascend950"
_RUN_ALL_IF_NOTHING_CHANGED = ("compile-experimental", "ut-experimental", "ut-standard")


class Stage(NamedTuple):
    name: str
    socs: dict[str, Sequence[str]]  # the operators that it runs, and on what
    skipped: dict[str, str]  # the other changed operators, and why
    files: Sequence[str]  # of those that it runs
    consulted: Sequence[Operator]  # whose SoCs decide that

    @property
    def runs_everything(self) -> bool:
        return self.name in _RUN_ALL_IF_NOTHING_CHANGED and not self.socs and not self.skipped


def recent_changes(repository: Repository, base: str | None, precise: bool) -> Changes:
    """The branch's commits, the last commit, and staged and unstaged edits. Untracked files count only if precise."""
    git = WorkTree(repository.root)
    starts = [git.merge_base(base, repository.config.ci.base)]
    if parent := git.git.commit("HEAD~1"):
        starts.append(parent)
    elif git.git.is_shallow:
        raise OpscanError("this shallow clone cannot tell what the last commit changed; run: git fetch --deepen=1")
    comparisons = [*((each, "HEAD") for each in starts), ("--cached",), ("HEAD",)]
    files = {file for each in comparisons for file in git.changed(*each, both_ends_of_renames=precise)}
    files.update(git.untracked() if precise else ())
    return Changes(tuple(sorted(files)), lambda path: [git.content(each, path) for each in (*starts, "HEAD")])


class Stages:
    def __init__(self, repository: Repository, selection: Selection, soc: str, precise: bool) -> None:
        self._repository, self._selection, self._soc, self._precise = repository, selection, soc, precise
        self._default_soc = repository.table.parse_soc(repository.config.ci.default_soc)
        self._names = list(selection.built_in | selection.experimental)

    def stage(self, name: str) -> Stage:
        match name:
            case "st":
                return Stage(name, dict.fromkeys(self._names, (self._soc,)), {}, (), ())
            case "cannsim":
                return self._simulator()
            case "ut-experimental" | "ut-standard":
                return self._in_tree(name, name == "ut-experimental", None if self._precise else self._default_soc)
        return self._in_tree(name, name != "a900-upper", self._soc)

    def _named(self, name: str, experimental: bool) -> Named:
        """Upstream also runs the unchanged namesake of an operator that changed in the other tree."""
        changed = self._selection.tree(experimental).get(name)
        return changed or (Named() if self._precise else look_up(self._repository, name, experimental))

    def _in_tree(self, stage: str, experimental: bool, soc: str | None) -> Stage:
        """Without a SoC, each operator runs on the CI SoCs that it registers."""
        tree = "experimental" if experimental else "built-in"
        named = {name: self._named(name, experimental) for name in self._names}
        socs: dict[str, Sequence[str]] = {}
        skipped = {}
        for name, each in named.items():
            if not each.operators:
                skipped[name] = f"no {tree} operator of this name{' is affected' if self._precise else ''}"
            elif soc is None:
                socs[name] = ci_socs(self._repository, each) or [self._default_soc]
            elif soc in each.socs:
                socs[name] = [soc]
            else:
                skipped[name] = f"the {tree} operator does not register {soc}"
        files = sorted({file for name in socs for file in named[name].files})
        return Stage(stage, socs, skipped, files, _operators(named.values()))

    def _simulator(self) -> Stage:
        if self._soc != _SIMULATED_SOC:
            return Stage("cannsim", {}, dict.fromkeys(self._names, f"cannsim simulates only {_SIMULATED_SOC}"), (), ())
        arch = self._repository.table.arch_of(self._soc)
        calls = f'AddConfig("{self._soc}")' + (f" or AddConfigByArch({arch.upper()})" if arch else "")
        named = {name: [self._named(name, tree) for tree in (False, True)] for name in self._names}
        running = [name for name, both in named.items() if any(self._soc in each.socs for each in both)]
        skipped = {name: f"no {calls} in either tree" for name in named if name not in running}
        consulted = _operators(each for both in named.values() for each in both)
        return Stage("cannsim", dict.fromkeys(running, (self._soc,)), skipped, (), consulted)


def _operators(named: Iterable[Named]) -> list[Operator]:
    return [operator for each in named for operator in each.operators]
