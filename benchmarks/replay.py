"""Replays a repository's last commits in a scratch clone, and compares `affected` with selection by path.

usage: python benchmarks/replay.py CHECKOUT [COMMITS]
"""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import OPSCAN

OPERATOR_PARTS = ("op_host", "op_kernel", "op_api", "op_graph", "op_kernel_aicpu", "framework")
NO_OPERATORS = {"build", "cmake", "common", "docs", "examples", "scripts", "tests", "third_party"}


def by_path(clone: Path, files: list[str]) -> set[str]:
    """Worked out apart from opscan, so that it can also show what opscan misses."""
    operators = set()
    for file in map(Path, files):
        if file.suffix not in (".md", ".rst") and "docs" not in file.parts:
            above = [each for each in file.parents[:-1] if NO_OPERATORS.isdisjoint(each.parts)]
            holders = [each for each in above if any((clone / each / part).is_dir() for part in OPERATOR_PARTS)]
            operators.update(map(str, holders[-1:]))
    return operators


def main(checkout: str, count: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:

        def git(*arguments: str) -> str:
            return subprocess.check_output(["git", *arguments], cwd=scratch, text=True)

        git("clone", "-q", "--shared", checkout, ".")
        sizes: dict[str, list[int]] = {"by path": [], "affected": []}
        missed = wider = incomplete = 0
        for commit in git("rev-list", "--first-parent", "--min-parents=1", f"-{count}", "HEAD").split():
            git("checkout", "-qf", commit)
            command = [OPSCAN, "affected", "--base", f"{commit}~1", "--format", "json"]
            done = subprocess.run(command, cwd=scratch, capture_output=True, text=True)
            selected = {each["path"].partition("/op_host/")[0] for each in json.loads(done.stdout)["operators"]}
            touched = by_path(Path(scratch), git("diff", "--name-only", "--no-renames", "-z", "HEAD~1").split("\0"))
            sizes["by path"].append(len(touched))
            sizes["affected"].append(len(selected))
            missed, wider = missed + bool(touched - selected), wider + bool(selected - touched)
            incomplete += bool(done.returncode)
            if touched - selected or done.returncode:
                print(commit, "missed", sorted(touched - selected), done.stderr)
    for name, each in sizes.items():
        print(f"{name:9} median {statistics.median(each):g}, 90th percentile {sorted(each)[len(each) * 9 // 10 - 1]}")
    print(f"{len(each)} commits: {wider} select more, {missed} miss an operator, {incomplete} are incomplete")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(str(Path(sys.argv[1]).resolve()), int(sys.argv[2]) if sys.argv[2:] else 200)
