"""The SoC table that is in force in a repository.

Every command needs the table, and CMake calls some for each operator. So the readers of CMake and
of shell scripts are imported only where a file has to be read.
"""

import re
from functools import partial

from opscan.config import CONFIG_FILE, Config
from opscan.errors import OpscanError
from opscan.socs import SocTable
from opscan.tree import Tree
from opscan.tree.paths import join, parent
from opscan.tree.patterns import glob
from opscan.tree.roles import classify
from opscan.tree.suffixes import CMAKE_FILE

ARCH_VARIABLES = "cmake/soc_arch_variables.cmake"
_BUILD_SCRIPT = "build.sh"
SOCS_IN_CMAKE = "ASCEND_ALL_COMPUTE_UNIT"
_ARCHS = "SOC_TO_ARCH_VALUES"
_SETS_SOCS = re.compile(rf"^[ \t]*(?i:set)[ \t]*\(\s*{SOCS_IN_CMAKE}\s", re.MULTILINE)
SOCS_IN_SCRIPT = "SUPPORT_COMPUTE_UNIT_SHORT"


def understands_archs(tree: Tree) -> bool:
    """Whether the tree has a table of archs of its own."""
    return tree.has_entry(arch_variables_file(tree))


def arch_variables_file(tree: Tree) -> str:
    """The file that holds the tree's own table of archs, or that would hold it."""
    return join(_table_directory(tree), ARCH_VARIABLES)


def load_table(tree: Tree, config: Config) -> SocTable:
    """The tree's own table or the shipped one, with what opscan.toml sets on top."""
    table = _own_table(tree, ".")
    if table is None and (directory := _only_build_with_table(tree)):
        table = _own_table(tree, directory)
    table = table or SocTable.shipped()
    return table.with_archs(config.archs, CONFIG_FILE).with_socs(config.extra_socs, CONFIG_FILE)


def parse_configured_soc(table: SocTable, typed: str, key: str) -> str:
    """A SoC as the user wrote it under a key of opscan.toml."""
    try:
        return table.parse_soc(typed)
    except OpscanError as error:
        raise OpscanError(f"{CONFIG_FILE}: {key}: {error}") from None


def _table_directory(tree: Tree) -> str:
    if tree.has_entry(ARCH_VARIABLES) or _own_table(tree, ".") is not None:
        return "."
    return _only_build_with_table(tree) or "."


def _only_build_with_table(tree: Tree) -> str | None:
    """A build below the root speaks for the repository, unless another one has a table too.

    The table is needed before any operator is read, so only the top two levels are searched.
    """
    found = []
    for pattern in ("[!.]*/cmake", "[!.]*/[!.]*/cmake"):
        directories = [parent(path) for path in glob(tree, pattern)]
        own = [directory for directory in directories if not classify(directory)]
        found = [directory for directory in own if _has_table(tree, directory)]
        if found:
            break
    if len(found) == 1:
        return found[0]
    return None


def _has_table(tree: Tree, directory: str) -> bool:
    if tree.has_entry(join(directory, ARCH_VARIABLES)):
        return True
    return _SETS_SOCS.search(tree.text_or_empty(join(directory, CMAKE_FILE))) is not None


def _own_table(tree: Tree, directory: str) -> SocTable | None:
    """The table of the build in that directory. None if it names no SoCs."""
    arch_variables = join(directory, ARCH_VARIABLES)
    if tree.has_entry(arch_variables):
        return read_arch_variables(tree, arch_variables)
    if _has_table(tree, directory):
        file = join(directory, CMAKE_FILE)
        return SocTable.shipped().with_socs_on_demand(partial(_listed_in_cmake, tree, file), file)
    file = join(directory, _BUILD_SCRIPT)
    if listed := _listed_in_script(tree, file):
        return SocTable.shipped().with_socs(listed, file)
    return None


def table_in_cmake(tree: Tree, directory: str) -> SocTable | None:
    """The table of archs that the CMake of the build in a directory has."""
    file = join(directory, ARCH_VARIABLES)
    return read_arch_variables(tree, file) if tree.is_file(file) else None


def read_arch_variables(tree: Tree, file: str) -> SocTable:
    """The table as CMake has it, without what opscan.toml sets."""
    from opscan.builds.single_file import lists_set_by

    socs, archs = lists_set_by(tree, parent(parent(file)), file, (SOCS_IN_CMAKE, _ARCHS))
    if len(socs) != len(archs):
        raise OpscanError(
            f"{file}: {SOCS_IN_CMAKE} has {len(socs)} names, but {_ARCHS} has {len(archs)}"
        )
    # An empty string stands for a SoC that has no arch yet.
    arch_of = {soc: arch.lower() or None for soc, arch in zip(socs, archs, strict=True) if soc}
    return SocTable(arch_of, dict.fromkeys(arch_of, file))


def _listed_in_cmake(tree: Tree, file: str) -> list[str]:
    """The names of every branch of the file.

    They only add to the known SoCs, so they need not be complete.
    """
    from opscan.builds.single_file import read_alone

    words = read_alone(tree, parent(file), file).variable(SOCS_IN_CMAKE)
    return [word.text for word in words if word.text.isidentifier()]


def _listed_in_script(tree: Tree, file: str) -> list[str]:
    """The oldest trees name their SoCs only where build.sh checks its --soc."""
    text = tree.text_or_empty(file)
    if SOCS_IN_SCRIPT not in text:
        return []
    from opscan import shell

    arrays = [each for each in shell.parse(text).assignments if each.name == SOCS_IN_SCRIPT]
    return [word.text for array in arrays for word in array.words if word.text.isidentifier()]
