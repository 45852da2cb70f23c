"""The build.sh commands that gen_ci_cmd.py makes of a change. The Chinese lines are part of its format."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from opscan.planning.comma_list import comma_list
from opscan.repo.layout import KERNEL_DIR
from opscan.repo.operator import Operator
from opscan.repo.repository import Repository
from opscan.tree.paths import join
from opscan.upstream.names import Named, ci_socs, look_up

_KIND_OF_DIRECTORY = {
    "op_api": "opapi",
    "op_graph": "opgraph",
    "op_host": "ophost",
    "framework": "ophost",
    KERNEL_DIR: "opkernel",
}
_SAME_ON_EVERY_SOC = ("opapi", "opgraph")
_SOC_OF_DIRECTORY = {"arch35": "ascend950"}
_THIRD_PARTY = "--cann_3rd_lib_path="
_BUILD = ("bash", "build.sh")

Command = tuple[str, ...]


class Plan(NamedTuple):
    mode: str  # as the line of a failure names it
    commands: Sequence[Command]
    consulted: Sequence[Operator] = ()  # whose SoCs the commands depend on
    without_kernel: Sequence[str] = ()

    def lines(self) -> list[str]:
        dropped = comma_list(self.without_kernel)
        warning = [f"警告: 以下算子无 op_kernel 目录，出包命令中丢弃: {dropped}"] if dropped else []
        return [*warning, f"生成 {len(self.commands)} 条命令:", *(f"  {shown(each)}" for each in self.commands), ""]

    def starting(self, command: Command) -> str:
        return f"执行: {shown(command)}"

    def ended(self, command: Command, status: int) -> str:
        return f"run {self.mode} fail: {shown(command)} (返回码: {status})" if status else f"命令成功: {shown(command)}"


def shown(command: Command) -> str:
    """Safe to paste into a shell, as far as the repository's text goes. The user's own path stays as typed."""
    return " ".join(each if each.startswith(_THIRD_PARTY) else shlex.quote(each) for each in command)


class Planner:
    def __init__(
        self,
        repository: Repository,
        changed: Mapping[str, Named],
        experimental: bool,
        precise: bool,
        third_party: str | None,
    ) -> None:
        self._repository, self._changed, self._experimental, self._precise = repository, changed, experimental, precise
        ci = repository.config.ci
        self._default_soc = repository.table.parse_soc(ci.default_soc)
        self._fallback = (
            (ci.experimental_fallback_operator or "acos") if experimental else (ci.fallback_operator or "is_finite")
        )
        self._tree = ("--experimental",) if experimental else ()
        self._third_party = (_THIRD_PARTY + third_party,) if third_party else ()
        self._operators = [each for named in changed.values() for each in named.operators]

    def unit_tests(self) -> Plan:
        def command(names: Iterable[str], kinds: Iterable[str], soc: str) -> Command:
            flags = (f"--ops={comma_list(names)}", *(f"--{each}" for each in kinds), f"--soc={soc}")
            return (*_BUILD, "-u", "-j16", *self._tree, *flags, *self._third_party)

        if not self._changed:
            return Plan("ut", [command([self._fallback], sorted({*_KIND_OF_DIRECTORY.values()}), self._default_soc)])
        groups: dict[tuple[str, str], list[str]] = {}
        for name, named in self._changed.items():
            for kind in self._kinds(named):
                for soc in self._test_socs(named, kind):
                    groups.setdefault((soc, kind), []).append(name)
        commands = [command(names, [kind], soc) for (soc, kind), names in sorted(groups.items())]
        return Plan("ut", commands, self._operators if self._precise else ())

    def _kinds(self, named: Named) -> set[str]:
        by_file = [_marked(each, _KIND_OF_DIRECTORY) for each in named.files]
        kinds = set[str]().union(*by_file)
        if self._precise and (named.is_wholly_affected or not all(by_file)):
            kinds |= {
                kind
                for part, kind in _KIND_OF_DIRECTORY.items()
                if any(self._has(named, above + part) for above in ("", "op_host/", "tests/ut/"))
            }
        return kinds or ({"ophost"} if named.has_changed_plugin or self._precise else set())

    def _test_socs(self, named: Named, kind: str) -> Iterable[str]:
        if self._precise:
            return ci_socs(self._repository, named) or [self._default_soc]
        by_path = () if kind in _SAME_ON_EVERY_SOC else (_marked(each, _SOC_OF_DIRECTORY) for each in named.files)
        return {self._default_soc}.union(*by_path)

    def package(self) -> Plan:
        commands, without_kernel = [], set()
        vendor = f"--vendor_name={'experimental' if self._experimental else 'custom'}"

        def command(names: Iterable[str], soc: str) -> Command:
            flags = (vendor, f"--ops={comma_list(names)}", *self._soc_flag(soc))
            return (*_BUILD, "--pkg", "-j16", *self._tree, *flags, *self._third_party)

        for soc, supporting in self._by_soc().items():
            names = [name for name, named in supporting.items() if self._has(named, KERNEL_DIR)]
            without_kernel |= supporting.keys() - names
            if names:
                commands.append(command(names, soc))
        commands = commands or [command([self._fallback], self._default_soc)]
        return Plan("pkg", commands, self._operators, sorted(without_kernel))

    def examples(self) -> Plan:
        by_soc = self._by_soc() or {
            self._default_soc: {self._fallback: look_up(self._repository, self._fallback, self._experimental)}
        }
        vendor = ("--vendor_name=experimental",) if self._experimental else ()
        commands = [
            (*_BUILD, *self._tree, "--run_example", comma_list([name]), "eager", "cust", *vendor, *self._soc_flag(soc))
            for soc, supporting in by_soc.items()
            for name, named in supporting.items()
            if self._has_eager_example(named)
        ]
        return Plan("example", commands, self._operators)

    def _by_soc(self) -> dict[str, dict[str, Named]]:
        groups: dict[str, dict[str, Named]] = {}
        for name, named in self._changed.items():
            for soc in ci_socs(self._repository, named) if self._precise else named.socs & {self._default_soc}:
                groups.setdefault(soc, {})[name] = named
        return dict(sorted(groups.items()))

    def _soc_flag(self, soc: str) -> Command:
        return () if soc == self._default_soc else (f"--soc={soc}",)

    def _has(self, named: Named, part: str) -> bool:
        return any(self._repository.tree.is_directory(join(each.directory, part)) for each in named.operators)

    def _has_eager_example(self, named: Named) -> bool:
        listings = (self._repository.layout.entries(join(each.directory, "examples"))[1] for each in named.operators)
        return any(file.startswith("test_aclnn") and file.endswith(".cpp") for files in listings for file in files)


def _marked(path: str, meanings: Mapping[str, str]) -> set[str]:
    return {meanings[each] for each in path.split("/")[:-1] if each in meanings}
