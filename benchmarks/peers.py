"""Times opscan beside its peers on a checkout.

usage: python benchmarks/peers.py CHECKOUT [ROUNDS]
ripgrep, ast-grep and the checkout's own scripts/ci/gen_ops_soc.py take part if they are there.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from timing import OPSCAN, measure, show

import opscan

SOC = "ascend950"
UPSTREAM = f"import sys; sys.path.insert(0, 'scripts/ci'); import gen_ops_soc; gen_ops_soc.main('.', '{SOC}', 8)"


def main(checkout: Path, rounds: int) -> None:
    whole = {"opscan supports": [OPSCAN, "supports", "--soc", SOC]}
    if shutil.which("rg"):
        whole["ripgrep"] = ["rg", "-l", "-g", "*_def.cpp", "-F", f'AddConfig("{SOC}"', "."]
    if (checkout / "scripts/ci/gen_ops_soc.py").exists():
        whole["regex script"] = [sys.executable, "-B", "-c", UPSTREAM]
    if shutil.which("ast-grep"):
        whole["ast-grep"] = ["ast-grep", "run", "-l", "cpp", "--globs", "*_def.cpp", "-p", "$A.AddConfig($$$B)"]
    print("Every operator")
    show(measure(whole, checkout, rounds), against=list(whole)[-1])

    supporting = [each.path for each in opscan.operators(checkout) if SOC in each.socs]
    operator = next(each for each in supporting[len(supporting) // 2 :] if any((checkout / each).rglob("*.h")))
    one = {
        "import click": [sys.executable, "-c", "import click"],
        "opscan supports OP": [OPSCAN, "supports", "--soc", SOC, operator],
        "opscan check OP": [OPSCAN, "check", operator],
    }
    print(f"One operator, {operator}")
    show(measure(one, checkout, rounds), against="import click")

    with tempfile.NamedTemporaryFile("w") as changes:
        print(min((checkout / operator).rglob("*.h")).relative_to(checkout), file=changes, flush=True)
        others = {
            "supports": whole["opscan supports"],
            "check": [OPSCAN, "check"],
            "affected, one header": [OPSCAN, "affected", "-f", changes.name],
            "matrix": [OPSCAN, "matrix", "--soc", SOC, "--shards", "8"],
        }
        print("Other commands")
        show(measure(others, checkout, rounds), against="supports")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve(), int(sys.argv[2]) if sys.argv[2:] else 15)
