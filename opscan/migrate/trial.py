"""Runs an operator's CMake as it is, or as an edit would leave it, and compares the two."""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from itertools import zip_longest
from typing import NamedTuple

from opscan.builds.facts import Call
from opscan.builds.keys import KERNEL_SOCS, KeyedCall, keyed_calls
from opscan.builds.reading import Reading
from opscan.builds.tiling_sources import Tiling, possible_tiling, read_tiling
from opscan.editing.edits import Unsafe
from opscan.migrate.key_spellings import listed, paired_with
from opscan.model import Repository
from opscan.tree import Tree
from opscan.tree.paths import is_within, join

_TEMPLATE_VARIABLE = re.compile(r"[@{](\w+)[@}]")


class _Command(NamedTuple):
    """What a command is given. An edit may move it to another line, so its place is apart."""

    name: str
    arguments: tuple[str, ...]


class _Result(NamedTuple):
    """What a configure for one SoC makes of the operator."""

    tiling: Tiling
    sources: frozenset[str]
    handed_on: list[_Command]  # what leaves the operator's macros, and may hold its keys

    def without(self, gained: Collection[str]) -> object:
        """All but the tiling. A list of SoCs that is handed on may gain the new ones."""
        return self.sources, [
            (name, [text for text in arguments if text not in gained])
            for name, arguments in self.handed_on
        ]


