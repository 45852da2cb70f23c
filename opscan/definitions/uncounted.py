"""The files that define or register an operator in a place where opscan does not count them."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from opscan.config import CONFIG_FILE
from opscan.cpp.opdef import sdk
from opscan.cpp.text.comments import mask
from opscan.definitions.inventory import Inventory
from opscan.definitions.operator import Operator, file_stem
from opscan.facts import Problem
from opscan.layout.directories import (
    AI_CPU_DIR,
    DEFINITION_SUFFIX,
    KERNEL_DIR,
    OperatorDir,
)
from opscan.tree import Unreadable, source_text
from opscan.tree.paths import is_within, join, parent
from opscan.tree.roles import NOT_BUILT, SHARED_CODE
from opscan.tree.suffixes import HEADERS, SOURCE_SUFFIXES

_SIGNS = tuple(word.encode() for word in (*sdk.FILE_SCOPE_MACROS, sdk.BY_NAME))
_DEFINES = re.compile(rf"\b(?:{'|'.join(sorted(sdk.FILE_SCOPE_MACROS))})\s*\(")
_REGISTERS = re.compile(
    rf"""
      \b {sdk.CORE_ACCESSOR} \s*\(\s*\) \s*\.\s* {sdk.BY_NAME} \s*\(
    | \b {sdk.BY_ARCH} \s*\(
    """,
    re.VERBOSE,
)
_MACRO_DEFINITION = re.compile(r"^[ \t]*#[ \t]*define(?:[^\n\\]|\\(?s:.))*", re.MULTILINE)


class Uncounted(NamedTuple):
    file: str
    line: int
    reason: str  # completes "it is not counted, because"
    remedy: str  # empty if it is right not to count it
    is_suspect: bool  # False for samples, vendored code and definitions for the AI CPU

    @property
    def explanation(self) -> str:
        sentence = f"{self.file} is not counted, because {self.reason}"
        return f"{sentence}; {self.remedy}" if self.remedy else sentence


def uncounted_definitions(
    inventory: Inventory, directory: OperatorDir | None = None
) -> list[Uncounted]:
    """Those of the whole repository, or of one operator without its samples."""
    if directory is None:
        return _judge_all(inventory, inventory.layout.all_files())
    layout = inventory.layout
    files = set(layout.files(directory.path, NOT_BUILT))
    if not _has_definition(inventory, directory):
        files.update(layout.files(layout.host_dir(directory.path)))
    found = _judge_all(inventory, files.difference(_files_read(inventory, directory)))
    return [uncounted for uncounted in found if inventory.directory_of(uncounted.file) == directory]


def misplaced_definitions(inventory: Inventory, operators: Iterable[Operator]) -> list[Problem]:
    """Warnings for those of the operators whose only `_def.cpp` is in a place that is not read."""
    warnings = []
    for operator in operators:
        if operator.has_definition:
            continue
        skipping = (*NOT_BUILT, AI_CPU_DIR)
        files = inventory.layout.files(operator.directory, skipping, (DEFINITION_SUFFIX,))
        for found in _judge_all(inventory, files):
            if found.is_suspect:
                message = f"this definition does not count, as {found.reason}; {found.remedy}"
                warnings.append(Problem(found.file, found.line, message))
    return warnings


def stray_definitions(inventory: Inventory) -> list[Uncounted]:
    """The suspect ones outside all operators, as in a category named common/."""
    layout = inventory.layout
    operators = {
        directory.path
        for directory in layout.walk(with_vendored=True)
        if not directory.is_tentative
    }
    files = []
    waiting = ["."]
    while waiting:
        directory = waiting.pop()
        names, file_names = layout.entries(directory)
        files += [join(directory, name) for name in file_names]
        below = [
            join(directory, name)
            for name in names
            if name not in NOT_BUILT and not name.startswith(".")
        ]
        waiting += [
            path for path in below if path not in operators and not layout.is_vendored(path)
        ]
    found = _judge_all(inventory, files)
    return [
        stray for stray in found if stray.is_suspect and inventory.directory_of(stray.file) is None
    ]


def _judge_all(inventory: Inventory, files: Iterable[str]) -> list[Uncounted]:
    judged = [_judge(inventory, file) for file in files if _may_define(file)]
    return sorted(uncounted for uncounted in judged if uncounted)


def _may_define(file: str) -> bool:
    """Kernel headers are half of a repository's code, and no host compiler reads them."""
    return file.lower().endswith(SOURCE_SUFFIXES) or (
        file.endswith(HEADERS) and f"/{KERNEL_DIR}/" not in file
    )


def _judge(inventory: Inventory, file: str) -> Uncounted | None:
    try:
        content = inventory.tree.read(file)
        if not file.endswith(DEFINITION_SUFFIX) and not any(sign in content for sign in _SIGNS):
            return None
        holder = inventory.directory_of(file)
        if holder is not None and file in _files_read(inventory, holder):
            return None
        code = _code(source_text(content))
    except Unreadable:
        return None
    line = _line_of_definition(inventory, file, code)
    if line is None:
        return None
    skipped = inventory.layout.first_skipped(parent(file))
    if skipped and not _holds_own_code(inventory, skipped, holder):
        return _in_skipped_directory(inventory, file, line, skipped)
    if holder is None:
        return _outside_operators(inventory, file, line)
    if AI_CPU_DIR in file.split("/") and not _REGISTERS.search(code):
        return Uncounted(
            file, line, "it runs on the AI CPU, and registers no SoC", "", is_suspect=False
        )
    return _misplaced(inventory, file, line, holder)


def _files_read(inventory: Inventory, directory: OperatorDir) -> Iterator[str]:
    for operator in inventory.operators_in(directory):
        for scan in operator.scans:
            yield from (scan.file, *scan.headers)
    for host in inventory.layout.host_dirs(directory.path):
        yield from inventory.sources_read(host, directory.name)


def _code(text: str) -> str:
    """The text with blanks for its comments, strings and macro definitions, at the same offsets."""
    return _MACRO_DEFINITION.sub(lambda macro: " " * len(macro[0]), mask(text))


def _line_of_definition(inventory: Inventory, file: str, code: str) -> int | None:
    match = _DEFINES.search(code)
    # A header that only registers is a helper, which counts for the definitions that include it.
    if match is None and not file.endswith(HEADERS):
        match = _REGISTERS.search(code)
    if match is not None:
        return inventory.tree.text(file).count("\n", 0, match.start()) + 1
    if file.endswith(DEFINITION_SUFFIX) and "#include" in code:
        # A macro of a header may make the whole definition.
        definitions = inventory.scanner.scan_if_it_may_define(file).definitions
        return min((definition.line for definition in definitions), default=None)
    return None


def _holds_own_code(inventory: Inventory, skipped: str, holder: OperatorDir | None) -> bool:
    """Whether a skipped directory, such as op_host/common/, holds real code."""
    layout = inventory.layout
    if holder is None or layout.is_configured_out(skipped) or layout.is_vendored(skipped):
        return False
    is_in_host = any(is_within(skipped, host) for host in layout.host_dirs(holder.path))
    if os.path.basename(skipped) in SHARED_CODE:
        return is_in_host or holder.path != "."
    # It is hardly a sample if the operator has no other definition.
    return is_in_host and not _has_definition(inventory, holder)


def _has_definition(inventory: Inventory, directory: OperatorDir) -> bool:
    return any(operator.has_definition for operator in inventory.operators_in(directory))


def _in_skipped_directory(inventory: Inventory, file: str, line: int, skipped: str) -> Uncounted:
    layout = inventory.layout
    if layout.is_configured_out(parent(file)):
        reason = f"skip-dirs in {CONFIG_FILE} leaves out {skipped}/"
        return Uncounted(file, line, reason, "remove it from skip-dirs", is_suspect=False)
    name = os.path.basename(skipped)
    if layout.is_vendored(skipped):
        reason = f"{skipped}/ is vendored"
    else:
        reason = f"a directory named {name}/ holds no operators"
    holder = inventory.directory_of(file, in_skipped=True)
    remedy = ""
    if holder is not None and any(is_within(file, host) for host in layout.host_dirs(holder.path)):
        remedy = (
            f'to count it, add operator-dirs = ["{holder.path}"] under [layout] in {CONFIG_FILE}'
        )
    is_suspect = bool(remedy) and name in SHARED_CODE and not layout.is_vendored(file)
    return Uncounted(file, line, reason, remedy, is_suspect)


def _outside_operators(inventory: Inventory, file: str, line: int) -> Uncounted:
    host = inventory.layout.host_names[0]
    directory = parent(file)
    # In `pick/host/pick_def.cpp`, the directory of the file is the host directory in all but name.
    if file_stem(file) == os.path.basename(parent(directory)):
        directory = parent(directory)
    remedy = f"move it into {join(directory, host)}/"
    if "/" in file:
        name = os.path.basename(parent(file))
        remedy += f', or add host-dirs = ["{name}"] under [layout] in {CONFIG_FILE}'
    if file.endswith(HEADERS):
        return Uncounted(file, line, "it is a header outside every operator", "", is_suspect=False)
    return Uncounted(file, line, f"it is in no {host}/ directory", remedy, is_suspect=True)


def _misplaced(inventory: Inventory, file: str, line: int, holder: OperatorDir) -> Uncounted:
    host = inventory.layout.host_dir(holder.path)
    expected = f"{host}/{holder.name or '<operator>'}{DEFINITION_SUFFIX}"
    if file.endswith(HEADERS):
        reason = "no definition of its operator includes this header"
        has_definition = _has_definition(inventory, holder)
        return Uncounted(
            file, line, reason, f"include it from {expected}", is_suspect=not has_definition
        )
    if not is_within(file, host):
        reason = f"it is outside {host}/"
    elif not file.endswith(SOURCE_SUFFIXES):
        reason = "the end of its name is not in lower case"
    elif inventory.layout.first_skipped(parent(file)) or "/op_api/" in file or "/config/" in file:
        reason = f"definitions are not looked for in {parent(file)}/"
    else:
        reason = "definitions are not looked for in an operator's tiling and shape code"
    remedy = f"move the definition to {expected}"
    if holder.path == ".":
        remedy = f"move the file into {host}/"
    return Uncounted(file, line, reason, remedy, is_suspect=True)
