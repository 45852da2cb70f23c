"""The JSON files that steer kernel builds: an operator's binary configs, and the tree's ascendc_config.json."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from opscan.facts import Problem
from opscan.repo.layout import HOST_DIR, Layout
from opscan.tree import Tree, Unreadable
from opscan.tree.paths import join

KERNEL_OPTIONS = "scripts/kernel/binary_config/ascendc_config.json"
BINARY_SUFFIX = "_binary.json"

_JSON_BYTES = 32 * 1024 * 1024
_BETWEEN_ENTRIES = re.compile(r"[\s,]*")


class Malformed(Exception):
    """A JSON file that cannot be read, or has not the shape that the build expects."""

    def __init__(self, file: str, line: int, message: str) -> None:
        super().__init__(message)
        self.problem = Problem(file, line, message)


class KernelOptions(NamedTuple):
    """One entry of ascendc_config.json."""

    type: str
    compute_units: tuple[str, ...]  # names of SoCs or archs
    content: dict[str, Any]
    line: int
    text: str  # as written; the build searches it for a SoC's name

    def auto_sync(self, soc: str) -> object:
        """The setting for one SoC, or None. An entry gives one for all, or a table by SoC."""
        setting = self.content.get("auto_sync")
        return setting.get(soc) if isinstance(setting, dict) else setting


class BinaryConfig(NamedTuple):
    file: str
    type: str | None
    type_line: int
    binaries: int


def config_dir(operator_directory: str) -> str:
    return join(operator_directory, f"{HOST_DIR}/config")


def binary_config_path(operator_directory: str, name: str, soc: str) -> str:
    """The one file that the build reads for an operator and a SoC."""
    return f"{config_dir(operator_directory)}/{soc}/{name}{BINARY_SUFFIX}"


def binary_config_files(layout: Layout, operator_directory: str) -> dict[str, list[str]]:
    """The paths of all `*_binary.json`, by the name of their directory. Directories of tuning data have none."""
    top = config_dir(operator_directory)
    found = {}
    for soc in sorted(layout.entries(top)[0]):
        _, names = layout.entries(f"{top}/{soc}")
        if files := [f"{top}/{soc}/{name}" for name in sorted(names) if name.endswith(BINARY_SUFFIX)]:
            found[soc] = files
    return found


def read_binary_config(tree: Tree, file: str) -> BinaryConfig:
    text = _read(tree, file)
    content = _parse(text, file)
    if not isinstance(content, dict) or not isinstance(binaries := content.get("op_list", []), list):
        raise Malformed(file, 1, 'must be an object with "op_type" and a list "op_list"')
    op_type = content.get("op_type")
    line = text.count("\n", 0, max(text.find('"op_type"'), 0)) + 1
    return BinaryConfig(file, op_type if isinstance(op_type, str) else None, line, len(binaries))


def read_kernel_options(tree: Tree, file: str = KERNEL_OPTIONS) -> list[KernelOptions]:
    """The entries in order; none if the tree has no such file."""
    return parse_kernel_options(_read(tree, file), file) if tree.has_entry(file) else []


def parse_kernel_options(text: str, file: str = KERNEL_OPTIONS) -> list[KernelOptions]:
    if not isinstance(_parse(text, file), list):
        raise Malformed(file, 1, "must be a list of entries")
    entries = []
    for content, line, written in _elements(text):
        units = content.get("compute_units", []) if isinstance(content, dict) else None
        if not (isinstance(units, list) and all(isinstance(each, str) for each in (content.get("name"), *units))):
            raise Malformed(file, line, 'an entry must have a "name", and a list of names in "compute_units"')
        entries.append(KernelOptions(content["name"], tuple(units), content, line, written))
    return entries


def _elements(text: str) -> Iterator[tuple[Any, int, str]]:
    """Each element of a valid JSON list, with its line and its text."""
    decoder = json.JSONDecoder()
    end, line, counted = text.index("[") + 1, 1, 0
    while (gap := _BETWEEN_ENTRIES.match(text, end)) and text[start := gap.end()] != "]":
        content, end = decoder.raw_decode(text, start)
        line, counted = line + text.count("\n", counted, start), start
        yield content, line, text[start:end]


def _read(tree: Tree, file: str) -> str:
    try:
        return tree.text(file, _JSON_BYTES)
    except Unreadable as error:
        raise Malformed(file, 1, str(error)) from None


def _parse(text: str, file: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise Malformed(file, error.lineno, f"is not valid JSON: {error.msg}") from None
    except (RecursionError, ValueError):
        raise Malformed(file, 1, "is not usable JSON: it nests too deeply, or holds an endless number") from None
