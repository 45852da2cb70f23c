"""The SoC table in force in a repository."""

import re

from opscan.cmake.script import CMAKE_FILE, Script
from opscan.cmake.syntax import CMakeSyntaxError, commands, parse
from opscan.cmake.values import Opaque, Word
from opscan.config import CONFIG_FILE, Config
from opscan.errors import OpscanError
from opscan.socs import SocTable
from opscan.tree import Tree, Unreadable

ARCH_VARIABLES = "cmake/soc_arch_variables.cmake"
_BUILD_SCRIPT = "build.sh"
_SOCS = "ASCEND_ALL_COMPUTE_UNIT"
_ARCHS = "SOC_TO_ARCH_VALUES"


def understands_archs(tree: Tree) -> bool:
    return tree.has_entry(ARCH_VARIABLES)


def load_table(tree: Tree, config: Config) -> SocTable:
    if understands_archs(tree):
        table = _from_arch_variables(tree)
    else:
        listed = _listed_at_root(tree)
        table = SocTable.shipped().with_socs(listed or _listed_in_script(tree), CMAKE_FILE if listed else _BUILD_SCRIPT)
    return table.with_archs(config.archs, CONFIG_FILE).with_socs(config.extra_socs, CONFIG_FILE)


def _from_arch_variables(tree: Tree) -> SocTable:
    script = Script(tree)
    script.run_file(ARCH_VARIABLES)
    if script.errors:
        raise OpscanError(f"cannot read the SoC table: {script.errors[0]}")
    lists = []
    for name in (_SOCS, _ARCHS):
        value = script.variables.get(name)
        if value is None or isinstance(value, Opaque):
            cause = f"line {value.line}: {value.reason}" if value else "it is never set"
            raise OpscanError(f"cannot read {name} from {ARCH_VARIABLES}: {cause}")
        lists.append([word.text for word in value])
    socs, archs = lists
    if len(socs) != len(archs):
        raise OpscanError(f"{ARCH_VARIABLES}: {_SOCS} has {len(socs)} names, but {_ARCHS} has {len(archs)}")
    # An empty string stands for a SoC that has no arch yet.
    arch_of = {soc: arch.lower() or None for soc, arch in zip(socs, archs, strict=True) if soc}
    return SocTable(arch_of, dict.fromkeys(arch_of, ARCH_VARIABLES))


def _listed_at_root(tree: Tree) -> list[str]:
    """The names only add to the known SoCs, so a root CMakeLists.txt that cannot be read changes no answer."""
    try:
        text = tree.text(CMAKE_FILE)
        parsed = parse(text) if _SOCS in text else []
    except (Unreadable, CMakeSyntaxError):
        return []
    names: list[Word] = []
    script = Script(tree)
    for command in commands(parsed, "set", "list"):
        script.run([command], CMAKE_FILE)
        value = script.variables.get(_SOCS, ())
        names += () if isinstance(value, Opaque) else value
    return [word.text for word in names if word.text]


def _listed_in_script(tree: Tree) -> list[str]:
    """The oldest trees name their SoCs only where build.sh checks its --soc."""
    try:
        text = tree.text(_BUILD_SCRIPT)
    except Unreadable:
        return []
    array = re.search(r"""^SUPPORT_COMPUTE_UNIT_SHORT=\(([\w\s"']*)\)""", text, re.MULTILINE)
    return re.findall(r"\w+", array[1]) if array else []
