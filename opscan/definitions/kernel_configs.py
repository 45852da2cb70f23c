"""The JSON files that steer kernel builds: binary configs, and ascendc_config.json."""

import json
from functools import lru_cache
from typing import Any, NamedTuple

from opscan.definitions import json_places
from opscan.facts import Problem
from opscan.layout.directories import HOST_DIR, KERNEL_OPTIONS, Layout
from opscan.tree import Tree, Unreadable
from opscan.tree.paths import join

BINARY_SUFFIX = "_binary.json"
# In an entry of ascendc_config.json, these may have a value for each SoC.
BY_SOC_KEYS = ("auto_sync", "compile_options")
JSON_BYTES = 32 * 1024 * 1024


class Malformed(Exception):
    """A JSON file that cannot be read, or that does not have the shape which the build expects."""

    def __init__(self, file: str, line: int, message: str) -> None:
        super().__init__(message)
        self.problem = Problem(file, line, message)


class KernelOptions(NamedTuple):
    """One entry of ascendc_config.json."""

    type: str
    compute_units: tuple[str, ...]  # names of SoCs or archs
    content: dict[str, Any]
    line: int
    text: str  # as written, because the build searches it for a SoC's name

    def auto_sync(self, soc: str) -> object:
        """The setting for one SoC, or None.

        An entry has one value for all SoCs, or one for each.
        """
        setting = self.content.get("auto_sync")
        if isinstance(setting, dict):
            return setting.get(soc)
        return setting


class BinaryConfig(NamedTuple):
    """A `*_binary.json`. It has an entry for each kernel binary that is built for one SoC."""

    file: str
    type: str | None
    entries: list[Any]  # the content of "op_list", unchecked
    text: str
    optional_input_mode: object = None

    @property
    def binaries(self) -> int:
        return len(self.entries)

    @property
    def type_line(self) -> int:
        return self.line_of("op_type")

    def line_of(self, *path: int | str) -> int:
        """The line of a value, such as `line_of("op_list", 0, "attrs")`.

        This reads the text again.
        """
        return json_places.line_of(self.text, *path)


def config_dir(operator_directory: str) -> str:
    return join(operator_directory, f"{HOST_DIR}/config")


def binary_config_path(operator_directory: str, name: str, soc: str) -> str:
    """The one file that the build reads for an operator and a SoC."""
    return f"{config_dir(operator_directory)}/{soc}/{name}{BINARY_SUFFIX}"


@lru_cache(maxsize=1)
def binary_config_files(layout: Layout, operator_directory: str) -> dict[str, list[str]]:
    """The paths of all `*_binary.json`, by the name of their directory.

    Directories of tuning data have none.
    """
    top = config_dir(operator_directory)
    found = {}
    for soc in sorted(layout.entries(top)[0]):
        names = layout.entries(f"{top}/{soc}")[1]
        files = [f"{top}/{soc}/{name}" for name in sorted(names) if name.endswith(BINARY_SUFFIX)]
        if files:
            found[soc] = files
    return found


# Several rules ask about one directory in turn. Keeping more would hold megabytes for nothing.
@lru_cache(maxsize=1)
def binary_configs(layout: Layout, operator_directory: str) -> dict[str, BinaryConfig | Problem]:
    """Each binary config of an operator directory by its path, or why it cannot be read."""
    configs: dict[str, BinaryConfig | Problem] = {}
    for files in binary_config_files(layout, operator_directory).values():
        for file in files:
            try:
                configs[file] = read_binary_config(layout.tree, file)
            except Malformed as error:
                configs[file] = error.problem
    return configs


def read_binary_config(tree: Tree, file: str) -> BinaryConfig:
    text = _read(tree, file)
    content = _parse(text, file)
    if not isinstance(content, dict) or not isinstance(content.get("op_list", []), list):
        raise Malformed(file, 1, 'must be an object with "op_type" and a list "op_list"')
    op_type = content.get("op_type")
    if not isinstance(op_type, str):
        op_type = None
    return BinaryConfig(
        file, op_type, content.get("op_list", []), text, content.get("optional_input_mode")
    )


def read_kernel_options(tree: Tree, file: str = KERNEL_OPTIONS) -> list[KernelOptions]:
    """The entries in order. There are none if the tree has no such file."""
    if not tree.has_entry(file):
        return []
    return parse_kernel_options(_read(tree, file), file)


@lru_cache(maxsize=2)  # Each operator asks for its entries.
def parse_kernel_options(text: str, file: str = KERNEL_OPTIONS) -> list[KernelOptions]:
    if not isinstance(_parse(text, file), list):
        raise Malformed(file, 1, "must be a list of entries")
    entries = []
    line = 1
    counted_to = 0
    for _, content, start, end in json_places.members(text):
        line += text.count("\n", counted_to, start)
        counted_to = start
        if not _is_options_entry(content):
            raise Malformed(
                file, line, 'an entry must have a "name", and a list of names in "compute_units"'
            )
        units = tuple(content.get("compute_units", []))
        entries.append(KernelOptions(content["name"], units, content, line, text[start:end]))
    return entries


def _is_options_entry(content: object) -> bool:
    if not isinstance(content, dict) or not isinstance(content.get("name"), str):
        return False
    units = content.get("compute_units", [])
    return isinstance(units, list) and all(isinstance(unit, str) for unit in units)


def _read(tree: Tree, file: str) -> str:
    try:
        return tree.text(file, JSON_BYTES)
    except Unreadable as error:
        raise Malformed(file, 1, str(error)) from None


def _parse(text: str, file: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise Malformed(file, error.lineno, f"is not valid JSON: {error.msg}") from None
    except (RecursionError, ValueError):
        raise Malformed(
            file, 1, "is not usable JSON: it nests too deeply, or holds an endless number"
        ) from None
