"""Copies the model's binary config, and marks the new SoC's product in the README."""

import re

from opscan.definitions.kernel_configs import BINARY_SUFFIX, config_dir
from opscan.definitions.readme import has_product, mark_supported, read_product_table
from opscan.editing.edits import Edit, Unsafe
from opscan.port.job import Job

_KEY_SUFFIX = "_simplified_key.ini"


def port_binary_config(job: Job) -> None:
    """Other files of the model's directory hold tuning data, or have names that no build reads."""
    operator = job.operator
    top = config_dir(operator.directory)
    names = [
        name
        for name in sorted(job.repository.layout.entries(f"{top}/{job.model}")[1])
        if name in (operator.name + BINARY_SUFFIX, operator.name + _KEY_SUFFIX)
        or (name.endswith((BINARY_SUFFIX, _KEY_SUFFIX)) and not operator.is_flat)
    ]
    # A config of its own shows that somebody has chosen the binaries of the new SoC.
    if any(job.draft.tree.has_entry(f"{top}/{job.soc}/{name}") for name in names):
        return
    if names and job.build.reads_binary_configs.value is not False:
        for name in names:
            copy = f"{top}/{job.soc}/{name}"
            job.draft.copy(f"{top}/{job.model}/{name}", copy)
            if name.endswith(_KEY_SUFFIX):
                _rename_own_key(job, copy)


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
