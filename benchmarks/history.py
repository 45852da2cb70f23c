"""Times `history` of one operator over all release tags, beside `show` of the whole tree.

usage: python benchmarks/history.py CHECKOUT [OP]... [--rounds N]
"""

import argparse
from pathlib import Path

from timing import OPSCAN, measure, show

import opscan

WHOLE_TREE = "show"


def main(checkout: Path, names: list[str], rounds: int) -> None:
    operators = [operator.name for operator in opscan.operators(checkout) if operator.socs]
    commands = {WHOLE_TREE: [OPSCAN, "show", "--lenient"]}
    for name in names or [operators[len(operators) // 2]]:
        question = [name, "--soc", "ascend950", "--dtype", "float16", "--lenient"]
        commands[f"history {name}"] = [OPSCAN, "history", *question]
    show(measure(commands, checkout, rounds), against=WHOLE_TREE)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("checkout", type=Path)
    parser.add_argument("names", metavar="OP", nargs="*")
    parser.add_argument("--rounds", type=int, default=7)
    arguments = parser.parse_args()
    main(arguments.checkout.resolve(), arguments.names, arguments.rounds)
