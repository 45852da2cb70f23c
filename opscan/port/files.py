"""Copies the model's binary config, and marks the new SoC's product in the README."""

from opscan.definitions.kernel_configs import BINARY_SUFFIX, config_dir
from opscan.definitions.readme import has_product, mark_supported, read_product_table
from opscan.editing.edits import Unsafe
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
            job.draft.copy(f"{top}/{job.model}/{name}", f"{top}/{job.soc}/{name}")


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