class Trial:
    """One state of an operator's CMake. Nothing is run until it is asked for."""

    def __init__(self, repository: Repository, directory: str, edited: Tree | None = None) -> None:
        self._repository = repository
        self._directory = directory
        self.edited = edited
        self._build = repository.builds.of(directory)
        self._results: dict[str, _Result] = {}

    @cached_property
    def calls(self) -> list[KeyedCall]:
        """The calls with keys, in any branch."""
        return own_keyed_calls(self._open, self._directory)

    def check_edit(
        self, edited: "Trial", sibling_of: Mapping[str, str], registered: Collection[str], at: Call
    ) -> None:
        """Raise Unsafe unless each new SoC gets its sibling's tiling, and nothing else changes."""
        for problem in self._open.problems:
            message = f"code that was not run may read the keys too: {problem.message}"
            raise Unsafe(problem.file, problem.line, message)
        self._check_other_commands(edited, sibling_of)
        socs = list(dict.fromkeys([*sibling_of, *self._socs_to_run(registered)]))
        for soc in socs:
            for problem in self._result(sibling_of.get(soc, soc)).tiling.problems:
                raise Unsafe(*problem)
            if change := self._change(edited, soc, sibling_of):
                raise Unsafe(at.file, at.line, f"after an edit of these lists, {soc} {change}")
        if not any(self._result(soc).tiling.directories for soc in socs):
            self._check_with_any_options(
                edited, {soc: sibling_of.get(soc, soc) for soc in socs}, at
            )

    def _socs_to_run(self, registered: Collection[str]) -> list[str]:
        """Those that the operator registers or a key may match, and one for all the others."""
        table = self._repository.table
        keys = [key.text for call in self.calls for key in call.keys]
        archs = {*keys, *map(table.arch_of, keys)} - {None}
        near, others = [], []
        for soc in dict.fromkeys([*keys, *(self._build.socs.value or table.socs)]):
            is_similar = any(soc in key or key in soc for key in keys)
            if soc in table and (soc in registered or table.arch_of(soc) in archs or is_similar):
                near.append(soc)
            elif soc in table:
                others.append(soc)
        return near + others[:1]

    def _check_with_any_options(self, edited: "Trial", models: Mapping[str, str], at: Call) -> None:
        """Some operators have tiling only in a package that the default options do not build."""
        before = {soc: self._may_pick(soc) for soc in set(models.values())}
        if not any(before.values()):
            message = f"opscan sees {at.name} pick no directory, so it cannot verify an edit"
            raise Unsafe(at.file, at.line, message)
        for soc, model in models.items():
            if edited._may_pick(soc) != before[model]:
                message = f"after an edit of these lists, {soc} may have other tiling"
                raise Unsafe(at.file, at.line, message)

    def _may_pick(self, soc: str) -> list[str]:
        own = self._build.runs.open_in_full(self._directory, self.edited, soc)
        return possible_tiling(self._repository.layout, self._directory, own).directories

    def _change(self, edited: "Trial", soc: str, sibling_of: Mapping[str, str]) -> str | None:
        sibling = sibling_of.get(soc)
        old, new = self._result(sibling or soc), edited._result(soc)
        if new.tiling.problems or not self._keeps_pairs(edited, soc, sibling):
            return "would be paired with other directories"
        if new.tiling.directories != old.tiling.directories:
            given, wanted = (listed(frozenset(each.tiling.directories)) for each in (new, old))
            return f"would have tiling from {given}, and not from {wanted}"
        if paths_of(new.tiling) != paths_of(old.tiling):
            return "would have other tiling sources"
        if sibling is None and new.without(sibling_of) != old.without(sibling_of):
            return "would be built in another way"
        return None

    def _keeps_pairs(self, edited: "Trial", soc: str, sibling: str | None) -> bool:
        """A call in a branch that the default options skip has only its words to show."""
        table = self._repository.table
        return len(self.calls) == len(edited.calls) and all(
            paired_with(new, soc, table)
            in (paired_with(old, soc, table), paired_with(old, sibling or soc, table))
            for old, new in zip(self.calls, edited.calls, strict=True)
        )

    def _check_other_commands(self, edited: "Trial", gained: Collection[str]) -> None:
        for old, new in zip_longest(self._other_commands(gained), edited._other_commands(gained)):
            if old and new and old[0] == new[0]:
                continue
            command, call = old or new
            if command.name == "set":
                message = f"{command.arguments[0]} is set for other directories too"
            else:
                name = "if" if command.name == "compare" else command.name
                message = f"{name}() depends on the lists of keys too"
            raise Unsafe(call.file, call.line, message)

    def _other_commands(self, gained: Collection[str]) -> Iterator[tuple[_Command, Call]]:
        """All that the operator may do, besides its calls with keys.

        A list of SoCs for kernel options may gain the new SoCs, which need those options too.
        """
        keyed = {id(each.call) for each in self.calls}
        passed_over = set(keyed)  # the calls in which nothing is compared
        for call in self._open.calls():
            if id(call) in keyed or id(call.caller) in passed_over:
                passed_over.add(id(call))
                continue
            soc_list = call.after(KERNEL_SOCS)
            if soc_list:
                passed_over.add(id(call))
            elif call.definition:
                continue  # The commands of its body follow.
            words = [w.text for w in call.arguments if w not in soc_list or w.text not in gained]
            if call.name == "configure_file":
                words += self._template_values(call)
            if call.name != "set" or call.is_exported:
                yield _Command(call.name, tuple(words)), call

    def _template_values(self, call: Call) -> Iterator[str]:
        """What configure_file() may put into its template."""
        for template in call.arguments[:1]:
            path = join(call.directory, template.text).removeprefix("/")
            for name in _TEMPLATE_VARIABLE.findall(self._build.files.text(path)):
                yield from (word.text for word in self._open.variable(name))
                for setting in self._open.calls("set"):
                    if setting.written[:1] == (name,):
                        yield from (word.text for word in setting.arguments)

    @cached_property
    def _open(self) -> Reading:
        return self._build.runs.open_in_full(self._directory, self.edited)

    def _result(self, soc: str) -> _Result:
        if soc not in self._results:
            # The runs of a tree that is given are not kept, and so many would fill the memory.
            tree = self.edited or self._repository.tree
            configured = self._build.runs.quickly(self._directory, soc, tree)
            table, own = self._repository.table, configured.own
            naming_socs = own.calls_with(*table.socs, *table.archs)
            # A macro may write its whole call into a file, with the keys in any spelling.
            handed_on = [
                *(call for call in naming_socs if not call.definition and call.name != "file"),
                *(call for call in own.calls("set") if "CACHE" in call.written),
            ]
            self._results[soc] = _Result(
                read_tiling(self._repository.layout, self._directory, configured),
                frozenset(source.path for source in configured.sources),
                [_Command(call.name, tuple(w.text for w in call.arguments)) for call in handed_on],
            )
        return self._results[soc]


def own_keyed_calls(reading: Reading, directory: str) -> list[KeyedCall]:
    """Tests may pick tiling with keys of their own, which are not the operator's."""
    tests = join(directory, "tests")
    return [each for each in keyed_calls(reading) if not is_within(each.call.directory, tests)]


def paths_of(tiling: Tiling) -> frozenset[str]:
    return frozenset(source.path for source in tiling.sources)
