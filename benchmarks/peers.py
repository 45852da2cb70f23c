"""Times opscan beside its peers on a git checkout.

usage: python benchmarks/peers.py CHECKOUT [ROUNDS]
ripgrep, ast-grep and the checkout's own scripts/ci/gen_ops_soc.py take part if they are there.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import OPSCAN, measure, show

import opscan

SOC = "ascend950"
SUPPORTS = ["supports", "--soc", SOC]
UPSTREAM = (
    "import sys; sys.path.insert(0, 'scripts/ci'); "
    f"import gen_ops_soc; gen_ops_soc.main('.', '{SOC}', 8)"
)


def whole_tree(checkout: Path) -> dict[str, list[str]]:
    commands = {"opscan supports": [OPSCAN, *SUPPORTS]}
    if shutil.which("rg"):
        commands["ripgrep"] = ["rg", "-l", "-g", "*_def.cpp", "-F", f'AddConfig("{SOC}"', "."]
    if (checkout / "scripts/ci/gen_ops_soc.py").exists():
        commands["regex script"] = [sys.executable, "-B", "-c", UPSTREAM]
    if shutil.which("ast-grep"):
        commands["ast-grep"] = [
            "ast-grep",
            "run",
            "-l",
            "cpp",
            "--globs",
            "*_def.cpp",
            "-p",
            "$A.AddConfig($$$B)",
        ]
    return commands


def one_operator(operator: str) -> dict[str, list[str]]:
    return {
        "import click": [sys.executable, "-c", "import click"],
        "opscan supports OP": [OPSCAN, *SUPPORTS, operator],
        "opscan show OP": [OPSCAN, "show", operator],
        "opscan check OP": [OPSCAN, "check", operator],
    }


def other_commands(checkout: Path, list_of_changes: str) -> dict[str, list[str]]:
    log = [
        "git",
        "log",
        "-1",
        "--format=%H",
        "--diff-filter=M",
        "--",
        ":(glob)*/*/op_host/*_def.cpp",
    ]
    commit = subprocess.check_output(log, cwd=checkout, text=True).strip()
    return {
        "supports": [OPSCAN, *SUPPORTS],
        "supports --rev HEAD": [OPSCAN, *SUPPORTS, "--rev", "HEAD"],
        "diff, the last commit": [OPSCAN, "diff", "HEAD~1", "HEAD"],
        "diff, the last edit of a definition": [OPSCAN, "diff", f"{commit}~1", commit],
        "matrix": [OPSCAN, "matrix", "--soc", SOC, "--shards", "8"],
        "affected, one header": [OPSCAN, "affected", "-f", list_of_changes],
        "show": [OPSCAN, "show", "--format", "json", "--lenient"],
        "check": [OPSCAN, "check"],
    }


def main(checkout: Path, rounds: int) -> None:
    print("Every operator")
    show(measure(whole_tree(checkout), checkout, rounds), against="opscan supports")

    supporting = [operator.path for operator in opscan.operators(checkout) if SOC in operator.socs]
    from_the_middle = supporting[len(supporting) // 2 :]
    operator = next(path for path in from_the_middle if any((checkout / path).rglob("*.h")))
    print(f"One operator, {operator}")
    show(measure(one_operator(operator), checkout, rounds), against="import click")

    with tempfile.NamedTemporaryFile("w") as changes:
        header = min((checkout / operator).rglob("*.h"))
        print(header.relative_to(checkout), file=changes, flush=True)
        print("Other commands")
        fewer_rounds = max(rounds // 5, 3)  # These take seconds each.
        show(
            measure(other_commands(checkout, changes.name), checkout, fewer_rounds),
            against="supports",
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("checkout", type=Path)
    parser.add_argument("rounds", type=int, nargs="?", default=25)
    arguments = parser.parse_args()
    main(arguments.checkout.resolve(), arguments.rounds)
