from collections.abc import Iterator, Sequence

from opscan.builds.facts import Word
from opscan.builds.keys import BY_ARCH, KERNEL_SOCS
from opscan.checks import renaming
from opscan.checks.binary_configs import build_may_read_them
from opscan.checks.finding import ERROR, Finding, Rule
from opscan.checks.kernel_options import readable_files
from opscan.checks.own_cmake import is_known, own_cmake
from opscan.checks.scope import Scope
from opscan.checks.sources import Sources
from opscan.definitions.kernel_configs import (
    BY_SOC_KEYS,
    KernelOptions,
    binary_config_files,
    config_dir,
)
from opscan.facts import Registration
from opscan.layout.directories import OperatorDir
from opscan.model import Repository
from opscan.socs import SocTable, is_arch_name
from opscan.tree.paths import is_within

RULE = Rule(
    "unknown-soc",
    ERROR,
    "A SoC name is not in the SoC table.",
    why="""The build compares names exactly, and says nothing of one that matches no SoC. A typo or
    an old name in a registration drops the operator for that chip. In CMake's keys it drops the
    tiling, and in the `COMPUTE_UNITS` of `add_kernel_sources` the kernel's source. As a directory
    under `op_host/config/` it drops the binary config. In `ascendc_config.json` it drops only the
    options, so there it is a warning.""",
    example='this->AICore().AddConfig("ascend910_95");  // the old name of ascend950',
    remedy="""Write the name that `opscan socs` lists. If the SoC is real and only the table lacks
    it, add it to `[archs]` or `extra-socs` in `opscan.toml`. `--fix --unsafe-fixes` replaces an
    old name in CMake and JSON, and never in a definition.""",
)


def check(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    yield from _in_registrations(repository, directory)
    yield from _in_tiling_keys(repository, directory)
    yield from _in_kernel_sources(repository, directory)
    yield from _in_config_directories(repository, directory)


def _in_registrations(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    sources = Sources(repository.tree)
    for operator in repository.inventory.operators_in(directory):
        for registration in operator.registrations:
            name = registration.soc
            if name not in repository.table:
                message = _message(name, "no build uses this registration", repository.table)
                yield RULE.at(*_spelt_at(sources, registration), message, name, operator.path)


def _in_tiling_keys(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    effect = "no build picks the tiling directory paired with it"
    cmake = own_cmake(repository, directory)
    for keyed in cmake.keyed_calls:
        for key in filter(is_known, keyed.keys):
            is_unknown = key.text not in repository.table and not is_arch_name(key.text)
            if is_unknown and cmake.is_reached(keyed.call.origin.file):
                message = _message(key.text, effect, repository.table)
                yield _at_word(repository.table, directory, key, keyed.keys, message)


def _in_kernel_sources(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    effect = "no build takes the kernel source and the options of this call"
    for call in own_cmake(repository, directory).calls("add_kernel_sources"):
        words = call.after(KERNEL_SOCS, [BY_ARCH])
        for word in filter(is_known, words):
            if not _is_soc_or_arch(word.text, repository.table):
                message = _message(word.text, effect, repository.table)
                yield _at_word(repository.table, directory, word, words, message)


def _at_word(
    table: SocTable, directory: OperatorDir, word: Word, listed: Sequence[Word], message: str
) -> Finding:
    finding = RULE.at(word.file, word.line, message, word.text, directory.path)
    new = table.new_name(word.text)
    # Other operators may read a file outside the directory.
    is_editable = word.start is not None and is_within(word.file, directory.path)
    if new and is_editable and all(other.text != new for other in listed):
        return finding.with_unsafe_fix(renaming.rename_word, word, new)
    return finding


def _in_config_directories(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    for name, files in binary_config_files(repository.layout, directory.path).items():
        if name not in repository.table and build_may_read_them(repository, directory):
            message = _message(
                name, f"no build reads the directory config/{name}", repository.table
            )
            finding = RULE.at(files[0], 1, message, name, directory.path)
            configs = config_dir(directory.path)
            new = repository.table.new_name(name)
            if new and not repository.tree.has_entry(f"{configs}/{new}"):
                directories = f"{configs}/{name}", f"{configs}/{new}"
                finding = finding.with_unsafe_fix(renaming.move_files, *directories)
            yield finding


def check_shared(repository: Repository, scope: Scope) -> Iterator[Finding]:
    """These are warnings, because the kernel is still built, with the default options."""
    table = repository.table
    for file, entries in readable_files(scope):
        for entry in entries:
            for name in _socs_named(entry):
                if not _is_soc_or_arch(name, table):
                    effect = f"no build takes what this entry sets for {entry.type} there"
                    message = _message(name, effect, table)
                    finding = RULE.at(file, entry.line, message, f"{entry.type} {name}")
                    if (new := table.new_name(name)) and new not in _socs_named(entry):
                        renamed = file, entry.line, name, new
                        finding = finding.with_unsafe_fix(renaming.rename_in_options, *renamed)
                    yield finding.as_warning()


def _socs_named(entry: KernelOptions) -> set[str]:
    names = set(entry.compute_units)
    for key in BY_SOC_KEYS:
        by_soc = entry.content.get(key)
        if isinstance(by_soc, dict):
            names.update(by_soc)
    return names


def _is_soc_or_arch(name: str, table: SocTable) -> bool:
    return name in table or bool(table.socs_of(name))


def _spelt_at(sources: Sources, registration: Registration) -> tuple[str, int]:
    if call := next(sources.calls_naming(registration), None):
        return call
    # A name that no call spells out stands in a list, a constant or a default value.
    files = [step.file for step in registration.via]
    for file in dict.fromkeys((*files, registration.file)):
        for number, line in enumerate(sources.code_lines(file), 1):
            if f'"{registration.soc}"' in line:
                return file, number
    return registration.file, registration.line


def _message(name: str, effect: str, table: SocTable) -> str:
    return f'"{name}" is not a known SoC, so {effect}; {_advice(name, table)}'


def _advice(name: str, table: SocTable) -> str:
    if socs := table.socs_of(name.lower()):
        return f"it is an arch, and a SoC is needed here: {' or '.join(socs)}"
    if renamed := table.new_name(name):
        return (
            "write its new name, "
            f"{renamed} (a tree that still builds the old one lists it in extra-socs)"
        )
    if suggestions := table.suggest(name):
        return f"did you mean {' or '.join(suggestions)}?"
    return "write one that `opscan socs` lists, or add it to extra-socs in opscan.toml"
