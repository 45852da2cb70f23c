"""The build.sh commands that gen_ci_cmd.py makes of a change.

The Chinese lines are part of its format.
"""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from opscan.config import CONFIG_FILE
from opscan.definitions.operator import Operator
from opscan.layout.directories import KERNEL_DIR
from opscan.lookup.names import lookup
from opscan.matrix.comma_list import comma_list
from opscan.model import Repository
from opscan.tree.paths import join, parent
from opscan.upstream.names import Named, ci_socs, default_soc, look_up, operators_of

_KIND_OF_DIRECTORY = {
    "op_api": "opapi",
    "op_graph": "opgraph",
    "op_host": "ophost",
    "ophost": "ophost",
    "framework": "ophost",
    KERNEL_DIR: "opkernel",
}
_SAME_ON_EVERY_SOC = ("opapi", "opgraph")
_SOC_OF_DIRECTORY = {"arch35": "ascend950"}
_USUAL_FALLBACK = "is_finite"
_USUAL_EXPERIMENTAL_FALLBACK = "acos"
_THIRD_PARTY = "--cann_3rd_lib_path="
_BUILD_SCRIPT = "build.sh"

Command = tuple[str, ...]


class Plan(NamedTuple):
    mode: str  # as the line of a failure names it
    commands: Sequence[Command]
    consulted: Sequence[Operator] = ()  # whose SoCs the commands depend on
    without_kernel: Sequence[str] = ()
    notes: Sequence[str] = ()  # for stderr

    def lines(self) -> list[str]:
        lines = []
        if self.without_kernel:
            dropped = comma_list(self.without_kernel)
            lines.append(f"警告: 以下算子无 op_kernel 目录，出包命令中丢弃: {dropped}")
        lines.append(f"生成 {len(self.commands)} 条命令:")
        lines += [f"  {shown(command)}" for command in self.commands]
        return [*lines, ""]

    def starting(self, command: Command) -> str:
        return f"执行: {shown(command)}"

    def ended(self, command: Command, status: int) -> str:
        if status:
            return f"run {self.mode} fail: {shown(command)} (返回码: {status})"
        return f"命令成功: {shown(command)}"


def shown(command: Command) -> str:
    """Safe to paste into a shell, as far as the repository's text goes.

    The user's own path stays as typed.
    """
    return " ".join(
        word if word.startswith(_THIRD_PARTY) else shlex.quote(word) for word in command
    )


class _Fallback(NamedTuple):
    """What to build when a change selects nothing."""

    operators: dict[str, Named]  # one name, or none
    notes: Sequence[str] = ()


