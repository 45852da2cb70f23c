"""The baseline: findings that a repository has accepted for now. docs/checks.md describes the file."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from typing import NamedTuple

from opscan.checks.finding import WARNING, Finding, Rule
from opscan.errors import OpscanError
from opscan.repo.kernel_configs import KERNEL_OPTIONS
from opscan.tree import Tree
from opscan.tree.disk import DiskTree
from opscan.tree.local import read_input, read_settings, real_path
from opscan.tree.staging import stage

RULE = Rule(
    "unused-baseline-entry",
    WARNING,
    "An entry of the baseline matches no finding.",
    why="""The fault was mended, or its file has moved. Left there, the entry would hide the fault's return. It is
    reported only by a run that applied its rule to its operator or file.""",
    example='{"rule": "unknown-soc", "file": "math/abs/CMakeLists.txt", "operator": "math/abs", "subject": "ascend95"}',
    remedy="Delete the entry, or write the baseline again with `--write-baseline`.",
)

FORMAT_VERSION = 1


class Entry(NamedTuple):
    """What identifies a finding while lines move and messages change. One entry accepts one finding."""

    rule: str
    file: str
    operator: str
    subject: str

    @classmethod
    def of(cls, finding: Finding) -> "Entry":
        # Operators of both trees can share an entry of that file, and a run may see either.
        operator = None if finding.file == KERNEL_OPTIONS else finding.operator
        return cls(finding.rule, finding.file, operator or "", finding.subject)


def read(path: str, tree: Tree | None = None) -> list[tuple[Entry, int]]:
    """The entries, each with its line. The file is one of the tree, or else one that the user named."""
    text = read_settings(tree, tree.from_root(path), "the baseline") if tree else read_input(path, "the baseline")
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise OpscanError(f"the baseline {path} is not valid JSON: {error}") from None
    version, items = (content.get("version"), content.get("entries")) if isinstance(content, dict) else (None, None)
    if type(version) is int and version > FORMAT_VERSION:
        raise OpscanError(f"the baseline {path} has version {version}, which is too new; upgrade opscan")
    if version != FORMAT_VERSION or not isinstance(items, list):
        raise OpscanError(f'{path} is not a baseline: it needs "version" and "entries", as --write-baseline writes')
    lines = [number for number, line in enumerate(text.split("\n"), 1) for _ in re.findall(r'"rule"\s*:', line)]
    entries = []
    for index, item in enumerate(items):
        values = [item.get(key) for key in Entry._fields] if isinstance(item, dict) else []
        texts = [each for each in values if isinstance(each, str)]
        if len(texts) != len(Entry._fields):
            raise OpscanError(f"the baseline {path}: entry {index + 1} needs the strings {', '.join(Entry._fields)}")
        entries.append((Entry(*texts), lines[index] if index < len(lines) else 1))
    return entries


def old_entries(accepted: str, target: str | None, tree: Tree | None) -> list[tuple[Entry, int]]:
    """What a run starts from. A target is read first, so that neither its entries nor some other file are lost."""
    disk = DiskTree(".")
    if target and disk.exists(disk.from_root(target)):
        if not disk.is_file(disk.from_root(target)):
            raise OpscanError(f"cannot write the baseline {target}: not a regular file")
        if read_input(target, "the baseline"):
            return read(target)
    if not accepted or (target and real_path(target) == real_path(accepted)):
        return []
    return read(accepted, tree)


def subtract(
    findings: Sequence[Finding], entries: Sequence[tuple[Entry, int]]
) -> tuple[list[Finding], list[tuple[Entry, int]]]:
    """The findings that no entry accepts, and the entries that accept no finding."""
    left = Counter(entry for entry, _ in entries)
    new, unused = [], []
    for finding in findings:
        if left[entry := Entry.of(finding)]:
            left[entry] -= 1
        else:
            new.append(finding)
    for entry, line in reversed(entries):
        if left[entry]:
            left[entry] -= 1
            unused.append((entry, line))
    return new, unused


def write(path: str, entries: Iterable[Entry]) -> None:
    """One entry a line, sorted, so that changes merge well. The old file stays until the new one is whole."""
    ordered = sorted(entries, key=lambda each: (each.file, each))
    lines = ",".join(f"\n    {json.dumps(each._asdict())}" for each in ordered)
    target = real_path(path)
    text = f'{{\n  "version": {FORMAT_VERSION},\n  "entries": [{lines}\n  ]\n}}\n'
    try:
        with ExitStack() as cleanup:
            os.replace(stage(target, text.encode(), cleanup), target)
    except OSError as error:
        raise OpscanError(f"cannot write the baseline {path}: {error.strerror}") from None
