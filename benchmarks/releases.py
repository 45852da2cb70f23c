"""Times this opscan beside another installed one, on a git checkout.

usage: python benchmarks/releases.py CHECKOUT EXECUTABLE [ROUNDS]
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

from timing import OPSCAN, measure

import opscan

SOC = "ascend950"


def commits_that_edit_a_definition(checkout: Path) -> tuple[str, str]:
    """The last one, and the last that also edits an operator's CMake, so that builds are run."""

    def editing(pattern: str) -> list[str]:
        log = ["git", "log", "-100", "--format=%H", "--diff-filter=M", "--", f":(glob){pattern}"]
        return subprocess.check_output(log, cwd=checkout, text=True).split()

    commits, with_cmake = editing("*/*/op_host/*_def.cpp"), editing("*/*/CMakeLists.txt")
    return commits[0], next(filter(with_cmake.__contains__, commits), commits[0])


def questions(checkout: Path, changes: Path) -> dict[str, list[str]]:
    supporting = [operator.path for operator in opscan.operators(checkout) if SOC in operator.socs]
    from_the_middle = supporting[len(supporting) // 2 :]
    operator = next(path for path in from_the_middle if any((checkout / path).rglob("*.h")))
    header = min((checkout / operator).rglob("*.h"))
    changes.write_text(f"{header.relative_to(checkout)}\n")
    commit, with_cmake = commits_that_edit_a_definition(checkout)
    return {
        "supports": ["supports", "--soc", SOC],
        "supports, one operator": ["supports", "--soc", SOC, operator],
        "check, one operator": ["check", operator],
        "check": ["check"],
        "affected, one header": ["affected", "-f", str(changes)],
        "diff, one commit": ["diff", f"{commit}~1", commit],
        "diff, with its CMake": ["diff", f"{with_cmake}~1", with_cmake],
    }


def main(checkout: Path, other: str, rounds: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for name, arguments in questions(checkout, Path(scratch, "changes.txt")).items():
            commands = {"this": [OPSCAN, *arguments], "other": [other, *arguments]}
            this, that = (cost.seconds for cost in measure(commands, checkout, rounds).values())
            print(
                f"{name:24} {this * 1000:6.0f} ms, against {that * 1000:6.0f} ms: {this / that:.2f}"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("checkout", type=Path)
    parser.add_argument("other", metavar="EXECUTABLE")
    parser.add_argument("rounds", type=int, nargs="?", default=7)
    arguments = parser.parse_args()
    main(arguments.checkout.resolve(), arguments.other, arguments.rounds)
