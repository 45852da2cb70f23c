from collections.abc import Iterator
from functools import lru_cache
from itertools import permutations

from opscan.builds.kernels import (
    AUTO_SYNC,
    FOR_SOCS,
    KernelCall,
    calls_for_kernel,
    kernel_calls,
)
from opscan.checks.finding import WARNING, Finding, Rule
from opscan.definitions.kernel_configs import KernelOptions, Malformed, read_kernel_options
from opscan.definitions.operator import Operator
from opscan.editing.draft import Draft
from opscan.layout.directories import OperatorDir
from opscan.lookup.kernel_entry import kernel_entry
from opscan.model import Repository
from opscan.port.cmake import port_kernel_cmake
from opscan.port.job import Job
from opscan.port.kernel_options import (
    entries_for,
    lacking_settings,
    port_kernel_options,
    replaced_settings,
)
from opscan.port.mentions import is_named_in_cmake
from opscan.tree import Tree

RULE = Rule(
    "differs-from-sibling",
    WARNING,
    "A registered SoC lacks the kernel source or the options that another SoC of its arch has.",
    why="""SoCs of one arch run the same kernel. A SoC that is registered, and is then forgotten in
    the operator's CMake or in `ascendc_config.json`, gets the default entry file and the default
    options, and no build says so. A SoC that has settings of its own is not reported, and
    neither is a branch that only adds `-D` options for one SoC.""",
    example="add_kernel_sources(KERNEL_SRC arch35/abs.cpp COMPUTE_UNITS ascend950)  # no ascend350",
    remedy="""Add the SoC beside its sibling, as `opscan port` does. If it is meant to differ, give
    it a call or an entry of its own.""",
)


def check(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    table = repository.table
    for operator in repository.inventory.operators_in(directory):
        socs = sorted({registration.soc for registration in operator.registrations})
        found: dict[str, Finding] = {}
        for soc, sibling in permutations(socs, 2):
            if table.arch_of(soc) and table.arch_of(soc) == table.arch_of(sibling):
                for finding in _Pair(repository, operator, soc, sibling).findings():
                    found.setdefault(finding.subject, finding)
        yield from found.values()


class _Pair:
    def __init__(self, repository: Repository, operator: Operator, soc: str, sibling: str) -> None:
        self._repository = repository
        self._operator = operator
        self._soc = soc
        self._sibling = sibling
        self._build = repository.builds.of(operator.directory)

    def findings(self) -> Iterator[Finding]:
        if not self._plainly_has_all_calls() and self._is_named(self._sibling):
            yield from self._in_cmake(self._calls(self._soc), self._calls(self._sibling))
        yield from self._in_options_file()

    def _plainly_has_all_calls(self) -> bool:
        """A quick yes, which spares two runs of the build.

        Each call lists the SoC, or no SoC, or only SoCs of other archs.
        """
        table = self._repository.table
        other_archs = set(table.socs).difference(table.socs_of(table.arch_of(self._soc) or ""))
        written = self._build.runs.written(self._operator.directory, self._sibling)
        for call in calls_for_kernel(written):
            listed = [word for keyword in FOR_SOCS for word in call.after(keyword)]
            has_soc = any(word.text == self._soc and not word.doubt for word in listed)
            if call.doubt or not (has_soc or all(word.text in other_archs for word in listed)):
                return False
        return True

    def _in_cmake(self, own: list[KernelCall], others: list[KernelCall]) -> Iterator[Finding]:
        # A call that only this SoC has is its own choice, unless it merely fell into an else().
        own_places = {(each.call.file, each.call.line) for each in own}
        has_choice = own_places - {(each.call.file, each.call.line) for each in others}
        if has_choice and self._is_named(self._soc):
            return
        has_options = {option for each in own for option in _options(each)}
        for other in others:
            if (other.call.file, other.call.line) in own_places:
                continue
            lacks = []
            entry = other.source and self._entry(self._sibling, others)
            if entry and entry != self._entry(self._soc, own):
                lacks.append(f"the kernel source {entry}")
            options = [option for option in _options(other) if option not in has_options]
            if options and not _is_switch(other, options):
                lacks.append(f"the options {' '.join(options)}")
            if lacks:
                yield self._finding(other.call.file, other.call.line, lacks, "CMake")

    def _in_options_file(self) -> Iterator[Finding]:
        repository, file = self._repository, self._build.kernel_options
        types = self._operator.types
        entries = [entry for entry in _all_entries(repository.tree, file) if entry.type in types]
        own = entries_for(repository, entries, self._soc, file)
        for entry in entries_for(repository, entries, self._sibling, file):
            if own and entry not in own:
                continue
            lacks = lacking_settings(repository, entry, self._soc, self._sibling, file)
            for name in replaced_settings(self._calls(self._soc)) if lacks else ():
                lacks.pop(name, None)
            if lacks:
                options = [f"the options {' '.join(lacks.values())}"]
                yield self._finding(file, entry.line, options, "ascendc_config.json")

    def _is_named(self, soc: str) -> bool:
        repository = self._repository
        return is_named_in_cmake(repository.layout, repository.tree, self._operator.directory, soc)

    def _calls(self, soc: str) -> list[KernelCall]:
        configured = self._build.runs.quickly(self._operator.directory, soc)
        return kernel_calls(configured.own, soc, self._repository.table)

    def _entry(self, soc: str, calls: list[KernelCall]) -> str | None:
        return kernel_entry(self._repository, self._operator, soc, calls, []).path

    def _finding(self, file: str, line: int, lacks: list[str], where: str) -> Finding:
        message = f"{self._soc} lacks {' and '.join(lacks)}, which {self._sibling} gets here"
        finding = RULE.at(file, line, message, f"{self._soc} {where}", self._operator.path)
        operator = self._operator
        return finding.with_unsafe_fix(
            _fix, operator.path, operator.name, self._soc, self._sibling, where == "CMake"
        )


@lru_cache(maxsize=1)  # Each operator asks for its own.
def _all_entries(tree: Tree, file: str) -> list[KernelOptions]:
    try:
        return read_kernel_options(tree, file)
    except Malformed:
        return []  # malformed-file reports it.


def _options(kernel_call: KernelCall) -> list[str]:
    is_off = [word.text.lower() for word in kernel_call.call.after(AUTO_SYNC)] == ["false"]
    options = [word.text for word in kernel_call.options]
    return [*options, f"{AUTO_SYNC}=false"] if is_off else options


def _is_switch(kernel_call: KernelCall, options: list[str]) -> bool:
    """A branch that only defines a macro is how a kernel tells the SoCs of its arch apart."""
    lists_socs = any(kernel_call.call.after(keyword) for keyword in FOR_SOCS)
    return not lists_socs and all(option.startswith("-D") for option in options)


def _fix(draft: Draft, path: str, name: str, soc: str, sibling: str, is_in_cmake: bool) -> None:
    repository = Repository(draft.tree)
    inventory = repository.inventory
    for operator in inventory.operators_of(inventory.directories_under(path)):
        if (operator.path, operator.name) == (path, name):
            repository.builds.expect([operator.directory])
            step = port_kernel_cmake if is_in_cmake else port_kernel_options
            step(Job(repository, operator, soc, sibling, draft, []))
