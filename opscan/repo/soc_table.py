"""The SoC table that is in force in a repository."""

import re

from opscan.cmake import CMAKE_FILE, CMakeSyntaxError, Opaque, Script, commands, parse
from opscan.config import CONFIG_FILE, Config
from opscan.errors import OpscanError
from opscan.socs import SocTable
from opscan.tree import Tree, Unreadable

ARCH_VARIABLES = "cmake/soc_arch_variables.cmake"
_BUILD_SCRIPT = "build.sh"
_SOCS = "ASCEND_ALL_COMPUTE_UNIT"
_ARCHS = "SOC_TO_ARCH_VALUES"
_SOCS_IN_SCRIPT = re.compile(r"""^SUPPORT_COMPUTE_UNIT_SHORT=\(([\w\s"']*)\)""", re.MULTILINE)


def understands_archs(tree: Tree) -> bool:
    """Whether the tree has a table of archs of its own."""
    return tree.has_entry(ARCH_VARIABLES)


def load_table(tree: Tree, config: Config) -> SocTable:
    """The tree's own table or the shipped one, with what opscan.toml sets on top."""
    if understands_archs(tree):
        table = _from_arch_variables(tree)
    elif listed := _listed_at_root(tree):
        table = SocTable.shipped().with_socs(listed, CMAKE_FILE)
    else:
        table = SocTable.shipped().with_socs(_listed_in_script(tree), _BUILD_SCRIPT)
    return table.with_archs(config.archs, CONFIG_FILE).with_socs(config.extra_socs, CONFIG_FILE)


def _from_arch_variables(tree: Tree) -> SocTable:
    script = Script(tree)
    script.run_file(ARCH_VARIABLES)
    if script.errors:
        raise OpscanError(f"cannot read the SoC table: {script.errors[0]}")
    socs = _required_list(script, _SOCS)
    archs = _required_list(script, _ARCHS)
    if len(socs) != len(archs):
        counts = f"{_SOCS} has {len(socs)} names, but {_ARCHS} has {len(archs)}"
        raise OpscanError(f"{ARCH_VARIABLES}: {counts}")
    # An empty string stands for a SoC that has no arch yet.
    arch_of = {soc: arch.lower() or None for soc, arch in zip(socs, archs, strict=True) if soc}
    return SocTable(arch_of, dict.fromkeys(arch_of, ARCH_VARIABLES))


def _required_list(script: Script, name: str) -> list[str]:
    value = script.variables.get(name)
    if value is None:
        cause = "it is never set"
    elif isinstance(value, Opaque):
        cause = f"line {value.line}: {value.reason}"
    else:
        return [word.text for word in value]
    raise OpscanError(f"cannot read {name} from {ARCH_VARIABLES}: {cause}")


def _listed_at_root(tree: Tree) -> list[str]:
    """The names only add to the known SoCs, so a file that cannot be read changes no answer."""
    try:
        text = tree.text(CMAKE_FILE)
        if _SOCS not in text:
            return []
        parsed = parse(text)
    except (Unreadable, CMakeSyntaxError):
        return []
    names: list[str] = []
    script = Script(tree)
    # The commands run outside their if() blocks, so the names of every branch are collected.
    for command in commands(parsed, "set", "list"):
        script.run([command], CMAKE_FILE)
        value = script.variables.get(_SOCS, ())
        if not isinstance(value, Opaque):
            names += [word.text for word in value if word.text]
    return names


def _listed_in_script(tree: Tree) -> list[str]:
    """The oldest trees name their SoCs only where build.sh checks its --soc."""
    try:
        array = _SOCS_IN_SCRIPT.search(tree.text(_BUILD_SCRIPT))
    except Unreadable:
        return []
    if array is None:
        return []
    return re.findall(r"\w+", array[1])
