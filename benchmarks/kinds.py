"""Replays the file lists of the last commits, and counts the kernel binaries that are planned.

usage: python benchmarks/kinds.py CHECKOUT PYTHON_OF_RELEASE [COMMITS]

Each list is judged on the checkout as it is, so the tree is read once for all commits.
The release must be one whose `matrix` has no `--kind`.
"""

import contextlib
import functools
import importlib
import io
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

# Without its old version, a change to this file would select every operator on both sides.
NEEDS_OLD_VERSION = "ascendc_config.json"
BUILD_FILE = re.compile(r"CMakeLists\.txt$|build\.sh$|cmake/")
DOCUMENTATION = re.compile(r"\.(?:md|rst|png|jpg)$|(?:^|/)docs/")
TREE_READERS = ("Ownership", "CMakeNeeds", "NamedFiles", "Dependencies", "IncludeGraph")
NEWER_READERS = ("Declarations", "SharedBuild", "Registrations", "FileKinds", "MarkedLists")


def file_lists(checkout: Path, count: int) -> dict[str, list[str]]:
    options = ("--first-parent", "-m", "--min-parents=1", "--no-renames", "--name-only")
    command = ["git", "-c", "core.quotePath=false", "log", *options, "--format=%x00%h", f"-{count}"]
    log = subprocess.check_output(command, cwd=checkout, text=True)
    commits = [list(filter(None, entry.split("\n"))) for entry in log.split("\0")[1:]]
    return {
        commit: [file for file in files if not file.endswith(NEEDS_OLD_VERSION)]
        for commit, *files in commits
    }


def once(make: Callable[..., Any]) -> Callable[..., Any]:
    made = []

    def first(*arguments: Any) -> Any:
        if not made:
            made.append(make(*arguments))
        return made[0]

    return first


def keep_the_tree_in_memory(is_release: bool) -> None:
    """What does not depend on the change is made once, and a change is traced once."""
    session: Any = importlib.import_module("opscan.cli.session").Session
    opening = session.repository
    session.repository = property(once(getattr(opening, "func", None) or opening.fget))
    tracing = importlib.import_module(f"opscan.{'planning' if is_release else 'affected'}.tracing")
    for name in (*TREE_READERS, *NEWER_READERS):
        if hasattr(tracing, name):
            setattr(tracing, name, once(getattr(tracing, name)))
    impact: Any = importlib.import_module("opscan.cli.impact")
    find, last = impact.find_affected, {}

    def find_once(repository: Any, changes: Any) -> Any:
        if changes.files not in last:
            last.clear()
            last[changes.files] = find(repository, changes)
        return last[changes.files]

    impact.find_affected = find_once
    if not is_release:
        catalog: Any = importlib.import_module("opscan.builds.catalog")
        catalog.Builds.expect = lambda *_: None


def ask(*arguments: str) -> str:
    from opscan.cli.group import run_command

    answer = io.StringIO()
    with contextlib.redirect_stdout(answer), contextlib.redirect_stderr(io.StringIO()):
        run_command([*arguments, "--lenient"])
    return answer.getvalue()


@functools.cache
def binaries(name: str, soc: str, experimental: bool) -> int:
    """Counted apart from opscan. An operator with no binary config counts as one."""
    configs = Path("experimental" if experimental else ".").glob(f"*/{name}/op_host/config/{soc}")
    files = [file for directory in configs for file in directory.glob("*_binary.json")]
    return sum(file.read_text(errors="replace").count('"bin_filename"') for file in files) or 1


def planned(changes: str, *options: str) -> int:
    total = 0
    for tree in ([], ["--experimental"]):
        for job in json.loads(ask("matrix", "-f", changes, *tree, *options))["include"]:
            total += sum(binaries(name, job["soc"], bool(tree)) for name in job["ops"].split(","))
    return total


def replay(lists: dict[str, list[str]], is_release: bool) -> dict[str, dict[str, int]]:
    """The release skips the commits that do not count for the comparison."""
    keep_the_tree_in_memory(is_release)
    outcomes = {}
    with tempfile.TemporaryDirectory() as scratch:
        changes = Path(scratch, "changes.txt")
        for commit, files in lists.items():
            # An existing file keeps a list of files that have moved since from being refused.
            changes.write_text("\n".join(["README.md", *files]))
            listed = str(changes)
            if is_release:
                outcomes[commit] = {"all": planned(listed)}
            elif ask("affected", "-f", listed, "--kind", "build"):
                outcomes[commit] = {"build": planned(listed, "--kind", "build", "--soc", "950")}
            else:
                kernel = planned(listed, "--kind", "kernel")
                outcomes[commit] = {"kernel": kernel, "any": kernel or planned(listed)}
    return outcomes


def main(release: str, count: int) -> None:
    lists = file_lists(Path(), count)
    ours = replay(lists, is_release=False)
    for commit, outcome in ours.items():
        left = [file for file in lists[commit] if not DOCUMENTATION.search(file)]
        if not any(outcome.values()) and (left := list(filter(os.path.exists, left))):
            print(commit, "has no job, and changes", *left[:6])
    ordinary = {
        commit: files
        for commit, files in lists.items()
        if "kernel" in ours[commit] and not any(map(BUILD_FILE.match, files))
    }
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    answer = subprocess.check_output(
        [release, __file__, "--as-release"], input=json.dumps(ordinary), env=environment, text=True
    )
    before = {commit: outcome["all"] for commit, outcome in json.loads(answer).items()}
    after = {commit: ours[commit]["kernel"] for commit in ordinary}
    print(f"{len(ordinary)} of {len(lists)} commits touch no file of the whole build")
    print(
        f"kernel binaries: release {sum(before.values()):,}, --kind kernel {sum(after.values()):,}"
    )
    print(f"{1 - sum(after.values()) / sum(before.values()):.0%} fewer; the largest plans:")
    for commit in sorted(after, key=lambda commit: -after[commit])[:6]:
        print(f"  {commit} {before[commit]:,} -> {after[commit]:,}")


if __name__ == "__main__":
    if sys.argv[1:] == ["--as-release"]:
        print(json.dumps(replay(json.load(sys.stdin), is_release=True)))
    elif len(sys.argv) in (3, 4):
        python = os.path.abspath(sys.argv[2])
        os.chdir(sys.argv[1])
        main(python, int(sys.argv[3]) if sys.argv[3:] else 200)
    else:
        sys.exit(__doc__)