class Planner:
    def __init__(
        self,
        repository: Repository,
        changed: Mapping[str, Named],
        experimental: bool,
        precise: bool,
        third_party: str | None,
    ) -> None:
        self._repository = repository
        self._changed = changed
        self._experimental = experimental
        self._precise = precise
        self._default_soc = default_soc(repository)
        self._tree_flag = ("--experimental",) if experimental else ()
        self._third_party_flag = (_THIRD_PARTY + third_party,) if third_party else ()
        self._operators = operators_of(changed.values())

    def unit_tests(self) -> Plan:
        if not self._changed:
            fallback = self._fallback()
            every_kind = sorted(set(_KIND_OF_DIRECTORY.values()))
            commands = self._test_commands(fallback.operators, every_kind, self._default_soc)
            return Plan("ut", commands, notes=fallback.notes)
        groups: dict[tuple[str, str], dict[str, Named]] = {}
        for name, named in self._changed.items():
            for kind in self._kinds(named):
                for soc in self._test_socs(named, kind):
                    groups.setdefault((soc, kind), {})[name] = named
        commands = []
        for soc, kind in sorted(groups):
            commands += self._test_commands(groups[soc, kind], [kind], soc)
        return Plan("ut", commands, self._operators if self._precise else ())

    def _test_commands(
        self, selected: Mapping[str, Named], kinds: Iterable[str], soc: str
    ) -> list[Command]:
        flags = (*(f"--{kind}" for kind in kinds), f"--soc={soc}", *self._third_party_flag)
        return [
            ("bash", script, "-u", "-j16", *self._tree_flag, f"--ops={comma_list(names)}", *flags)
            for script, names in self._by_script(selected).items()
        ]

    def _kinds(self, named: Named) -> set[str]:
        kinds_by_file = [_marked(file, _KIND_OF_DIRECTORY) for file in named.files]
        kinds = {kind for of_file in kinds_by_file for kind in of_file}
        if self._precise and (named.is_wholly_affected or not all(kinds_by_file)):
            for part, kind in _KIND_OF_DIRECTORY.items():
                if any(self._has(named, above + part) for above in ("", "op_host/", "tests/ut/")):
                    kinds.add(kind)
        if not kinds and (named.has_changed_plugin or self._precise):
            return {"ophost"}
        return kinds

    def _test_socs(self, named: Named, kind: str) -> Iterable[str]:
        if self._precise:
            return ci_socs(self._repository, named) or [self._default_soc]
        socs = {self._default_soc}
        if kind not in _SAME_ON_EVERY_SOC:
            for file in named.files:
                socs |= _marked(file, _SOC_OF_DIRECTORY)
        return socs

    def package(self) -> Plan:
        commands = []
        without_kernel: set[str] = set()
        for soc, supporting in self._by_soc().items():
            with_kernel = {
                name: named for name, named in supporting.items() if self._has(named, KERNEL_DIR)
            }
            without_kernel |= supporting.keys() - with_kernel.keys()
            commands += self._package_commands(with_kernel, soc)
        fallback = _Fallback({}) if commands else self._fallback()
        commands += self._package_commands(fallback.operators, self._default_soc)
        return Plan("pkg", commands, self._operators, sorted(without_kernel), fallback.notes)

    def _package_commands(self, selected: Mapping[str, Named], soc: str) -> list[Command]:
        vendor = "--vendor_name=experimental" if self._experimental else "--vendor_name=custom"
        flags = (*self._soc_flag(soc), *self._third_party_flag)
        return [
            (
                "bash",
                script,
                "--pkg",
                "-j16",
                *self._tree_flag,
                vendor,
                f"--ops={comma_list(names)}",
                *flags,
            )
            for script, names in self._by_script(selected).items()
        ]

    def examples(self) -> Plan:
        by_soc = self._by_soc()
        fallback = _Fallback({}) if by_soc else self._fallback()
        vendor = ("--vendor_name=experimental",) if self._experimental else ()
        commands = []
        for soc, supporting in (by_soc or {self._default_soc: fallback.operators}).items():
            with_example = {
                name: named for name, named in supporting.items() if self._has_eager_example(named)
            }
            flags = ("eager", "cust", *vendor, *self._soc_flag(soc))
            for script, names in self._by_script(with_example).items():
                start = ("bash", script, *self._tree_flag, "--run_example")
                commands += [(*start, comma_list([name]), *flags) for name in names]
        return Plan("example", commands, self._operators, notes=fallback.notes)

    def _fallback(self) -> _Fallback:
        ci = self._repository.config.ci
        if self._experimental:
            key = "ci.experimental-fallback-operator"
            configured, usual = ci.experimental_fallback_operator, _USUAL_EXPERIMENTAL_FALLBACK
        else:
            key = "ci.fallback-operator"
            configured, usual = ci.fallback_operator, _USUAL_FALLBACK
        name = configured or usual
        named = look_up(self._repository, name, self._experimental)
        if named.operators:
            return _Fallback({name: named})
        if not configured:
            note = (
                f"opscan: {self._why_nothing()}; "
                f"to build one operator then, set {key} in {CONFIG_FILE}"
            )
            return _Fallback({}, [note])
        if operators := lookup(self._repository, name, self._experimental):
            return _Fallback({self._repository.name_of(operators[0]): Named(tuple(operators))})
        return _Fallback(
            {name: named}, [f"{CONFIG_FILE}: warning: {key} names {name}, which is no operator"]
        )

    def _why_nothing(self) -> str:
        if not self._changed:
            return "the change selects no operator"
        names = ", ".join(self._changed)
        if self._precise:
            return f"no changed operator ({names}) can be built for a SoC of ci.socs"
        return (
            f"no changed operator ({names}) can be built "
            f"for {self._default_soc} (--precise takes all of ci.socs)"
        )

    def _by_soc(self) -> dict[str, dict[str, Named]]:
        groups: dict[str, dict[str, Named]] = {}
        for name, named in self._changed.items():
            socs = (
                ci_socs(self._repository, named)
                if self._precise
                else named.socs & {self._default_soc}
            )
            for soc in socs:
                groups.setdefault(soc, {})[name] = named
        return dict(sorted(groups.items()))

    def _by_script(self, selected: Mapping[str, Named]) -> dict[str, list[str]]:
        """The names, by the build.sh that builds them."""
        names: dict[str, list[str]] = {}
        for name, named in selected.items():
            scripts = {self._script_for(operator.directory) for operator in named.operators}
            for script in scripts or {_BUILD_SCRIPT}:
                names.setdefault(script, []).append(name)
        return dict(sorted(names.items()))

    def _script_for(self, directory: str) -> str:
        """That of the nearest build which has one. An operator's own build.sh takes other flags."""
        builds = self._repository.builds
        build = builds.of(parent(directory))
        tree = self._repository.tree
        while build.directory != "." and not tree.is_file(join(build.directory, _BUILD_SCRIPT)):
            build = builds.of(parent(build.directory))
        script = join(build.directory, _BUILD_SCRIPT)
        return f"./{script}" if script.startswith(("-", "+")) else script

    def _soc_flag(self, soc: str) -> Command:
        return () if soc == self._default_soc else (f"--soc={soc}",)

    def _has(self, named: Named, part: str) -> bool:
        tree = self._repository.tree
        return any(
            tree.is_directory(join(operator.directory, part)) for operator in named.operators
        )

    def _has_eager_example(self, named: Named) -> bool:
        for operator in named.operators:
            _, files = self._repository.layout.entries(join(operator.directory, "examples"))
            if any(file.startswith("test_aclnn") and file.endswith(".cpp") for file in files):
                return True
        return False


def _marked(path: str, meanings: Mapping[str, str]) -> set[str]:
    """What the names of the directories in a path stand for."""
    return {meanings[name] for name in path.split("/")[:-1] if name in meanings}
