"""Copies the model's binary config, and marks the new SoC's product in the README."""

import posixpath
import re

from opscan.definitions.kernel_configs import (
    BINARY_SUFFIX,
    BinaryConfig,
    binary_configs,
    config_dir,
)
from opscan.definitions.operator import config_names
from opscan.definitions.readme import has_product, mark_supported, read_product_table
from opscan.editing.edits import Edit, Unsafe
from opscan.facts import Problem
from opscan.port.job import Job

_KEY_SUFFIX = "_simplified_key.ini"


def port_binary_config(job: Job) -> None:
    operator = job.operator
    top = config_dir(operator.directory)
    present = sorted(job.repository.layout.entries(f"{top}/{job.model}")[1])
    if not present or job.build.reads_binary_configs.value is False:
        return
    names = _names_to_copy(job, present)
    pairs = {f"{top}/{job.model}/{name}": f"{top}/{job.soc}/{name}" for name in names}
    lacking = {file: copy for file, copy in pairs.items() if not job.draft.tree.has_entry(copy)}
    if not lacking:
        return
    configs = binary_configs(job.repository.layout, operator.directory)
    # A config that differs shows that somebody has chosen the binaries of the new SoC.
    for file, own in pairs.items():
        if own in configs and _content(configs[own]) != _content(configs[file]):
            left = ", ".join(map(posixpath.basename, lacking))
            job.note(own, 1, f"{job.soc} keeps a binary config of its own, so {left} is not copied")
            return
    for file, copy in lacking.items():
        if isinstance(problem := configs.get(file), Problem):
            raise Unsafe(*problem)
        job.draft.copy(file, copy)
        if file.endswith(_KEY_SUFFIX):
            _rename_own_key(job, copy)


def _names_to_copy(job: Job, present: list[str]) -> list[str]:
    """Other files of the model's directory hold tuning data, or have names that no build reads."""
    operator = job.operator
    stems = {operator.name} if operator.is_flat else config_names(operator)
    read = {stem + suffix for stem in stems for suffix in (BINARY_SUFFIX, _KEY_SUFFIX)}
    configs = [name for name in present if name.endswith(BINARY_SUFFIX)]
    if configs and read.isdisjoint(configs) and not operator.is_flat:
        message = "this config is not copied, as the build reads none of this name"
        job.note(f"{config_dir(operator.directory)}/{job.model}/{configs[0]}", 1, message)
    return [
        name
        for name in present
        if name in read or (name.endswith(_KEY_SUFFIX) and not operator.is_flat)
    ]


def _content(config: BinaryConfig | Problem) -> object:
    return config.entries if isinstance(config, BinaryConfig) else config


def _rename_own_key(job: Job, file: str) -> None:
    """Beside `default=0`, such a file may give a value for one SoC."""
    text = job.draft.tree.text(file)
    model, soc = (re.compile(rf"^{re.escape(each)}(?=\s*=)", re.M) for each in (job.model, job.soc))
    if not soc.search(text):
        job.draft.edit(file, [Edit(*key.span(), job.soc) for key in model.finditer(text)])


def port_readme(job: Job) -> None:
    """The README of a flat project is not about one operator."""
    if job.operator.is_flat or not has_product(job.soc):
        return
    table = read_product_table(job.draft.tree, job.operator.directory)
    if job.model in table.denials and job.soc not in table.grants:
        message = f"this row denies {job.model}, so {job.soc} is not marked either"
        job.note(table.file, table.denials[job.model], message)
        return
    try:
        mark_supported(job.draft, table.file, job.soc)
    except Unsafe as unsafe:
        job.notes.append(unsafe.remark.as_reason_for(f"{job.soc} is not marked"))
