"""All that an operator needs on one SoC, each with the place that gives it."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from opscan.builds.built import Built, builds_around, kernels_among
from opscan.builds.facts import Source
from opscan.builds.kernels import KernelCall, kernel_calls
from opscan.builds.keys import keyed_calls
from opscan.builds.runs import Configured
from opscan.builds.tiling_sources import tiling_files
from opscan.definitions import kernel_configs
from opscan.definitions.operator import Operator
from opscan.definitions.readme import read_product_table
from opscan.facts import Problem
from opscan.lookup.built import BuiltFacts
from opscan.lookup.kernel_entry import KernelEntry, kernel_entry
from opscan.lookup.marked_lists import MarkedLists
from opscan.model import Repository
from opscan.tree.patterns import ANYTHING, fits


class Item(NamedTuple):
    """One thing that a SoC needs."""

    text: str
    file: str = ""
    line: int = 0
    is_missing: bool = False


class Explanation(NamedTuple):
    operator: Operator
    soc: str
    built: Built
    sources: list[str]
    kernel: str | None
    items: dict[str, list[Item]]  # by what they are, in the order of a build
    problems: list[Problem]

    @property
    def is_registered(self) -> bool:
        return any(registration.soc == self.soc for registration in self.operator.registrations)


def explain(
    repository: Repository, operators: Sequence[Operator], soc: str | None
) -> list[Explanation]:
    """With no SoC, each operator is explained for all of its own."""
    explainer = _Explainer(repository)
    socs = [soc] if soc else sorted({each for operator in operators for each in operator.socs})
    explanations = []
    for each in socs:
        asked = [operator for operator in operators if soc or each in operator.socs]
        repository.builds.expect(operator.directory for operator in asked)
        tracked = repository.runner.track(asked, f"Running the build for {each}")
        explanations += [explainer.explain(operator, each) for operator in tracked]
    return sorted(explanations, key=lambda each: (each.operator.path, each.operator.name, each.soc))


class _Explainer:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._tree = repository.tree
        self._built = BuiltFacts(repository, MarkedLists(repository))
        self._entries = cache(self._read_entries)

    def explain(self, operator: Operator, soc: str) -> Explanation:
        repository = self._repository
        builds = builds_around(repository.builds, operator.directory)
        configured, *outer = (build.runs.exactly(operator.directory, soc) for build in builds)
        compiled = [source for each in (configured, *outer) for source in each.sources]
        sources = sorted({source.path for source in compiled if self._tree.is_file(source.path)})
        calls = kernel_calls(configured.own, soc, repository.table)
        launched = [
            each.path for each in kernels_among(compiled, repository.layout, operator.directory)
        ]
        entry = kernel_entry(repository, operator, soc, calls, launched)
        kernel = _kernel_item(entry)
        built = self._verdict(operator, soc, has_compiled_kernel=bool(launched))
        items = {
            "registered": [self._registration(operator, soc)],
            "built": [_built_item(built, needs_kernel=bool(operator.definitions or operator.socs))],
            "tiling": self._tiling(operator, soc),
            "kernel": [kernel],
            "options": list(self._options(operator, soc, calls)) or [Item("the defaults")],
            "binary config": [self._binary_config(operator, soc)],
            "README": [self._readme(operator, soc)],
        }
        problems = [*operator.problems, *entry.problems, *_doubts(configured)]
        problems += repository.builds.unread([operator.directory])
        kernel_file = kernel.text if kernel.text and self._tree.is_file(kernel.text) else None
        return Explanation(operator, soc, built, sources, kernel_file, items, problems)

    def _verdict(self, operator: Operator, soc: str, has_compiled_kernel: bool) -> Built:
        """Most builds take the SoCs of a kernel from its definition."""
        built = self._built.of(operator, soc)
        if not built.value or has_compiled_kernel or soc in operator.socs:
            return built
        for problem in operator.problems:
            return Built(None, problem.message, problem.file, problem.line)
        if not operator.definitions:
            return Built(False, "it has no kernel for the AI Core", operator.path, 0)
        criterion = self._repository.builds.of(operator.directory).builds_for_soc.value
        has_config = bool(self._binary_config(operator, soc).file)
        if criterion == "all" or (criterion == "registered-or-configured" and has_config):
            return built
        definition = operator.definitions[0]
        return Built(False, f"it does not register {soc}", definition.file, definition.line)

    def _registration(self, operator: Operator, soc: str) -> Item:
        for registration in reversed(operator.registrations):
            if registration.soc == soc:
                text = f"yes, by {registration.arch.upper()}" if registration.arch else "yes"
                if registration.condition:
                    text += f", if {registration.condition}"
                return Item(text, registration.file, registration.line)
        for definition in operator.definitions:
            return Item("no", definition.file, definition.line, is_missing=True)
        return Item("it has no definition")

    def _tiling(self, operator: Operator, soc: str) -> list[Item]:
        repository = self._repository
        build = repository.builds.of(operator.directory)
        tiling = build.tiling_of(operator.directory, soc, is_exact=True)
        items = {
            source.path: self._source_item(source)
            for source in sorted(tiling.sources, key=lambda source: source.path)
        }
        if items:
            return list(items.values())
        unused = tiling_files(repository.layout, operator.directory)
        # A macro may hand what it finds to a program, which no run can follow.
        configured = build.runs.exactly(operator.directory, soc)
        globs = configured.own.globs if configured.entry else []
        if found := [file for file in unused if any(fits(file, glob.pattern) for glob in globs)]:
            return [Item(f"{file}, which the build looks up") for file in found]
        if unused:
            which = f"none of its {len(unused)} sources is compiled"
            text = which if len(unused) > 1 else f"none is compiled, not even {unused[0]}"
            return [Item(text, is_missing=True)]
        return [Item('none of its sources has "tiling" in its name')]

    def _source_item(self, source: Source) -> Item:
        if ANYTHING in source.path or self._tree.is_file(source.path):
            return Item(source.path, source.file, source.line)
        return Item(f"there is no {source.path}", source.file, source.line, is_missing=True)

    def _options(self, operator: Operator, soc: str, calls: Sequence[KernelCall]) -> Iterator[Item]:
        for call, _, options in calls:
            if options:
                yield Item(" ".join(word.text for word in options), call.file, call.line)
        file = self._repository.builds.of(operator.directory).kernel_options
        names = {soc, self._repository.table.arch_of(soc)}
        for entry in self._entries(file):
            if entry.type in operator.types and names.intersection(entry.compute_units):
                yield Item("the entry of ascendc_config.json", file, entry.line)

    def _read_entries(self, file: str) -> list[kernel_configs.KernelOptions]:
        try:
            return kernel_configs.read_kernel_options(self._tree, file)
        except kernel_configs.Malformed:  # `check` reports it, and no answer here rests on it.
            return []

    def _binary_config(self, operator: Operator, soc: str) -> Item:
        build = self._repository.builds.of(operator.directory)
        has_configs = self._tree.is_directory(kernel_configs.config_dir(operator.directory))
        if has_configs and build.reads_binary_configs.value is False:
            return Item("the build reads none")
        file = kernel_configs.binary_config_path(operator.directory, operator.name, soc)
        return Item("yes", file) if self._tree.is_file(file) else Item("none; it is optional")

    def _readme(self, operator: Operator, soc: str) -> Item:
        table = read_product_table(self._tree, operator.directory)
        if soc in table.grants:
            return Item("√", table.file, table.grants[soc])
        if soc in table.denials:
            return Item("×", table.file, table.denials[soc], is_missing=soc in operator.socs)
        if table.problem:
            return Item("the table cannot be read", table.file, table.problem.line)
        if soc in table.unmarked:
            return Item("no plain mark", table.file, table.unmarked[soc])
        return Item("no row")


def _kernel_item(entry: KernelEntry) -> Item:
    if entry.path:
        return Item(entry.path, entry.file, entry.line)
    if entry.problems:
        return Item("cannot tell", entry.problems[0].file, entry.problems[0].line)
    if entry.candidates:
        return Item(f"one of {', '.join(entry.candidates)}", entry.file, entry.line)
    if entry.wanted:
        return Item(f"there is no {entry.wanted}", entry.file, entry.line, is_missing=True)
    return Item("it has none")


def _built_item(built: Built, needs_kernel: bool) -> Item:
    answer = {True: "yes", False: "no", None: "cannot tell"}[built.value]
    return Item(
        f"{answer}: {built.reason}", built.file, built.line, needs_kernel and built.value is False
    )


def _doubts(configured: Configured) -> Iterator[Problem]:
    """Why the sources may be others."""
    yield from configured.problems
    yield from filter(None, (keyed.mismatch for keyed in keyed_calls(configured.own)))
    if configured.doubt and not configured.entry:
        yield configured.doubt
    for call in configured.own.assumed_calls:
        message = f"{call.name}() is not defined in this tree, so only its tiling is known"
        yield Problem(call.file, call.line, message)
    for source in configured.sources:
        if source.doubt:
            what = "which sources are" if ANYTHING in source.path else f"whether {source.path} is"
            yield Problem(source.file, source.line, f"cannot tell {what} compiled: {source.doubt}")
