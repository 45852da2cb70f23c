"""A baseline lists findings that a repository has accepted. See docs/reference/checks.md."""

import json
import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import ExitStack
from typing import Literal, NamedTuple, TypedDict

from opscan.checks.finding import ERROR, WARNING, Finding, Rule
from opscan.errors import OpscanError
from opscan.layout.directories import KERNEL_OPTIONS
from opscan.tree import Tree
from opscan.tree.disk import DiskTree
from opscan.tree.local import read_input, read_settings, real_path
from opscan.tree.staging import stage

RULE = Rule(
    "unused-baseline-entry",
    WARNING,
    "An entry of the baseline matches no finding.",
    why="""The fault was fixed, or its file has moved. If the entry stays, it hides the fault when
    it comes back. A run reports an entry only if it applied the entry's rule to its operator or
    file.""",
    example=(
        '{"rule": "unknown-soc", "file": "math/abs/CMakeLists.txt", '
        '"operator": "math/abs", "subject": "ascend95"}'
    ),
    remedy="Delete the entry, or write the baseline again with `--write-baseline`.",
)

FORMAT_VERSION = 1

_WHAT = "the baseline"
_START_OF_ENTRY = re.compile(r'"rule"\s*:')


class Entry(NamedTuple):
    """What identifies a finding while lines move and messages change.

    One entry accepts one finding.
    """

    rule: str
    file: str
    operator: str
    subject: str

    @classmethod
    def of(cls, finding: Finding) -> "Entry":
        operator = finding.operator or ""
        if finding.file.endswith(KERNEL_OPTIONS):
            # Operators of both trees can share an entry of that file, and a run may see either.
            operator = ""
        return cls(finding.rule, finding.file, operator, finding.subject)


class Accepted(NamedTuple):
    """An entry, and how bad its finding may be."""

    entry: Entry
    severity: str = ERROR
    faults: tuple[str, ...] | None = None  # None accepts any
    line: int = 1  # in the baseline

    @classmethod
    def of(cls, finding: Finding) -> "Accepted":
        return cls(Entry.of(finding), finding.severity, finding.faults or None)

    def worsening(self, finding: Finding) -> str | None:
        faults = finding.faults if self.faults is None else self.faults
        return finding.worsening(self.severity, faults)

    def stored(self) -> dict[str, object]:
        stored: dict[str, object] = self.entry._asdict()
        if self.severity != ERROR:
            stored["severity"] = self.severity
        if self.faults:
            stored["faults"] = self.faults
        return stored


class _StoredName(TypedDict):
    rule: str
    file: str
    operator: str
    subject: str


class _StoredEntry(_StoredName, total=False):
    """Older releases neither write nor read these keys, so the format is still the first."""

    severity: Literal["error", "warning"]
    faults: tuple[str, ...]


class _StoredBaseline(TypedDict):
    version: Literal[1]
    entries: list[_StoredEntry]


class Baseline(NamedTuple):
    file: str = ""  # from the root
    entries: Sequence[Accepted] = ()

    def subtract_from(
        self, findings: Iterable[Finding], worse: Collection[Finding] = ()
    ) -> list[Finding]:
        """The findings that no entry accepts.

        If several findings are alike, the first ones are accepted. `worse` has those that are
        worse than at a merge base, which an entry accepts only if it names their faults.
        """
        spare: dict[Entry, list[Accepted]] = defaultdict(list)
        # The entries for warnings come first, so that those for errors are left to errors.
        for accepted in sorted(self.entries, key=lambda accepted: accepted.severity == ERROR):
            spare[accepted.entry].append(accepted)
        left = []
        for finding in findings:
            alike = spare[Entry.of(finding)]
            if finding in worse and finding.faults:
                alike = [accepted for accepted in alike if accepted.faults]
            if fitting := [accepted for accepted in alike if not accepted.worsening(finding)]:
                spare[Entry.of(finding)].remove(fitting[0])
            elif alike and finding not in worse:
                left.append(finding.got_worse(alike[0].worsening(finding) or ""))
            else:
                left.append(finding)
        return left

    def unused_by(self, findings: Iterable[Finding]) -> "Baseline":
        """The entries that stand for none of the findings."""
        spare = Counter(map(Entry.of, findings))
        entries = []
        for accepted in self.entries:
            if spare[accepted.entry]:
                spare[accepted.entry] -= 1
            else:
                entries.append(accepted)
        return Baseline(self.file, entries)


