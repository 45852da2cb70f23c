"""The SoC table that is in force in a repository."""

import re
from contextlib import suppress

from opscan.cmake import CMAKE_FILE, CMakeSyntaxError, Command, commands, parse
from opscan.config import CONFIG_FILE, Config
from opscan.errors import OpscanError
from opscan.layout.roles import classify
from opscan.socs import SocTable
from opscan.tree import Tree, Unreadable
from opscan.tree.paths import join, parent
from opscan.tree.patterns import glob

ARCH_VARIABLES = "cmake/soc_arch_variables.cmake"
_BUILD_SCRIPT = "build.sh"
_SOCS = "ASCEND_ALL_COMPUTE_UNIT"
_ARCHS = "SOC_TO_ARCH_VALUES"
_CHANGES_SOCS = re.compile(
    rf"""
    ^[ \t]* (?i: set[ \t]*\( | list[ \t]*\(\s*\w+\s )   # set( or list(APPEND
    \s* {_SOCS} \s [^()]* \)
    """,
    re.MULTILINE | re.VERBOSE,
)
_PLAIN_LIST = re.compile(r"(?:[a-z][a-z\d_]*(?:;[a-z][a-z\d_]*)*)?")
_SOCS_IN_SCRIPT = re.compile(r"""^SUPPORT_COMPUTE_UNIT_SHORT=\(([\w\s"']*)\)""", re.MULTILINE)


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
    return bool(_listed_in_cmake(tree, join(directory, CMAKE_FILE)))


def _own_table(tree: Tree, directory: str) -> SocTable | None:
    """The table of the build in that directory. None if it names no SoCs."""
    arch_variables = join(directory, ARCH_VARIABLES)
    if tree.has_entry(arch_variables):
        return read_arch_variables(tree, arch_variables)
    for name, read in ((CMAKE_FILE, _listed_in_cmake), (_BUILD_SCRIPT, _listed_in_script)):
        file = join(directory, name)
        if listed := read(tree, file):
            return SocTable.shipped().with_socs(listed, file)
    return None


def read_arch_variables(tree: Tree, file: str) -> SocTable:
    """The table as CMake has it, without what opscan.toml sets."""
    socs, archs = _spelled_out(tree, file) or _computed(tree, file)
    if len(socs) != len(archs):
        raise OpscanError(f"{file}: {_SOCS} has {len(socs)} names, but {_ARCHS} has {len(archs)}")
    # An empty string stands for a SoC that has no arch yet.
    arch_of = {soc: arch.lower() or None for soc, arch in zip(socs, archs, strict=True) if soc}
    return SocTable(arch_of, dict.fromkeys(arch_of, file))


def _spelled_out(tree: Tree, file: str) -> tuple[list[str], list[str]] | None:
    """The two lists, if the file plainly spells each of them out once.

    Every command needs the table, and loading the CMake interpreter would slow down its start.
    """
    parsed = _parsed(tree, file)
    if any(command.name not in ("set", "list") for command in parsed):
        return None
    lists = []
    for name in (_SOCS, _ARCHS):
        changes = _changes_of(name, parsed)
        if len(changes) != 1 or (words := _plain_words(changes[0])) is None:
            return None
        lists.append(words)
    return lists[0], lists[1]


def _computed(tree: Tree, file: str) -> tuple[list[str], list[str]]:
    from opscan.cmake import Opaque, Script

    script = Script(tree)
    script.run_file(file)
    if script.errors:
        raise OpscanError(f"cannot read the SoC table: {script.errors[0]}")
    lists = []
    for name in (_SOCS, _ARCHS):
        value = script.value(name)
        if value is None:
            raise OpscanError(f"cannot read {name} from {file}: it is never set")
        if isinstance(value, Opaque):
            raise OpscanError(f"cannot read {name} from {file}: line {value.line}: {value.reason}")
        lists.append([word.text for word in value])
    return lists[0], lists[1]


def _listed_in_cmake(tree: Tree, file: str) -> list[str]:
    """The names of every branch of the file.

    They only add to the known SoCs, so they need not be complete.
    """
    try:
        text = tree.text(file)
    except Unreadable:
        return []
    # Parsing only the commands that matter spares every run most of a long file.
    wanted = "\n".join(_CHANGES_SOCS.findall(text))
    if not wanted:
        return []
    if "#" not in wanted and "#[" not in text:
        with suppress(CMakeSyntaxError):
            plain = [_plain_words(change) for change in parse(wanted)]
            if None not in plain:
                return [name for words in plain for name in words or () if name]

    from opscan.cmake import Script

    names: list[str] = []
    script = Script(tree)
    for command in commands(_parsed(tree, file), "set", "list"):
        script.run([command], file)
        names += filter(None, script.texts(_SOCS) or ())
    return names


def _parsed(tree: Tree, file: str) -> list[Command]:
    try:
        return parse(tree.text(file))
    except (Unreadable, CMakeSyntaxError):
        return []


def _changes_of(name: str, parsed: list[Command]) -> list[Command]:
    """The set() and list() commands that may change a variable."""
    changes = []
    for command in commands(parsed, "set", "list"):
        if name in [argument.text for argument in command.arguments]:
            changes.append(command)
    return changes


def _plain_words(command: Command) -> list[str] | None:
    """The list that a set() gives, if it needs no evaluation."""
    texts = [argument.text for argument in command.arguments[1:]]
    if "CACHE" in texts:
        texts = texts[: texts.index("CACHE")]
    if command.name != "set" or not all(map(_PLAIN_LIST.fullmatch, texts)):
        return None
    return [word for text in texts for word in text.split(";")]


def _listed_in_script(tree: Tree, file: str) -> list[str]:
    """The oldest trees name their SoCs only where build.sh checks its --soc."""
    try:
        array = _SOCS_IN_SCRIPT.search(tree.text(file))
    except Unreadable:
        return []
    if array is None:
        return []
    return re.findall(r"\w+", array[1])
