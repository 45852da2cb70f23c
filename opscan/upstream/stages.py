"""Which operators each stage of local_check.sh runs."""

from collections.abc import Sequence
from typing import NamedTuple

from opscan.affected.changes import find_start
from opscan.definitions.operator import Operator
from opscan.errors import OpscanError
from opscan.model import Repository
from opscan.tree.changes import Changes
from opscan.upstream.names import Named, Selection, ci_socs, default_soc, look_up, operators_of

STAGES = (
    "compile-experimental",
    "a900-upper",
    "a900-lower",
    "st",
    "ut-experimental",
    "ut-standard",
    "cannsim",
)

_SIMULATED_SOC = "ascend950"
_RUN_ALL_IF_NOTHING_CHANGED = ("compile-experimental", "ut-experimental", "ut-standard")


class Stage(NamedTuple):
    name: str
    socs: dict[str, Sequence[str]]  # the operators that it runs, and on what
    skipped: dict[str, str]  # the other changed operators, and why
    files: Sequence[str] = ()  # of those that it runs
    consulted: Sequence[Operator] = ()  # whose SoCs decide that

    @property
    def runs_everything(self) -> bool:
        return self.name in _RUN_ALL_IF_NOTHING_CHANGED and not self.socs and not self.skipped


def recent_changes(repository: Repository, base: str | None, precise: bool) -> Changes:
    """The branch's commits, the last commit, and staged and unstaged edits.

    Untracked files count only if precise.
    """
    git, start = find_start(repository, base)
    starts = [start]
    if previous := git.commit("HEAD~1"):
        starts.append(previous)
    elif git.is_shallow:
        raise OpscanError(
            "this shallow clone cannot tell what the last commit changed; run: git fetch --deepen=1"
        )
    files = set(Changes.between(git, "HEAD", complete=precise).files)
    for start in starts:
        files.update(Changes.between(git, start, "HEAD", complete=precise).files)
    return Changes(tuple(sorted(files)), git, (*starts, "HEAD"))


class Stages:
    def __init__(
        self, repository: Repository, selection: Selection, soc: str, precise: bool
    ) -> None:
        self._repository = repository
        self._selection = selection
        self._soc = soc
        self._precise = precise
        self._default_soc = default_soc(repository)
        self._names = list(selection.built_in | selection.experimental)

    def stage(self, name: str) -> Stage:
        match name:
            case "st":
                return Stage(name, dict.fromkeys(self._names, (self._soc,)), {})
            case "cannsim":
                return self._simulator()
            case "ut-experimental" | "ut-standard":
                soc = None if self._precise else self._default_soc
                return self._in_tree(name, experimental=name == "ut-experimental", soc=soc)
        return self._in_tree(name, experimental=name != "a900-upper", soc=self._soc)

    def _named(self, name: str, experimental: bool) -> Named:
        """When an operator changes, the script also runs the one of that name in the other tree."""
        if changed := self._selection.tree(experimental).get(name):
            return changed
        if self._precise:
            return Named()
        return look_up(self._repository, name, experimental)

    def _in_tree(self, stage: str, experimental: bool, soc: str | None) -> Stage:
        """Without a SoC, each operator runs on the CI SoCs that it registers."""
        tree = "experimental" if experimental else "built-in"
        missing = f"no {tree} operator of this name" + (" is affected" if self._precise else "")
        by_name = {name: self._named(name, experimental) for name in self._names}
        socs: dict[str, Sequence[str]] = {}
        skipped = {}
        for name, named in by_name.items():
            if not named.operators:
                skipped[name] = missing
            elif soc is None:
                socs[name] = ci_socs(self._repository, named) or [self._default_soc]
            elif soc in named.socs:
                socs[name] = [soc]
            else:
                skipped[name] = f"the {tree} operator does not register {soc}"
        files = sorted({file for name in socs for file in by_name[name].files})
        return Stage(stage, socs, skipped, files, operators_of(by_name.values()))

    def _simulator(self) -> Stage:
        if self._soc != _SIMULATED_SOC:
            return Stage(
                "cannsim",
                {},
                dict.fromkeys(self._names, f"cannsim simulates only {_SIMULATED_SOC}"),
            )
        calls = f'AddConfig("{self._soc}")'
        if arch := self._repository.table.arch_of(self._soc):
            calls += f" or AddConfigByArch({arch.upper()})"
        socs: dict[str, Sequence[str]] = {}
        skipped = {}
        consulted = []
        for name in self._names:
            in_both_trees = operators_of([self._named(name, False), self._named(name, True)])
            consulted += in_both_trees
            if any(self._soc in operator.socs for operator in in_both_trees):
                socs[name] = [self._soc]
            else:
                skipped[name] = f"no {calls} in either tree"
        return Stage("cannsim", socs, skipped, consulted=consulted)
