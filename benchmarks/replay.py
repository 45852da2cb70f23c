"""Replays the last commits in a scratch clone, and compares `affected` with selection by path.

usage: python benchmarks/replay.py CHECKOUT [COMMITS]
"""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from timing import OPSCAN

OPERATOR_PARTS = ("op_host", "op_kernel", "op_api", "op_graph", "op_kernel_aicpu", "framework")
NO_OPERATORS = {
    "3rd",
    "build",
    "cmake",
    "common",
    "docs",
    "examples",
    "scripts",
    "tests",
    "third_party",
}


class Outcome(NamedTuple):
    by_path: set[str]
    selected: set[str]
    is_complete: bool
    lacks_job: bool  # an operator's file changed, and the matrix of its tree is empty


def git(clone: Path, *arguments: str) -> str:
    return subprocess.check_output(["git", *arguments], cwd=clone, text=True)


def opscan(clone: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [OPSCAN, *arguments, "--base", "HEAD~1"], cwd=clone, capture_output=True, text=True
    )


def select_by_path(clone: Path) -> set[str]:
    """Worked out apart from opscan, so that it can also show what opscan misses."""
    operators = set()
    changed = git(clone, "diff", "--name-only", "--no-renames", "-z", "HEAD~1")
    for file in map(Path, changed.split("\0")):
        if file.suffix in (".md", ".rst") or "docs" in file.parts:
            continue
        for directory in reversed(file.parents[:-1]):
            if directory.name in NO_OPERATORS:
                break
            if any((clone / directory / part).is_dir() for part in OPERATOR_PARTS):
                operators.add(str(directory))
                break
    return operators


def has_job(clone: Path, experimental: bool) -> bool:
    tree = ["--experimental"] if experimental else []
    return bool(json.loads(opscan(clone, "matrix", *tree).stdout)["include"])


def replay(clone: Path, commit: str) -> Outcome:
    git(clone, "checkout", "-qf", commit)
    done = opscan(clone, "affected", "--format", "json")
    selected = {
        operator["path"].partition("/op_host/")[0]
        for operator in json.loads(done.stdout)["operators"]
    }
    by_path = select_by_path(clone)
    trees = {"experimental" in Path(operator).parts for operator in by_path}
    lacks_job = not all(has_job(clone, experimental) for experimental in trees)
    if by_path - selected or done.returncode or lacks_job:
        print(commit, "missed", sorted(by_path - selected), "lacks a job:", lacks_job, done.stderr)
    return Outcome(by_path, selected, done.returncode == 0, lacks_job)


def print_sizes(label: str, sizes: list[int]) -> None:
    high = sorted(sizes)[len(sizes) * 9 // 10 - 1]
    print(f"{label:9} median {statistics.median(sizes):g}, 90th percentile {high}")


def main(checkout: Path, count: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        clone = Path(scratch)
        git(clone, "clone", "-q", "--shared", str(checkout), ".")
        newest = ("--first-parent", "--min-parents=1", f"-{count}", "HEAD")
        commits = git(clone, "rev-list", *newest).split()
        outcomes = [replay(clone, commit) for commit in commits]
    print_sizes("by path", [len(outcome.by_path) for outcome in outcomes])
    print_sizes("affected", [len(outcome.selected) for outcome in outcomes])
    counts = {
        "select more": sum(bool(outcome.selected - outcome.by_path) for outcome in outcomes),
        "miss an operator": sum(bool(outcome.by_path - outcome.selected) for outcome in outcomes),
        "lack a job": sum(outcome.lacks_job for outcome in outcomes),
        "are incomplete": sum(not outcome.is_complete for outcome in outcomes),
    }
    print(
        f"{len(outcomes)} commits:",
        ", ".join(f"{number} {what}" for what, number in counts.items()),
    )


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve(), int(sys.argv[2]) if sys.argv[2:] else 200)