def load(tree: Tree, configured: str, given: str | None, target: str | None) -> Baseline:
    """The baseline that a run starts from.

    `configured` is a path in the tree. `given` and `target` are the files that the user named to be
    read and to be written. The target is read first, so that it loses no entry, and so that a file
    which is no baseline is never overwritten.
    """
    if target and _has_content(target):
        return _read_named(tree, target)
    source = given or (configured and tree.absolute(configured))
    if not source or (target and real_path(target) == real_path(source)):
        return Baseline()
    if given:
        return _read_named(tree, given)
    text = read_settings(tree, tree.from_root(source), _WHAT)
    return _parse(text, tree, source)


def write(tree: Tree, path: str, entries: Iterable[Accepted]) -> Baseline:
    """Writes one entry a line, sorted, so that changes to the file merge well.

    The old file stays until the new one is complete.
    """
    ordered = sorted(entries, key=lambda accepted: (accepted.entry.file, accepted.entry))
    lines = ",".join(f"\n    {json.dumps(accepted.stored())}" for accepted in ordered)
    text = f'{{\n  "version": {FORMAT_VERSION},\n  "entries": [{lines}\n  ]\n}}\n'
    target = real_path(path)
    try:
        with ExitStack() as cleanup:
            os.replace(stage(target, text.encode(), cleanup), target)
    except OSError as error:
        raise OpscanError(f"cannot write the baseline {path}: {error.strerror}") from None
    return _parse(text, tree, path)


def _has_content(target: str) -> bool:
    disk = DiskTree(".")
    path = disk.from_root(target)
    if not disk.exists(path):
        return False
    if not disk.is_file(path):
        raise OpscanError(f"cannot write the baseline {target}: not a regular file")
    return bool(read_input(target, _WHAT))


def _read_named(tree: Tree, path: str) -> Baseline:
    return _parse(read_input(path, _WHAT), tree, path)


def _parse(text: str, tree: Tree, path: str) -> Baseline:
    """The path is absolute, or starts at the current directory."""
    import msgspec  # A run without a baseline need not load it.

    try:
        # msgspec's own parser refuses the escapes of a file name that is not UTF-8.
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise OpscanError(f"the baseline {path} is not valid JSON: {error}") from None
    match content:
        case {"version": int(version)} if version > FORMAT_VERSION:
            raise OpscanError(
                f"the baseline {path} has version {version}, which is too new; upgrade opscan"
            )
    try:
        stored = msgspec.convert(content, _StoredBaseline)
    except msgspec.ValidationError as error:
        raise OpscanError(f"{path} is not a baseline as --write-baseline writes: {error}") from None
    lines = _lines_of_entries(text, len(stored["entries"]))
    file = tree.resolve(tree.from_root(os.path.abspath(path)))
    return Baseline(file, list(map(_accepted, stored["entries"], lines)))


def _accepted(stored: _StoredEntry, line: int) -> Accepted:
    entry = Entry(stored["rule"], stored["file"], stored["operator"], stored["subject"])
    return Accepted(entry, stored.get("severity", ERROR), stored.get("faults"), line)


def _lines_of_entries(text: str, count: int) -> list[int]:
    lines: list[int] = []
    for number, line in enumerate(text.split("\n"), 1):
        lines += [number] * len(_START_OF_ENTRY.findall(line))
    # JSON can spell a key with escapes, and then the search misses it.
    return (lines + [1] * count)[:count]
