"""Repeats the model's settings in the build's ascendc_config.json."""

import json
from collections.abc import Iterable, Iterator
from functools import lru_cache

from opscan.builds.kernels import AUTO_SYNC, SOURCE, KernelCall, kernel_calls
from opscan.builds.option_search import searches_by_arch
from opscan.definitions.json_places import Member, members
from opscan.definitions.kernel_configs import (
    BY_SOC_KEYS,
    KernelOptions,
    Malformed,
    parse_kernel_options,
)
from opscan.definitions.operator import Operator
from opscan.editing.edits import Edit, Unsafe
from opscan.model import Repository
from opscan.port.job import Job
from opscan.tree import Tree, Unreadable

_UNITS = "compute_units"
_UNDERSTOOD = ("name", _UNITS, *BY_SOC_KEYS)


def port_kernel_options(job: Job) -> None:
    file = job.build.kernel_options
    entries = entries_of(job.draft.tree, file, job.operator)
    of_model = entries_for(job.repository, entries, job.model, file)
    for entry in entries_for(job.repository, entries, job.soc, file):
        if entry not in of_model:
            if of_model:
                job.note(file, entry.line, f"{job.soc} keeps an entry of its own")
            return
    edits: list[Edit] = []
    for entry in of_model:
        if _is_replaced_by_cmake(job, entry):
            continue
        text = job.draft.tree.text(file)
        line_start = len(text) - len(text.split("\n", entry.line - 1)[-1])
        edits += _entry_edits(job, entry, text, text.index(entry.text, line_start))
    if edits:
        job.draft.edit(file, edits)


def lacking_settings(
    repository: Repository, entry: KernelOptions, soc: str, model: str, file: str
) -> dict[str, str]:
    """By name, the settings that an entry gives the model and not the SoC, defaults apart."""
    is_found = entries_for(repository, [entry], soc, file)
    own = _settings(repository, entry, soc) if is_found else {}
    of_model = _settings(repository, entry, model)
    return {name: value for name, value in of_model.items() if value and name not in own}


def replaced_settings(calls: Iterable[KernelCall]) -> set[str]:
    """The build takes these from the operator's CMake, and then does not look at the entry's."""
    names = set()
    for each in calls:
        if each.options and SOURCE in each.call.keywords:
            names.add("compile_options")
        if [word.text.lower() for word in each.call.after(AUTO_SYNC)] == ["false"]:
            names.add("auto_sync")
    return names


def _settings(repository: Repository, entry: KernelOptions, soc: str) -> dict[str, str]:
    """Those that the entry has for a SoC. The text is empty if it is the default."""
    settings = {}
    for name in BY_SOC_KEYS:
        value = entry.content.get(name)
        if isinstance(value, dict):
            value = value.get(soc, value.get(repository.table.arch_of(soc)))
        if isinstance(value, list):
            settings[name] = " ".join(map(str, value))
        elif value is not None:
            settings[name] = f"{name}=false" if value is False else ""
    return settings


def _is_replaced_by_cmake(job: Job, entry: KernelOptions) -> bool:
    """Whether the entry would give the SoC nothing that the edited CMake does not give it.

    Only a macro that takes a kernel source stands in for a whole entry. In other builds the
    entry also picks the mode of the simplified key, even if it has no setting.
    """
    repository, directory = job.repository, job.operator.directory
    if any(value for name, value in entry.content.items() if name not in _UNDERSTOOD):
        return False
    configured = job.build.runs.quickly(directory, job.soc, job.draft.tree)
    calls = kernel_calls(configured.own, job.soc, repository.table)
    lacking = lacking_settings(repository, entry, job.soc, job.model, job.build.kernel_options)
    has_macro = any(SOURCE in each.call.keywords for each in calls)
    return has_macro and lacking.keys() <= replaced_settings(calls)


def entries_of(tree: Tree, file: str, operator: Operator) -> list[KernelOptions]:
    """Raises Unsafe if the file may have an entry for the operator, and cannot be read."""
    if not tree.has_entry(file):
        return []
    try:
        text = tree.text(file)
        types = operator.types
        if not any(f'"{name}"' in text for name in types):
            return []
        return [entry for entry in parse_kernel_options(text, file) if entry.type in types]
    except Unreadable as error:
        raise Unsafe(file, 1, f"the file {error}") from None
    except Malformed as error:
        raise Unsafe(file, error.problem.line, f"the file {error}") from None


def entries_for(
    repository: Repository, entries: list[KernelOptions], soc: str, file: str
) -> list[KernelOptions]:
    """Those that name the SoC, or its arch if the build searches for that too."""
    arch = repository.table.arch_of(soc)
    return [
        entry
        for entry in entries
        if soc in entry.compute_units or (arch in entry.compute_units and by_arch(repository, file))
    ]


@lru_cache(maxsize=1)
def by_arch(repository: Repository, file: str) -> bool:
    return searches_by_arch(repository.layout, repository.builds.of(file).directory, file)


def _entry_edits(job: Job, entry: KernelOptions, text: str, start: int) -> Iterator[Edit]:
    """The entry stays on its line, because the build searches the file line by line."""
    table = job.repository.table
    name = json.dumps(job.soc)
    is_found = entries_for(job.repository, [entry], job.soc, job.build.kernel_options)
    for setting in members(text, start):
        if setting.key == _UNITS and not is_found:
            units = list(members(text, setting.start))
            unit = next((each for each in units if each.value == job.model), units[-1])
            yield Edit(unit.end, unit.end, f", {name}")
        elif isinstance(setting.value, dict):
            by_name = {each.key: each for each in members(text, setting.start)}
            if _value_for(by_name, job.soc, table.arch_of(job.soc)):
                continue
            if value := _value_for(by_name, job.model, table.arch_of(job.model)):
                yield Edit(value.end, value.end, f", {name}: {text[value.start : value.end]}")


def _value_for(by_name: dict[int | str, Member], soc: str, arch: str | None) -> Member | None:
    return by_name.get(soc) or by_name.get(arch or soc)
